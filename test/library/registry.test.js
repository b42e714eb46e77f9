import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import Module, { createRequire } from 'node:module';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { createRegistry } from '../../dist/library/index.cjs';
import { age } from '../support/oracle.js';
import { link, project } from '../support/project.js';
import { registryOn } from '../support/registry.js';

const COUNTERS = {
  'count.cjs': 'let n = 0; exports.next = () => ++n;',
  'count.mjs': 'export let n = 0; export const next = () => ++n;',
};

test('each registry has its own instances, which require and import share', async (t) => {
  const { registry, open, path } = registryOn(t, COUNTERS);
  for (const each of [registry, open()]) {
    assert.equal(each.require('./count.cjs').next(), 1);
    assert.equal((await each.import('./count.cjs')).next(), 2);
    assert.equal((await each.import(pathToFileURL(path('count.mjs')))).next(), 1);
    assert.equal(each.require('./count.mjs').next(), 2);
    assert.equal((await each.import('./count.mjs')).n, 2);
  }
  assert.equal(Module._cache[path('count.cjs')], undefined);
  assert.equal((await import(path('count.mjs'))).n, 0);
});

test("what a registry gives is of the program's realm", async (t) => {
  const { registry } = registryOn(t, {
    'a.cjs':
      "exports.emitter = new (require('events'))(); exports.json = require('./a.json'); exports.data = module.hot.data",
    'a.json': '{"list":[]}',
  });
  const { emitter, json, data } = registry.require('./a.cjs');
  assert.ok(emitter instanceof EventEmitter);
  assert.deepEqual([json, data], [{ list: [] }, {}]);
  assert.ok(registry.import('./a.cjs') instanceof Promise);
  assert.deepEqual(registry.invalidate('os'), []);
  assert.throws(
    () => registry.require('./none'),
    (error) => error instanceof Error && error.code === 'MODULE_NOT_FOUND',
  );
  await assert.rejects(registry.import('./none'), { code: 'ERR_MODULE_NOT_FOUND' });
  assert.deepEqual((await registry.import('./a.json', { with: { type: 'json' } })).default, { list: [] });
});

test("require('module') is the registry's own, and hooks on it stay inside", async (t) => {
  const { registry, open } = registryOn(t, {
    ...COUNTERS,
    'note.txt': 'text',
    'hook.cjs': `const Module = require('module');
      require.extensions['.txt'] = (module, file) => module._compile('module.exports = "hooked"', file);
      const { require: original } = Module.prototype;
      Module.prototype.require = function (id) { return id === 'made-up' ? 7 : original.call(this, id); };
      const text = new Module('');
      text.paths = module.paths;
      text._compile('module.exports = require("made-up")', '');
      module.exports = [require('./note.txt'), text.exports, module instanceof Module, require.cache === Module._cache];`,
    'create.mjs': `import Module, { createRequire } from 'node:module';
      export { Module };
      export const count = createRequire(import.meta.url)('./count.cjs');`,
    'wrap.cjs': `require('module').wrapper[0] += 'const added = 3;'; module.exports = require('./wrapped.cjs');`,
    'wrapped.cjs': 'module.exports = typeof added',
  });
  assert.deepEqual(registry.require('./hook.cjs'), ['hooked', 7, true, true]);
  const created = await registry.import('./create.mjs');
  assert.equal(created.count, registry.require('./count.cjs'));
  assert.equal(created.Module, registry.require('module'));
  assert.notEqual(created.Module, Module);
  assert.equal(created.Module.SourceMap, Module.SourceMap);
  assert.throws(() => created.Module.register('./x.mjs'), { code: 'ERR_CORELODE_NEEDS_NODE' });
  assert.equal(Module._extensions['.txt'], undefined);
  assert.equal(registry.require('./wrap.cjs'), 'number');
  assert.equal(open().require('./wrapped.cjs'), 'undefined');
});

test('a new registry sees edits, new files, manifests and symlinks', async (t) => {
  const { registry, open, write } = registryOn(t, {
    'a.js': "module.exports = [require('./b'), require('pkg'), require('./current/c.js'), 1]",
    'b/index.js': 'module.exports = "folder"',
    'node_modules/pkg/package.json': { main: 'one.js' },
    'node_modules/pkg/one.js': 'module.exports = "one"',
    'node_modules/pkg/two.js': 'module.exports = "two"',
    'v1/c.js': 'module.exports = "v1"',
    'v2/c.js': 'module.exports = "v2"',
    current: link('v1'),
  });
  assert.deepEqual(registry.require('./a'), ['folder', 'one', 'v1', 1]);
  write({
    'a.js': "module.exports = [require('./b'), require('pkg'), require('./current/c.js'), 2]",
    'b.js': 'module.exports = "file"',
    'node_modules/pkg/package.json': { main: 'two.js' },
    current: link('v2'),
  });
  assert.deepEqual(open().require('./a'), ['file', 'two', 'v2', 2]);
});

