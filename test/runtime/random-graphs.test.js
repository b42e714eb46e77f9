import { test } from 'node:test';
import { graphRunsAsInNode, randomGraph } from '../support/graphs.js';
import { randomRuns } from '../support/seeds.js';

test("random graphs with cycles, await and failures give Node's order and values, cold and warm", async (t) => {
  for (const random of randomRuns(50)) await graphRunsAsInNode(t, random.label, randomGraph(random));
});
