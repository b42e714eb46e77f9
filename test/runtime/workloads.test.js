import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { printed } from '../support/oracle.js';
import { project, root, sameAsNode } from '../support/project.js';

const workloads = join(root, 'workloads');

for (const kind of ['cjs', 'esm', 'real']) {
  for (const name of readdirSync(join(workloads, kind))) {
    test(`${kind}/${name} prints what it does under Node, cold and warm`, (t) => {
      assert.equal(sameAsNode(project(t), [join(workloads, kind, name)]).status, 0);
    });
  }
}

test('ts/nest.ts runs, cold and warm', (t) => {
  const app = project(t);
  const expected = readFileSync(join(workloads, 'ts/nest.expected.txt'), 'utf8');
  for (const run of ['cold', 'warm']) printed(app.corelode([join(workloads, 'ts/nest.ts')]), expected, run);
});
