import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const root = join(import.meta.dirname, '../..');
export const bin = join(root, 'dist/corelode.cjs');
export const preload = join(root, 'dist/register.cjs');
export const nodeMajor = Number(process.versions.node.split('.')[0]);

/** In a file tree, stands for a symlink. */
export const link = (target) => ({ [link.key]: target });
link.key = Symbol('link');

/**
 * A temporary folder holding `tree`, with an image store of its own, removed when test `t` ends.
 * In a tree, a string or Buffer is a file, another object is a JSON file, and null removes the path.
 */
export function project(t, tree = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'corelode-test-')));
  // A process that the test stops later may still be saving its image.
  t.after(() => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  const dir = join(base, 'app');
  const cache = join(base, 'cache');
  mkdirSync(dir);

  const optionsFor = ({ env, ...options } = {}) => {
    const { NODE_TEST_CONTEXT, NODE_OPTIONS, ...inherited } = process.env;
    return { cwd: dir, timeout: 120_000, ...options, env: { ...inherited, CORELODE_CACHE_DIR: cache, ...env } };
  };
  const node = (args, options) => spawnSync(process.execPath, args, { encoding: 'utf8', ...optionsFor(options) });
  const write = (files) => {
    for (const [name, content] of Object.entries(files)) {
      const path = join(dir, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null || content[link.key]) rmSync(path, { recursive: true, force: true });
      if (content === null) continue;
      if (content[link.key]) symlinkSync(content[link.key], path);
      else
        writeFileSync(
          path,
          typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
        );
    }
  };
  write(tree);
  return {
    base,
    dir,
    cache,
    write,
    path: (name) => join(dir, name),
    /** Plain Node, the `corelode` command and the preload; each returns `{ stdout, stderr, status, signal }`. */
    node,
    corelode: (args, options) => node([bin, ...args], options),
    preloaded: (args, options) => node(['-r', preload, ...args], options),
    /** Starts Node with these arguments and does not wait. */
    start: (args, options) => spawn(process.execPath, args, optionsFor(options)),
  };
}

/** Runs `args` under plain Node, then cold and warm under Corelode, and expects the same. Returns Node's result. */
export function sameAsNode(app, args, options) {
  const expected = app.node(args, options);
  assert.notEqual(expected.stdout, '', `the program printed nothing under Node:\n${expected.stderr}`);
  for (const run of ['cold', 'warm']) {
    const actual = app.corelode(args, options);
    const detail = `${run} run differs from Node\n--- Node\n${expected.stdout}--- Corelode\n${actual.stdout}${actual.stderr}`;
    assert.deepEqual([actual.stdout, actual.status], [expected.stdout, expected.status], detail);
    if (expected.stderr === '') assert.equal(actual.stderr, '');
  }
  return expected;
}