test('`from` is a file, a folder or a URL, and the working folder by default', (t) => {
  const app = project(t, { 'é x/a.js': 'module.exports = 1', here: link('é x') });
  const places = [app.path('é x'), app.path('here/'), app.path('é x/none.js'), pathToFileURL(app.path('é x/a.js'))];
  for (const from of [...places, places.at(-1).href]) assert.equal(createRegistry({ from }).require('./a'), 1);
  assert.deepEqual(createRegistry().require('./package.json'), createRequire(`${process.cwd()}/`)('./package.json'));
});

test('files in memory lie over the disk, for one registry only', async (t) => {
  const files = {
    'shadowed.js': 'module.exports = "memory"',
    'new/deep/a.js': "export { default as b } from '../../shadowed.js'; export { default as pkg } from 'pkg'",
    'new/package.json': '{"type":"module"}',
    'node_modules/pkg/index.js': "module.exports = require('./data.json').value",
    'node_modules/pkg/data.json': '{"value":5}',
    'typed.ts': 'enum E { A = 4 } export const a: number = E.A',
  };
  const tree = { 'shadowed.js': 'module.exports = "disk"', 'user.js': "module.exports = require('./shadowed')" };
  const { registry, open, write } = registryOn(t, tree, { files });
  assert.deepEqual({ ...(await registry.import('./new/deep/a.js')) }, { b: 'memory', pkg: 5 });
  assert.equal(registry.require('./user.js'), 'memory');
  assert.equal(registry.require('./typed.ts').a, 4);
  assert.equal(open().require('./user.js'), 'disk');
  assert.equal(open({ files: { 'shadowed.js': 'module.exports = "MEMORY"' } }).require('./user.js'), 'MEMORY');
  write({ 'user.js': "module.exports = require('./shadowed') + 2" });
  assert.equal(open({ files }).require('./user.js'), 'memory2');
});

test("a test's replacements for fs and for Node's loader do not reach a registry", async (t) => {
  const files = {
    'a.cjs': "module.exports = require('./a.json')",
    'a.json': '1',
    'b.mjs': "export { default } from './a.cjs'",
  };
  const { registry } = registryOn(t, {}, { files });
  const refuse = () => assert.fail('a hook was called');
  for (const name of ['readFileSync', 'realpathSync']) t.mock.method(fs, name, refuse);
  t.mock.method(fs.promises, 'readFile', refuse);
  t.mock.method(Module, '_resolveFilename', refuse);
  const loaded = await registry.import('./b.mjs').finally(() => t.mock.restoreAll());
  assert.equal(loaded.default, 1);
});

test('TypeScript loads, with tsconfig paths and its own lines in stacks', async (t) => {
  const { registry } = registryOn(t, {
    'tsconfig.json': { compilerOptions: { paths: { '@/*': ['./lib/*'] } } },
    'a.ts':
      "import { Colour } from '@/colour';\ninterface X {\n}\nexport const c: Colour = Colour.Red;\nexport const stack = new Error().stack;",
    'b.mts': "import { Colour } from './lib/colour.js'; export default await Promise.resolve(Colour[0] as string);",
    'lib/colour.ts': 'export enum Colour { Red }',
  });
  assert.equal(registry.require('./a.ts').c, 0);
  assert.match(registry.require('./a.ts').stack, /a\.ts:5:22/);
  assert.equal((await registry.import('./b.mts')).default, 'Red');
});

