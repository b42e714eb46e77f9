import assert from 'node:assert/strict';
import { EOL } from 'node:os';
import { test } from 'node:test';
import { createRegistry, mockFactory } from 'corelode';

function load(t, mocks) {
  const registry = createRegistry({ from: import.meta.url, mocks });
  t.after(() => registry.dispose());
  return registry.import('./report.mjs');
}

test('a mock reaches a require two modules down', async (t) => {
  const query = t.mock.fn(async () => [{ name: 'Ada' }]);
  const { report } = await load(t, { './db.cjs': { query } });
  assert.match(await report(), /Ada$/);
  assert.deepEqual(query.mock.calls[0].arguments, ['select name from users']);
});

test('a factory replaces one function of a core module', async (t) => {
  const { report } = await load(t, {
    './users.cjs': { names: async () => ['Grace'] },
    'node:os': mockFactory((real) => ({ ...real(), hostname: () => 'test-host' })),
  });
  assert.equal(await report(), `Users on test-host${EOL}Grace`);
});

test('a mock that lacks an imported name is an error', async (t) => {
  await assert.rejects(load(t, { './users.cjs': {} }), /does not provide an export named 'names'/);
});
