import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { mockFactory, virtualMock } from '../../dist/library/index.cjs';
import { registryOn } from '../support/registry.js';

const query = () => 'mocked';

for (const real of ['db.cjs', 'db.mjs', 'db.ts']) {
  test(`a mock of ${real} serves require, import and import() at any depth, and the real one never runs`, async (t) => {
    const { registry } = registryOn(
      t,
      {
        [real]: 'throw new Error("it ran")',
        'top.mjs': `import { viaRequire, viaCall } from './lib/middle.cjs';
          import * as all from './lib/star.mjs';
          import { query } from './${real}';
          export default [query, all.query, viaRequire.query, (await viaCall).query, (await import('./${real}?x')).query]`,
        'lib/middle.cjs': `exports.viaRequire = require('pkg'); exports.viaCall = import('../${real}')`,
        'lib/star.mjs': `export * from '../${real}'`,
        'node_modules/pkg/index.js': `module.exports = require('../../${real}')`,
      },
      { mocks: { [`./${real}`]: { query } } },
    );
    assert.deepEqual((await registry.import('./top.mjs')).default, Array(5).fill(query));
  });
}

test('a subject that is already loaded elsewhere is mocked all the same', async (t) => {
  const tree = { 'db.mjs': 'export const query = () => "real"', 'a.mjs': "export { query } from './db.mjs'" };
  const { registry, open, path } = registryOn(t, tree);
  await import(path('a.mjs'));
  await registry.import('./a.mjs');
  assert.equal((await open({ mocks: { './db.mjs': { query } } }).import('./a.mjs')).query, query);
  assert.equal((await registry.import('./a.mjs')).query(), 'real');
});

test('core modules are mocked under both their names', async (t) => {
  const os = { hostname: () => 'here' };
  const { registry } = registryOn(
    t,
    {
      'a.cjs': "module.exports = [require('os'), require('node:os'), require('node:dns'), require('dns')]",
      'a.mjs': "import os, { hostname } from 'os'; export default [os, hostname]",
    },
    { mocks: { 'node:os': os, dns: os } },
  );
  assert.deepEqual(registry.require('./a.cjs'), [os, os, os, os]);
  assert.deepEqual((await registry.import('./a.mjs')).default, [os, os.hostname]);
});

test("a package's mock covers both halves of a dual package, and not another copy", async (t) => {
  const { registry } = registryOn(
    t,
    {
      'node_modules/dual/package.json': { exports: { import: './a.mjs', require: './a.cjs' } },
      'node_modules/dual/a.mjs': '',
      'node_modules/dual/a.cjs': '',
      'node_modules/other/index.js': "module.exports = require('dual')",
      'node_modules/other/node_modules/dual/index.js': 'module.exports = "nested"',
    },
    { mocks: { dual: query } },
  );
  const found = [registry.require('dual'), (await registry.import('dual')).default, registry.require('other')];
  assert.deepEqual(found, [query, query, 'nested']);
});

test('default exports, JSON and plain values can be mocked', async (t) => {
  const { registry } = registryOn(
    t,
    {
      'b.js': '',
      'c.json': '1',
      'd.js': '',
      'a.mjs':
        "import b from './b.js'; import c from './c.json' with { type: 'json' }; import d from './d.js'; export default [b, c, d]",
      'a.cts': "import b from './b.js'; export const all = [b, require('./c.json'), require('./d')]",
    },
    { mocks: { './b': { default: query }, './c.json': [2], './d.js': null } },
  );
  assert.deepEqual((await registry.import('./a.mjs')).default, [query, [2], null]);
  assert.deepEqual(registry.require('./a.cts').all, [query, [2], null]);
});

test('importing a name that the mock lacks throws, before anything runs', async (t) => {
  const tree = {
    'db.mjs': 'export const query = 1, close = 2',
    'a.mjs': "import log from 'log'; import { close } from './db.mjs'; log(close)",
  };
  const { registry, log } = registryOn(t, tree, { mocks: { './db.mjs': { query } } });
  await assert.rejects(registry.import('./a.mjs'), { name: 'SyntaxError', message: /named 'close'\. It is mocked/ });
  assert.deepEqual(log, []);
});

