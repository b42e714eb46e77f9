import assert from 'node:assert/strict';
import { EventEmitter, on } from 'node:events';
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { registryOn } from '../support/registry.js';
import { randomRuns } from '../support/seeds.js';

/** The same modules in each syntax. `source` gives one that imports `value` from each of `from`, and exports its own. */
const KINDS = {
  cjs: (from, value, body) =>
    `const log = require('log'), { hot } = module; ${from.map((name) => `const { value: ${name} } = require('./${name}.cjs');`).join('')}\n${body}\nexports.value = ${value};`,
  mjs: (from, value, body) => esModule('mjs', from, value, body).replace('HOT', 'import.meta.hot'),
  mts: (from, value, body) => `${esModule('mts', from, value, body).replace('HOT', 'import.meta.hot')} enum E {}`,
  cts: (from, value, body) => esModule('cts', from, value, body).replace('HOT', 'module.hot'),
};
const esModule = (extension, from, value, body) =>
  `import log from 'log'; const hot = HOT; ${from.map((name) => `import { value as ${name} } from './${name}.${extension}';`).join('')}\n${body}\nexport const value = ${value};`;

/** Gives a function that waits for the watcher's next report. */
function reports(registry) {
  const emitter = new EventEmitter();
  const events = on(emitter, 'reload', { signal: AbortSignal.timeout(20_000) });
  registry.watch((reload) => emitter.emit('reload', reload));
  return async () => (await events.next()).value[0];
}

