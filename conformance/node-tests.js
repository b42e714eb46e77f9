import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execute } from './execute.js';

const FOLDERS = ['common', 'fixtures', 'es-module', 'module-hooks', 'parallel', 'sequential'];

/** Node's own module tests. One passes by exiting with 0, under the flags that its `// Flags:` line names. */
export const nodeTests = {
  repository: 'denoland/node_test',
  commit: '170b25ab',
  folder: 'node_test',
  list: 'node-tests.txt',
  passMark: 325 / 343,

  /** Returns a function that runs one test, and resolves to its output if it failed. */
  prepare({ folder, scratch, node }) {
    // The repository adds a manifest at its root that turns syntax detection off, so the tests run from a copy.
    const copy = join(scratch, 'node');
    for (const name of FOLDERS) {
      cpSync(join(folder, 'test', name), join(copy, 'test', name), { recursive: true, verbatimSymlinks: true });
    }

    return async (test, env) => {
      const path = join(copy, test);
      const flags = /^\/\/ Flags:(.*)/m.exec(readFileSync(path, 'utf8'))?.[1].match(/\S+/g) ?? [];
      const { ok, output } = await execute(node, [...flags, path], { cwd: copy, env });
      return ok ? undefined : output;
    };
  },
};
