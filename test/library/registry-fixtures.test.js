import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { caseProject, cases } from '../support/cases.js';
import { listing, nodeMisbehaves, randomGraph } from '../support/graphs.js';
import { project, root } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

const CREATE = `const { createRegistry } = require(${JSON.stringify(join(root, 'dist/library/index.cjs'))});`;

const NOT_FOR_REGISTRIES = {
  '16-register-hooks': "module.register is for Node's own loader",
  '26-esm-entry-queue-order': "it is about the order of a process's first jobs",
};

for (const one of cases) {
  test(`${one.name}: ${one.about}`, { skip: NOT_FOR_REGISTRIES[one.name] }, (t) => {
    const app = caseProject(t, one);
    // With a change, the second registry shares all that the first has learnt.
    const then = `process.once('beforeExit', () => { require('child_process').execSync('sh then.sh'); run(); });`;
    app.write({
      '../run.cjs': `${CREATE} const run = () => createRegistry().require('module').runMain('${one.entry}');
        ${one.expectedThen === undefined ? '' : then} run();`,
    });
    const { stdout, stderr, status } = app.node([...one.nodeArgs, '../run.cjs']);
    assert.deepEqual(
      { stdout, status },
      { stdout: one.expected + (one.expectedThen ?? ''), status: one.exit },
      stdout + stderr,
    );
    if (one.exit === 0) assert.equal(stderr, '');
  });
}

test("random graphs give Node's order and values in two registries, and again once all is invalidated", async (t) => {
  for (const random of randomRuns(40)) {
    await t.test(random.label, (t) => {
      const tree = randomGraph(random);
      const app = project(t, tree);
      const expected = app.node(['main.cjs']);
      if (nodeMisbehaves(expected, tree)) return t.skip('Node itself goes wrong on this graph');
      app.write({
        'run.cjs': `${CREATE} let registry;
          const steps = [
            () => (registry = createRegistry()),
            () => (registry = createRegistry()),
            () => ${JSON.stringify(Object.keys(tree))}.map((file) => registry.invalidate('./' + file)),
          ];
          process.on('beforeExit', () => steps.length && setImmediate(() => (steps.shift()(), registry.require('./main.cjs'))));`,
      });
      const { stdout, stderr, status } = app.node(['run.cjs']);
      if (stdout !== expected.stdout.repeat(3)) t.diagnostic(stderr + listing(tree));
      assert.deepEqual([stdout.split('\n'), status], [expected.stdout.repeat(3).split('\n'), 0]);
    });
  }
});
