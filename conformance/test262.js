import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execute } from './execute.js';

const FOLDERS = ['export', 'import', 'module-code', 'expressions/dynamic-import', 'expressions/import.meta'];

/** The ES module tests of test262, judged as its INTERPRETING.md says. */
export const test262 = {
  repository: 'tc39/test262',
  commit: 'be13516f',
  folder: 'test262',
  list: 'test262.txt',
  passMark: 0.99,

  /** Returns a function that runs one test, and resolves to its output if it failed. */
  prepare({ folder, scratch, node }) {
    // The tests are `.js` files, so they run from a copy whose manifest makes them ES modules.
    const copy = join(scratch, 'test262');
    for (const name of FOLDERS) {
      cpSync(join(folder, 'test/language', name), join(copy, 'test/language', name), { recursive: true });
    }
    writeFileSync(join(copy, 'package.json'), '{ "type": "module" }');

    return async (test, env) => {
      const metadata = /\/\*---(.*?)---\*\//s.exec(readFileSync(join(copy, test), 'utf8'))[1];
      const listed = (key) => new RegExp(`^${key}: \\[(.*)\\]`, 'm').exec(metadata)?.[1].split(/,\s*/) ?? [];
      const isAsync = listed('flags').includes('async');
      const errorType = /^negative:.*?type: (\w+)/ms.exec(metadata)?.[1];
      const harness = ['assert.js', 'sta.js', ...(isAsync ? ['doneprintHandle.js'] : []), ...listed('includes')];
      const scripts = listed('flags').includes('raw') ? [] : harness.map((name) => join(folder, 'harness', name));

      const args = [join(import.meta.dirname, 'test262-host.cjs'), join(copy, test), ...scripts];
      const { ok, output } = await execute(node, args, { cwd: copy, env });
      const lines = output.split('\n');
      const passed = errorType
        ? lines.includes(`threw ${errorType}`)
        : lines.includes('evaluated') && (!isAsync || lines.includes('Test262:AsyncTestComplete'));
      return ok && passed && !output.includes('Test262:AsyncTestFailure') ? undefined : output;
    };
  },
};