test('import() in evaluated text reaches the registry, or else is refused', async (t) => {
  const ways = `[
    new Function('x', 'return import(x)')('./count.mjs'),
    Function("return import('./count.mjs')")(),
    eval(\`import('./\${name}')\`),
    eval('import(' + '"./" + name)'),
    (0, eval)('import("./count.mjs")'),
  ]`;
  const rest = `const make = () => new Function('return import(x)'), name = 'count.mjs', text = "new Function('return import(x)')", code = ['return im', 'port("./count.mjs")'].join('');`;
  const { registry } = registryOn(t, {
    ...COUNTERS,
    'a.cjs': `// é\n${rest} module.exports = { ways: ${ways}, text, make, computed: new Function(code) }`,
    'a.mjs': `${rest} export const ways = ${ways}, computed = new Function(code); export { text, make }`,
    'a.mts': `${rest} export const ways: unknown[] = ${ways}, computed = new Function(code); export { text, make }`,
  });
  const count = await registry.import('./count.mjs');
  for (const file of ['./a.cjs', './a.mjs', './a.mts']) {
    const { ways, text, make, computed } = registry.require(file);
    for (const way of ways) assert.equal(await way, count);
    assert.equal(text, "new Function('return import(x)')");
    assert.match(String(make), /^\(\) => new Function\((['"])return import\(x\)\1\)$/);
    await assert.rejects(computed(), { code: 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING' });
  }
});

test('an added core module comes before packages, and is cached apart', async (t) => {
  const tree = {
    'core/hi.js': "exports.hi = require('./word')",
    'core/word.js': 'module.exports = "hi"',
    'node_modules/hi/index.js': '',
  };
  const { registry, open, path } = registryOn(t, tree, { core: { hi: './core/hi.js' } });
  const { binding, getBuiltinModule } = process;
  const { isBuiltin, builtinModules, _cache } = registry.require('module');
  assert.equal((await registry.import('hi')).default, registry.require('node:hi'));
  assert.deepEqual([registry.require('hi').hi, isBuiltin('hi'), builtinModules.includes('hi')], ['hi', true, true]);
  assert.equal(_cache[path('core/hi.js')], undefined);
  assert.equal(process.getBuiltinModule('hi'), registry.require('hi'));
  assert.deepEqual([Module.isBuiltin('hi'), open().require('hi')], [false, {}]);
  const second = open({ core: { ho: './core/word.js' } });
  registry.dispose();
  assert.deepEqual([process.getBuiltinModule('hi'), process.getBuiltinModule('ho')], [undefined, 'hi']);
  second.dispose();
  assert.ok(process.binding !== binding && process.getBuiltinModule !== getBuiltinModule);
  assert.throws(() => open({ core: { fs: './core/hi.js' } }), { code: 'ERR_CORELODE_CORE_NAME' });
  assert.throws(() => open({ core: { hi: './none.js' } }), { code: 'ERR_MODULE_NOT_FOUND' });
});

test('a disposed registry has run its clean-ups, and refuses all use', async (t) => {
  const { registry, log } = registryOn(t, {
    ...COUNTERS,
    'a.cjs':
      "require('./b.mjs'); module.hot.dispose(() => require('log')('a')); exports.late = () => require('./count.cjs')",
    'b.mjs':
      "import log from 'log'; import.meta.hot.dispose(() => log('b')); export const late = () => import('./count.mjs')",
  });
  const [a, b] = [registry.require('./a.cjs'), registry.require('./b.mjs')];
  registry[Symbol.dispose]();
  registry.dispose();
  assert.deepEqual(log, ['a', 'b']);
  const error = { code: 'ERR_CORELODE_DISPOSED' };
  for (const use of [
    a.late,
    () => registry.require('fs'),
    () => registry.invalidate('./a.cjs'),
    () => registry.watch(),
  ])
    assert.throws(use, error);
  for (const use of [b.late, () => registry.import('fs'), () => registry.reload('./a.cjs')])
    await assert.rejects(use, error);
});

test('bad options and arguments are refused by name', async () => {
  for (const [options, message] of [
    [null, /options must be an object/],
    [{ mock: {} }, /no option "mock"/],
    [{ from: 1 }, /"from" must be a path/],
    [{ mocks: new Map() }, /"mocks" must be a plain object/],
    [{ files: { 'a.json': {} } }, /"a.json" in the option "files" must be a string/],
    [{ core: { a: 1 } }, /"a" in the option "core" must be a path/],
  ])
    assert.throws(() => createRegistry(options), { code: /^ERR_INVALID_ARG/, message });
  const registry = createRegistry();
  assert.throws(() => registry.require(1), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => registry.require(''), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => registry.invalidate('./misspelt.js'), { code: 'MODULE_NOT_FOUND' });
  await assert.rejects(registry.import(), { code: 'ERR_INVALID_ARG_TYPE' });
});

test('a new registry sees changes among installed packages that have long been there', async (t) => {
  const ofEachKind = (make) => Object.assign({}, ...['edited', 'main', 'removed', 'nested', 'typed'].map(make));
  const { open, write } = registryOn(t, {
    ...ofEachKind((name) => ({
      [`node_modules/uses-${name}/index.js`]: `module.exports = require('${name}')`,
      [`node_modules/uses-${name}/index.mjs`]: `export { default } from '${name}'`,
      [`node_modules/${name}/package.json`]: { main: 'lib/a' },
      [`node_modules/${name}/lib/a.js`]: 'module.exports = "old"',
      [`node_modules/${name}/lib/a/index.js`]: 'module.exports = "new"',
    })),
    'node_modules/typed/lib/a.js': 'globalThis.typed = typeof module',
  });
  await age();
  const load = async (name) => [
    open().require(`uses-${name}`),
    (await open().import(`uses-${name}/index.mjs`)).default,
  ];
  for (const [name, change] of Object.entries({
    edited: { 'node_modules/edited/lib/a.js': 'module.exports = "new"' },
    main: { 'node_modules/main/package.json': { main: 'lib/a/index.js' } },
    removed: { 'node_modules/removed/lib/a.js': null },
    nested: { 'node_modules/uses-nested/node_modules/nested/index.js': 'module.exports = "new"' },
  })) {
    for (let round = 0; round < 2; round++) assert.deepEqual(await load(name), ['old', 'old']);
    write(change);
    assert.deepEqual(await load(name), ['new', 'new'], name);
  }
  open().require('uses-typed');
  write({ 'node_modules/typed/package.json': { main: 'lib/a', type: 'module' } });
  open().require('uses-typed');
  assert.equal(globalThis.typed, 'undefined');
});