for (const [extension, source] of Object.entries(KINDS)) {
  describe(`.${extension}`, () => {
    const file = (name) => `./${name}.${extension}`;
    const treeOf = (modules) =>
      Object.fromEntries(
        Object.entries(modules).map(([name, [from, value, body = '']]) => [file(name), source(from, value, body)]),
      );
    function set(t, modules) {
      const app = registryOn(t, treeOf(modules));
      const { registry } = app;
      return {
        ...app,
        edit: (changes) => app.write(treeOf(changes)),
        value: async (name = 'main') =>
          (extension[0] === 'c' ? registry.require(file(name)) : await registry.import(file(name))).value,
        names: (files) => app.names(files).map((name) => name.replace(/\..*/, '')),
      };
    }
    const CHAIN = {
      main: [['mid', 'other'], 'mid + other', "log('main')"],
      mid: [['leaf'], 'leaf', "log('mid')"],
      leaf: [[], '1', "log('leaf')"],
      other: [[], '10', "log('other')"],
    };

    test('invalidate drops a module and its importers, and leaves the rest', async (t) => {
      const { registry, edit, value, names, log } = set(t, CHAIN);
      assert.equal(await value(), 11);
      edit({ leaf: [[], '2', "log('leaf')"] });
      assert.deepEqual(names(registry.invalidate(file('leaf'))), ['leaf', 'mid', 'main']);
      assert.deepEqual(registry.invalidate(file('leaf')), []);
      assert.equal(await value(), 12);
      assert.deepEqual(log.slice(4), ['leaf', 'mid', 'main']);
    });

    test('a former importer is left alone, and a deleted file can be invalidated', async (t) => {
      const { registry, edit, write, value, names } = set(t, CHAIN);
      await value();
      edit({ mid: [[], '5'] });
      registry.invalidate(file('mid'));
      assert.equal(await value(), 15);
      write({ [file('leaf')]: null });
      assert.deepEqual(names(registry.invalidate(file('leaf'))), ['leaf']);
    });

    test('a module that failed loads after it is mended and invalidated', async (t) => {
      const { registry, edit, value } = set(t, CHAIN);
      for (const body of ['throw new Error()', '(((']) {
        edit({ leaf: [[], '1', body] });
        registry.invalidate(file('leaf'));
        await assert.rejects(value());
        edit({ leaf: [[], '3'] });
        registry.invalidate(file('leaf'));
        assert.equal(await value(), 13);
      }
    });

    test('a module cleans up, and hands state to its successor', async (t) => {
      const body = 'hot.dispose(async (data) => { await new Promise(setImmediate); data.n = (data.n ?? 0) + 1; })';
      const { registry, value } = set(t, { main: [[], 'hot.data.n', body] });
      assert.equal(await value(), undefined);
      await registry.reload(file('main'));
      assert.equal(await value(), 1);
      registry.invalidate(file('main'));
      assert.equal((await registry.import(file('main'))).value, 2);
    });

    test('watch reloads on a write and on a save by rename, and not when the text is the same', async (t) => {
      const { registry, edit, value, names, path, log } = set(t, CHAIN);
      const next = reports(registry);
      await value();
      edit({ other: CHAIN.other });
      await setTimeout(100);
      for (const n of [2, 3, 4]) {
        edit({ [n === 2 ? 'leaf' : 'swap']: [[], n] });
        if (n > 2) renameSync(path(file('swap')), path(file('leaf')));
        const { changed, reloaded, failure } = await next();
        assert.deepEqual([names(changed), names(reloaded), failure], [['leaf'], ['leaf', 'mid', 'main'], undefined]);
        assert.deepEqual(log.splice(0).slice(-2), ['mid', 'main']);
        assert.equal(await value(), 10 + n);
      }
    });

    test('a broken edit reports its file and line, and the old version keeps serving', async (t) => {
      const { registry, edit, value, path, names } = set(t, CHAIN);
      await value();
      const next = reports(registry);
      const missing = extension[0] === 'c' ? "require('./none.js')" : "import './none.js'";
      for (const body of ['let a = ;', 'null.x', missing]) {
        edit({ leaf: [[], '2', `\n${body}`] });
        const { reloaded, failure } = await next();
        assert.deepEqual([reloaded, failure.file, failure.line], [[], path(file('leaf')), 3], failure.error.stack);
        assert.equal(await value(), 11);
      }
      edit({ leaf: [[], '2'] });
      assert.deepEqual(names((await next()).reloaded), ['leaf', 'mid', 'main']);
      assert.equal(await value(), 12);
    });

    test('a syntax error disturbs nothing, and after any other the old text runs again if it had cleaned up', async (t) => {
      const main = [['leaf'], 'leaf', "log('listen ' + leaf); hot.dispose(() => log('close'))"];
      const { registry, edit, write, value, log } = set(t, { main, leaf: [[], '1'] });
      await value();
      edit({ leaf: [[], '('] });
      assert.ok((await registry.reload(file('leaf'))).failure);
      assert.deepEqual(log.splice(0), ['listen 1']);
      edit({ leaf: [[], 'null.x'] });
      assert.ok((await registry.reload(file('leaf'))).failure);
      assert.deepEqual([log.splice(0), await value()], [['close', 'listen 1'], 1]);
      write({ [file('leaf')]: null });
      assert.match((await registry.reload(file('leaf'))).failure.error.code, /MODULE_NOT_FOUND/);
      assert.deepEqual(log.splice(0), extension[0] === 'c' ? ['close', 'listen 1'] : []);
      edit({ leaf: [[], '2'] });
      await registry.reload(file('leaf'));
      assert.deepEqual([log, await value()], [['close', 'listen 2'], 2]);
    });

    test('a failed edit is tried again when the file that it lacked appears, and when that is mended', async (t) => {
      const { registry, edit, value, names } = set(t, CHAIN);
      await value();
      const next = reports(registry);
      edit({ mid: [['fresh'], 'fresh'] });
      assert.deepEqual(names([(await next()).failure.file]), ['mid']);
      edit({ fresh: [[], 'null.x'] });
      assert.deepEqual(names([(await next()).failure.file]), ['fresh']);
      edit({ fresh: [[], '7'] });
      assert.equal((await next()).failure, undefined);
      assert.equal(await value(), 17);
    });

    test('an entry that never loaded runs once it is mended', async (t) => {
      const { registry, edit, value, log } = set(t, { ...CHAIN, leaf: [[], '('] });
      const next = reports(registry);
      await assert.rejects(value());
      edit({ leaf: [[], '1'] });
      assert.equal((await next()).failure, undefined);
      assert.equal(log.at(-1), 'main');
    });

    test('one broken entry does not hold up another', async (t) => {
      const { registry, edit, value } = set(t, { a: [[], '1'], b: [[], '1'] });
      await Promise.all([value('a'), value('b')]);
      edit({ a: [[], '('], b: [[], '2'] });
      assert.ok((await registry.reload(file('a'))).failure);
      assert.equal((await registry.reload(file('b'))).failure, undefined);
      assert.deepEqual([await value('a'), await value('b')], [1, 2]);
    });

    test('accept stops a reload, invalidate passes it on, and prune tells of a lost importer', async (t) => {
      const { registry, edit, value, names, log } = set(t, {
        main: [
          ['mid', 'other'],
          'mid + other',
          `hot.accept(['${file('other')}'], ([next]) => log('other ' + next.value))`,
        ],
        mid: [['leaf'], 'leaf', "hot.accept((next) => next.value > 2 ? hot.invalidate() : log('mid ' + next.value))"],
        leaf: [[], '1'],
        other: [['extra'], '10 + extra'],
        extra: [[], '0', "hot.prune(() => log('pruned'))"],
      });
      await value();
      edit({ leaf: [[], '2'], other: [[], '20'] });
      assert.deepEqual(names((await registry.reload(file('leaf'))).reloaded), ['leaf', 'mid']);
      assert.deepEqual(names((await registry.reload(file('other'))).reloaded), ['other']);
      assert.deepEqual([log, await value()], [['mid 2', 'pruned', 'other 20'], 11]);
      const next = reports(registry);
      edit({ leaf: [[], '3'] });
      assert.deepEqual([names((await next()).reloaded), names((await next()).reloaded)], [['leaf', 'mid'], ['main']]);
      assert.equal(await value(), 23);
    });
  });
}

