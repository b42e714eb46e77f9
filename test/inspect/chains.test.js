import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { cycles } from '../../build/inspect/chains.js';

const graphs = fc
  .integer({ min: 1, max: 9 })
  .chain((size) => fc.array(fc.uniqueArray(fc.nat(size - 1), { maxLength: 3 }), { minLength: size, maxLength: size }));

/** The length of the shortest path between each two modules, by Floyd and Warshall. */
function distances(imports) {
  const table = imports.map((targets) => imports.map((_, to) => (targets.includes(to) ? 1 : Number.POSITIVE_INFINITY)));
  for (const via of imports.keys()) {
    for (const row of table) for (const to of imports.keys()) row[to] = Math.min(row[to], row[via] + table[via][to]);
  }
  return table;
}

test('cycles are the modules that reach each other, each with a shortest loop', () => {
  fc.assert(
    fc.property(graphs, (imports) => {
      const far = distances(imports);
      const groups = imports.map((_, a) =>
        [...imports.keys()].filter((b) => Number.isFinite(far[a][b] + far[b][a])).join(),
      );
      const found = cycles(imports, (module) => module);
      assert.deepEqual(found.map(({ modules }) => modules.join()).sort(), [...new Set(groups)].filter(Boolean).sort());
      for (const { loop } of found) {
        assert.equal(loop.length - 1, far[loop[0]][loop.at(-1)]);
        assert.equal(loop[0], loop.at(-1));
        assert.ok(loop.slice(1).every((to, at) => imports[loop[at]].includes(to)));
      }
    }),
    { seed: 6, numRuns: 300 },
  );
});

test('a ring deeper than the call stack is one cycle', () => {
  const ring = Array.from({ length: 50_000 }, (_, at) => [(at + 1) % 50_000]);
  assert.deepEqual(
    cycles(ring, String).map(({ loop }) => loop.length),
    [50_001],
  );
});
