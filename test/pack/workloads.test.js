import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { packed } from '../support/packs.js';
import { project, root } from '../support/project.js';

// One of each kind. `npm run bench -- pack` packs and checks them all.
for (const [name, flags] of [
  ['esm/date-fns.mjs', []],
  ['real/pino.js', ['--exe']],
  ['real/sharp.js', []],
  ['real/tracing.js', ['--exe', '--train']],
  ['ts/nest.ts', []],
]) {
  test(`the workload ${name} packs`, (t) => {
    const app = project(t);
    const entry = join(root, 'workloads', name);
    const expected = name.endsWith('.ts')
      ? readFileSync(entry.replace(/ts$/, 'expected.txt'), 'utf8')
      : app.node([entry]).stdout;
    const pack = packed(app, entry, flags);
    for (const { stdout, stderr } of [pack.run(), pack.run()]) assert.equal(stdout, expected, stderr);
  });
}