test('a misspelt mock throws, unless it is virtual', async (t) => {
  const { open } = registryOn(t, {
    'lib/a.cjs':
      "module.exports = [require('../made'), require('absent'), require('node:future'), require.resolve('absent')]",
    'lib/a.mjs':
      "import a from '../made.js'; import b from 'absent'; import c from 'node:future'; export default [a, b, c]",
  });
  for (const name of ['./made.js', 'absent', 'node:future']) {
    assert.throws(() => open({ mocks: { [name]: {} } }), {
      code: 'ERR_CORELODE_MOCK_NOT_FOUND',
      message: /virtualMock/,
    });
  }
  const registry = open({
    mocks: { './made.js': virtualMock(1), absent: virtualMock(mockFactory(() => 2)), 'node:future': virtualMock(3) },
  });
  assert.deepEqual(registry.require('./lib/a.cjs'), [1, 2, 3, 'absent']);
  assert.deepEqual((await registry.import('./lib/a.mjs')).default, [1, 2, 3]);
  assert.throws(() => registry.require('./lib/made'), { code: 'MODULE_NOT_FOUND' });
});

test('a factory runs once, when it is needed, and can build on the real module', async (t) => {
  let runs = 0;
  const { registry } = registryOn(
    t,
    {
      'shared.mjs': "import './deeper.mjs'; export const token = {}",
      'deeper.mjs': '',
      'db.mjs': "import { token } from './shared.mjs'; export const query = 0, close = token",
      'a.mjs': `import { token } from './shared.mjs'; import { query, close } from './db.mjs'; import fs, { existsSync } from 'fs';
        export default [query, close === token, fs.readFileSync, existsSync]`,
    },
    {
      mocks: {
        './db.mjs': mockFactory((real) => ({ ...real(), query, runs: ++runs })),
        fs: mockFactory((real) => ({ ...real(), readFileSync: query })),
      },
    },
  );
  assert.equal(runs, 0);
  assert.deepEqual((await registry.import('./a.mjs')).default, [query, true, query, fs.existsSync]);
  assert.equal(registry.require('./db.mjs').runs, 1);
});

test('an async factory serves import, and require is told why not', async (t) => {
  const tree = {
    'db.mjs': 'export const query = 0, close = await 2',
    'c.cjs': 'exports.c = 3',
    'a.mjs': "export * from './db.mjs'; export const { c, more } = await import('./c.cjs')",
  };
  const mocks = {
    './db.mjs': mockFactory(async (real) => ({ ...(await real.import()), query })),
    './c.cjs': mockFactory(async (real) => ({ c: (await real.import()).c, more: 4 })),
  };
  const { registry, open } = registryOn(t, tree, { mocks });
  const [first, second] = await Promise.all([registry.import('./a.mjs'), registry.import('./a.mjs')]);
  assert.equal(first, second);
  assert.deepEqual({ ...first }, { c: 3, close: 2, more: 4, query });
  assert.equal(registry.require('./c.cjs').more, 4);
  for (const file of ['./db.mjs', './a.mjs'])
    assert.throws(() => open({ mocks }).require(file), { code: 'ERR_CORELODE_ASYNC_MOCK' });
});

test("a factory's error reaches whoever asked", async (t) => {
  const fail = () => assert.fail('no database');
  const mocks = { './a.js': mockFactory(fail), './b.js': mockFactory(async () => fail()) };
  const { registry } = registryOn(t, { 'a.js': '', 'b.js': '' }, { mocks });
  assert.throws(() => registry.require('./a.js'), /no database/);
  for (const file of ['./a.js', './b.js']) await assert.rejects(registry.import(file), /no database/);
});

test('a subject in a cycle with the real module still gets the mock', async (t) => {
  const { registry } = registryOn(
    t,
    {
      'a.mjs': "import { query } from './db.mjs'; export const run = () => query()",
      'db.mjs': "import './a.mjs'; export const query = () => 'real'",
    },
    { mocks: { './db.mjs': mockFactory((real) => ({ ...real(), query })) } },
  );
  assert.equal((await registry.import('./a.mjs')).run(), 'mocked');
});

test('invalidating a mocked module drops its importers, and has its factory run again', async (t) => {
  const { registry, write, names } = registryOn(
    t,
    { 'db.cjs': 'exports.n = 1', 'a.mjs': "export { n } from './db.cjs'" },
    { mocks: { './db.cjs': mockFactory((real) => ({ n: real().n * 10 })) } },
  );
  assert.equal((await registry.import('./a.mjs')).n, 10);
  write({ 'db.cjs': 'exports.n = 2' });
  assert.deepEqual(names(registry.invalidate('./db.cjs')), ['db.cjs', 'a.mjs']);
  assert.equal((await registry.import('./a.mjs')).n, 20);
});
