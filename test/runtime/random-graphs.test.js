import assert from 'node:assert/strict';
import { test } from 'node:test';
import { listing, randomGraph } from '../support/graphs.js';
import { project } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

test("random graphs with cycles, await and failures give Node's order and values, cold and warm", async (t) => {
  for (const random of randomRuns(50)) {
    await t.test(random.label, (t) => {
      const tree = randomGraph(random);
      const app = project(t, tree);
      const expected = app.node(['main.cjs']);
      if (expected.status !== 0) return t.skip('Node itself crashes on this graph');
      for (const run of ['cold', 'warm', 'warm again']) {
        const { stdout, stderr, status } = app.corelode(['main.cjs']);
        if (stdout !== expected.stdout || status !== 0) t.diagnostic(`${run}\n${stderr}${listing(tree)}`);
        assert.deepEqual([stdout.split('\n'), status], [expected.stdout.split('\n'), 0]);
      }
    });
  }
});