test('the old version serves while the new one is still loading', async (t) => {
  const { registry, write } = registryOn(t, { 'a.mjs': 'export default 1' });
  await registry.import('./a.mjs');
  write({ 'a.mjs': 'await new Promise((resolve) => setTimeout(resolve, 100)); throw 0; export default 2' });
  const reload = registry.reload('./a.mjs');
  await setTimeout(30);
  assert.equal((await registry.import('./a.mjs')).default, 1);
  assert.equal((await reload).failure.error, 0);
});

test('a module that is only imported on demand is protected too', async (t) => {
  const tree = { 'a.mjs': "export const get = () => import('./page.mjs')", 'page.mjs': 'export default 1' };
  const { registry, write } = registryOn(t, tree);
  const page = async () => (await (await registry.import('./a.mjs')).get()).default;
  await page();
  write({ 'page.mjs': 'export default null.x' });
  assert.ok((await registry.reload('./page.mjs')).failure);
  assert.equal(await page(), 1);
});

test('importers are followed across require, import, createRequire and JSON', async (t) => {
  const { registry, write, names, path } = registryOn(t, {
    'a.cjs': "module.exports = require('./b.mjs').default",
    'b.mjs': "export { default } from './c.cjs'",
    'c.cjs': "module.exports = require('./d.mjs').value",
    'd.mjs':
      "import { createRequire } from 'module'; export const value = createRequire(import.meta.url)('./e.mjs').default",
    'e.mjs': "export { default } from './f.json' with { type: 'json' }",
    'f.json': '1',
  });
  assert.equal(registry.require('./a.cjs'), 1);
  for (const text of ['{\n"a": x\n}', '{\n"a" 1\n}']) {
    write({ 'f.json': text });
    const { file, line } = (await registry.reload('./f.json')).failure;
    assert.deepEqual([file, line, registry.require('./a.cjs')], [path('f.json'), 2, 1]);
  }
  write({ 'f.json': '2' });
  assert.deepEqual(names(registry.invalidate('./f.json')), ['f.json', 'e.mjs', 'd.mjs', 'c.cjs', 'b.mjs', 'a.cjs']);
  assert.equal(registry.require('./a.cjs'), 2);
});

test('a reloaded module follows the live bindings of one that stayed, and the old one does if it is kept', async (t) => {
  const reader = "import { n } from './count.mjs'; export const read = () => n;";
  const { registry, write } = registryOn(t, {
    'count.mjs': 'export let n = 0; export const add = () => n++',
    'a.mjs': reader,
  });
  const { add } = await registry.import('./count.mjs');
  await registry.import('./a.mjs');
  for (const [index, tail] of ['throw 1', ''].entries()) {
    write({ 'a.mjs': reader + tail });
    await registry.reload('./a.mjs');
    add();
    assert.equal((await registry.import('./a.mjs')).read(), index + 1);
  }
});

test('watch waits for a save that leaves the file empty or gone for a moment', async (t) => {
  const { registry, write } = registryOn(t, { 'a.cjs': 'module.exports = 1' });
  registry.require('./a.cjs');
  const next = reports(registry);
  for (const [n, meanwhile] of [
    [2, ''],
    [3, null],
  ]) {
    write({ 'a.cjs': meanwhile });
    await setTimeout(100);
    assert.equal(registry.require('./a.cjs'), n - 1);
    write({ 'a.cjs': `module.exports = ${n}` });
    assert.deepEqual([(await next()).failure, registry.require('./a.cjs')], [undefined, n]);
  }
  write({ 'a.cjs': '' });
  await next();
  assert.deepEqual(registry.require('./a.cjs'), {});
});

