import { test } from 'node:test';
import { listing, nodeMisbehaves, randomGraph } from '../support/graphs.js';
import { printed } from '../support/oracle.js';
import { packed, removeSources } from '../support/packs.js';
import { project } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

test("packed random graphs give Node's order and values, cold and warm", async (parent) => {
  for (const random of randomRuns(20)) {
    await parent.test(random.label, (t) => {
      const tree = randomGraph(random);
      const app = project(t, tree);
      const expected = app.node(['main.cjs']);
      if (nodeMisbehaves(expected, tree)) return t.skip('Node itself goes wrong on this graph');
      const { run } = packed(app, 'main.cjs');
      removeSources(app);
      for (const start of ['cold', 'warm']) printed(run(), expected.stdout, `${listing(tree)}\n${start}`);
    });
  }
});
