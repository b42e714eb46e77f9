import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Packs a project's entry to a folder beside it. The result has the packer's `report`, the pack's `file`, and
 * `run(args, options)`, which starts it from an empty folder.
 */
export function packed(app, entry, flags = []) {
  const executable = flags.includes('--exe');
  const file = join(app.base, 'out', executable ? 'app' : 'app.cjs');
  const { status, stdout, stderr } = app.corelode(['pack', entry, '-o', file, ...flags]);
  assert.equal(status, 0, stderr);
  const cwd = join(app.base, 'elsewhere');
  mkdirSync(cwd, { recursive: true });
  const { NODE_TEST_CONTEXT, NODE_OPTIONS, ...inherited } = process.env;
  const run = (args = [], { env, nodeArgs = [], ...options } = {}) => {
    const [program, ...rest] = executable ? [file, ...args] : [process.execPath, ...nodeArgs, file, ...args];
    const all = { ...inherited, CORELODE_CACHE_DIR: app.cache, ...env };
    return spawnSync(program, rest, { cwd, encoding: 'utf8', timeout: 60_000, ...options, env: all });
  };
  return { file, cwd, report: stdout, run };
}

export const removeSources = (app) => rmSync(app.dir, { recursive: true });

export const FORMS = { script: [], executable: ['--exe'] };

/** Runs the entry under Node, packs it in each form, removes the sources and expects the same, cold and warm. */
export function packsLikeNode(app, entry, { forms = Object.values(FORMS), flags = [] } = {}) {
  const expected = app.node([entry]);
  assert.notEqual(expected.stdout, '', `the program printed nothing under Node:\n${expected.stderr}`);
  const packs = forms.map((form) => packed(app, entry, [...form, ...flags]));
  removeSources(app);
  for (const pack of packs) {
    for (const run of ['cold', 'warm']) {
      const { stdout, stderr, status } = pack.run();
      assert.equal(stdout, expected.stdout, `${run} run of ${pack.file}\n${stdout}${stderr}`);
      assert.equal(status, expected.status, stderr);
      if (expected.stderr === '') assert.equal(stderr, '');
    }
  }
  return packs;
}