test('watch survives a folder that is removed and made again', async (t) => {
  const { registry, write, path } = registryOn(t, { 'out/a.cjs': 'module.exports = 1' });
  registry.require('./out/a.cjs');
  const next = reports(registry);
  rmSync(path('out'), { recursive: true });
  assert.ok((await next()).failure);
  assert.equal(registry.require('./out/a.cjs'), 1);
  mkdirSync(path('out'));
  for (const n of [2, 3]) {
    write({ 'out/a.cjs': `module.exports = ${n}` });
    assert.equal((await next()).failure, undefined);
    assert.equal(registry.require('./out/a.cjs'), n);
  }
});

test('packages get no `hot`, and a clean-up that throws does not stop the others', (t) => {
  const { registry, log } = registryOn(t, {
    'node_modules/pkg/index.js': 'module.exports = module.hot',
    'a.cjs':
      "module.hot.dispose(() => { throw new Error('first'); }); module.hot.dispose(() => require('log')('second'))",
  });
  assert.equal(registry.require('pkg'), undefined);
  registry.require('./a.cjs');
  assert.throws(() => registry.invalidate('./a.cjs'), /first/);
  assert.deepEqual(log, ['second']);
});

test('a syntax error in an ES module that is required is found before any clean-up', async (t) => {
  const tree = {
    'a.cjs': "require('./b.mjs'); module.hot.dispose(() => require('log')('closed'))",
    'b.mjs': 'export {}',
  };
  const { registry, write, log, path } = registryOn(t, tree);
  registry.require('./a.cjs');
  write({ 'b.mjs': 'export {};\nlet a = ;' });
  const { file, line } = (await registry.reload('./b.mjs')).failure;
  assert.deepEqual([file, line, log], [path('b.mjs'), 2, []]);
});

test('disposing in the middle of a reload leaves nothing that has not cleaned up', async (t) => {
  for (let ticks = 0; ticks < 30; ticks += 3) {
    const text = "import log from 'log'; log(1); import.meta.hot.dispose(() => log(-1));";
    const { registry, log } = registryOn(t, { 'a.mjs': text });
    await registry.import('./a.mjs');
    const reload = registry.reload('./a.mjs');
    for (let tick = 0; tick < ticks; tick++) await undefined;
    registry.dispose();
    await reload;
    assert.equal(
      log.reduce((a, b) => a + b),
      0,
      `after ${ticks} ticks`,
    );
  }
});

test('random edits, some broken, leave one live instance of each module, with the last good values', async (t) => {
  for (const random of randomRuns(15)) {
    const kinds = Array.from({ length: 8 }, () => random.pick(['cjs', 'mjs']));
    const file = (n) => `./m${n}.${kinds[n]}`;
    const made = (n) => ({
      own: random.below(100),
      imports: [...kinds.keys()].filter((m) => m > n && random.chance(0.4)),
    });
    const text = (n, { own, imports }, fault = '') => {
      const isEs = kinds[n] === 'mjs';
      const lines = imports.map((m) =>
        isEs ? `import { value as v${m} } from '${file(m)}';` : `const v${m} = require('${file(m)}').value;`,
      );
      const hot = isEs
        ? "import log from 'log'; const { hot } = import.meta;"
        : "const log = require('log'), { hot } = module;";
      const value = `${isEs ? 'export const ' : 'exports.'}value = ${[own, ...imports.map((m) => `v${m}`)].join(' + ')}`;
      return `${hot} ${lines.join('')} ${fault}; log([${n}, 1]); hot.dispose(() => log([${n}, -1])); ${value}`;
    };
    const modules = kinds.map((_, n) => made(n));
    const total = (n) => modules[n].imports.reduce((sum, m) => sum + total(m), modules[n].own);
    const reached = (n) => [n, ...modules[n].imports.flatMap(reached)];
    const { registry, write, log } = registryOn(
      t,
      Object.fromEntries(modules.map((each, n) => [file(n), text(n, each)])),
    );
    const check = async () => {
      assert.equal((await registry.import(file(0))).value, total(0), random.label);
      const live = (n) => log.reduce((sum, [m, change]) => sum + (m === n ? change : 0), 0);
      for (const n of kinds.keys())
        assert.ok(live(n) === 1 || (live(n) === 0 && !reached(0).includes(n)), random.label);
    };
    await check();
    for (let step = 0; step < 10; step++) {
      const n = random.pick(reached(0));
      const next = made(n);
      if (random.chance(0.4)) {
        write({ [file(n)]: text(n, next, random.pick(['(', 'null.x'])) });
        assert.ok((await registry.reload(file(n))).failure, random.label);
        await check();
      }
      modules[n] = next;
      write({ [file(n)]: text(n, next) });
      assert.equal((await registry.reload(file(n))).failure, undefined, random.label);
      await check();
    }
  }
});
