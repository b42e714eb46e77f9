import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { project, sameAsNode } from './project.js';

/** Waits until the files just written are old enough for their stamps to vouch for them. */
export const age = () => setTimeout(3200);

/** Expects a finished process to have printed `stdout`, and nothing on standard error, and to have exited with 0. */
export function printed(result, stdout, message) {
  assert.deepEqual(
    { stdout: result.stdout, stderr: result.stderr, status: result.status },
    { stdout, stderr: '', status: 0 },
    message && `${message}\n--- expected\n${stdout}--- actual\n${result.stdout}${result.stderr}`,
  );
}

/** For a program: `attempt(f)` prints what `f` returns, or the class, code and message of what it throws. */
export const ATTEMPT = `const attempt = (f) => {
  try { console.log(f()); } catch (error) { console.log(error.name, error instanceof Error, error.code, error.message); }
};`;

/**
 * Declares a test that a program does under Corelode, cold and warm, what it does under Node, where it must exit with
 * `status`. The program is a file tree, or the text of main.js.
 */
export function behavesAsNode(name, program, { args = ['main.js'], status = 0, skip, ...options } = {}) {
  test(name, { skip }, (t) => {
    const app = project(t, typeof program === 'string' ? { 'main.js': program } : program);
    const expected = sameAsNode(app, args, options);
    assert.equal(expected.status, status, expected.stderr);
  });
}
