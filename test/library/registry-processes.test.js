import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { project, root } from '../support/project.js';
import { withLibrary } from '../support/registry.js';

const printed = ({ stdout, stderr, status }) => {
  assert.deepEqual([stderr, status], ['', 0], stdout);
  return stdout;
};

function example(t, name) {
  const app = withLibrary(t);
  cpSync(join(root, 'examples', name), app.dir, { recursive: true });
  return app;
}

test("the manual's examples print what their comments say, with no warning", (t) => {
  const manual = readFileSync(join(root, 'docs/library.md'), 'utf8');
  const examples = [...manual.matchAll(/^```js\n(.*?)^```/gms)].filter(([, code]) => code.includes('createRegistry('));
  assert.equal(examples.length, 3);
  for (const [, code] of examples) {
    const expected = [...code.matchAll(/; \/\/ (.*)/g)].map(([, line]) => `${line}\n`).join('');
    assert.equal(printed(withLibrary(t, { 'main.mjs': code }).node(['--pending-deprecation', 'main.mjs'])), expected);
  }
});

test('the example suite with mocks passes', (t) => {
  assert.match(printed(example(t, 'mocks').node(['--test', '--test-reporter=tap', 'report.test.mjs'])), /^# pass 3$/m);
});

test('the example server reloads, keeps its state and survives a broken edit', { timeout: 60_000 }, async (t) => {
  const app = example(t, 'hot-reload');
  const server = app.start(['server.mjs'], { env: { PORT: '0' } });
  t.after(() => server.kill());
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  const next = async () => (await lines.next()).value;
  const url = await next();
  const get = async () => (await fetch(url)).text();
  assert.equal(await get(), 'Hello, visitor 1\n');
  app.write({ 'greeting.mjs': "export const greeting = 'Hi';" });
  assert.deepEqual([await next(), await get()], ['reloaded greeting.mjs, app.mjs', 'Hi, visitor 2\n']);
  app.write({ 'greeting.mjs': '\nexport const greeting = Bye;' });
  assert.deepEqual(
    [await next(), await get()],
    ['greeting.mjs:2: ReferenceError: Bye is not defined', 'Hi, visitor 3\n'],
  );
});

test('a watch reports on stderr by default, and closing or disposing lets the process end', (t) => {
  const app = withLibrary(t, {
    'a.cjs': '',
    'main.cjs': `const registry = require('corelode').createRegistry();
      registry.require('./a.cjs');
      registry.watch();
      const edits = ['null.x', '1'];
      const edit = () => require('fs').writeFileSync('a.cjs', edits.shift());
      registry.watch(() => (edits.length > 0 ? edit() : registry.dispose()));
      const other = require('corelode').createRegistry();
      other.require('./a.cjs');
      other.watch().close();
      edit();`,
  });
  const { stderr, status } = app.node(['main.cjs']);
  assert.match(stderr, /^corelode: could not reload .*a\.cjs:1\n.*TypeError.*a\.cjs changed; modules reloaded: 1\n$/s);
  assert.equal(status, 0);
});

const HOSTED = {
  'main.mts': `import { createRegistry } from 'corelode';
    import { value } from './a.mjs';
    enum Unused {}
    const files = { 'typed.ts': 'enum E {}\\n\\nexport const place: string = /typed.ts:\\\\d+/.exec(new Error().stack)[0];' };
    const registry = createRegistry({ from: import.meta.url, files, mocks: { './b.mjs': { value: 'mock' } } });
    const inside = await registry.import('./a.mjs');
    console.log(value, inside.value, (await inside.evaluated).value, inside.asset, registry.require('./typed.ts').place);`,
  'a.mjs': `export { value } from './b.mjs';
    import { readFileSync } from 'node:fs';
    export const asset = readFileSync(new URL('./asset.txt', import.meta.url), 'utf8');
    export const evaluated = new Function('return import("./b.mjs")')();`,
  'b.mjs': 'export const value = "real"',
  'asset.txt': 'asset',
};

test('a registry works in a process that Corelode runs, cold and warm', (t) => {
  const app = withLibrary(t, HOSTED);
  for (let run = 0; run < 2; run++)
    assert.equal(printed(app.corelode(['main.mts'])), 'real mock mock asset typed.ts:3\n');
});

test("a registry works in a pack, on the pack's files", (t) => {
  const app = project(t, {
    ...HOSTED,
    'package.json': { dependencies: { corelode: '*' } },
    'main.mts': `${HOSTED['main.mts']} console.log(await registry.require('./late.cjs'));`,
    'late.cjs': "module.exports = require('fs/promises').readFile(__dirname + '/asset.txt', 'utf8')",
  });
  for (const name of ['dist', 'package.json'])
    cpSync(join(root, name), app.path(`node_modules/corelode/${name}`), { recursive: true });
  for (const name of ['oxc-parser', 'oxc-transform', '@oxc-parser', '@oxc-transform'])
    cpSync(join(root, 'node_modules', name), app.path(`node_modules/${name}`), { recursive: true });
  const { status, stderr } = app.corelode(['pack', 'main.mts', '--include', 'late.cjs', '-o', '../packed.cjs']);
  assert.equal(status, 0, stderr);
  app.write({ node_modules: null, 'a.mjs': null, 'asset.txt': null });
  assert.equal(printed(app.node(['../packed.cjs'])), 'real mock mock asset typed.ts:3\nasset\n');
});

test('a module that ruins built-in prototypes does not stop a registry', (t) => {
  const app = withLibrary(t, {
    // Node 20 itself needs `push` and `pop`.
    'ruin.cjs': `const all = [Array, Map, Set, String, RegExp, WeakMap].flatMap(({ prototype }) => Reflect.ownKeys(prototype).map((key) => [prototype, key]));
      for (let n = 0; n < all.length; n++) if (all[n][1] !== 'push' && all[n][1] !== 'pop') Reflect.deleteProperty(all[n][0], all[n][1]);`,
    'a.mjs': "export { default } from './b.cjs'",
    'b.cjs': "module.exports = require('./c.cjs')",
    'c.cjs': '',
    'main.cjs': `const registry = require('corelode').createRegistry({ mocks: { './c.cjs': 'mock' } });
      const { writeSync } = require('fs');
      registry.require('./ruin.cjs');
      registry.import('./a.mjs').then((a) => writeSync(1, a.default + registry.invalidate('./b.cjs').length));`,
  });
  assert.equal(printed(app.node(['main.cjs'])), 'mock2');
});

test('an addon is opened once for the process and all registries, and can be a binding', (t) => {
  const app = withLibrary(t, {
    'hello.js': "exports.triple = process.binding('triple').triple",
    'main.cjs': `const { createRegistry } = require('corelode');
      const addon = createRegistry().require('./build/triple');
      const registry = createRegistry({ core: { hello: 'hello.js' }, bindings: { triple: 'build/triple.node' } });
      const codeOf = (work) => { try { work(); } catch (error) { return error.code ?? 'thrown'; } };
      console.log(addon === createRegistry().require('./build/triple.node'), addon === require('./build/triple.node'));
      console.log(registry.require('hello').triple === addon.triple, addon.triple(2), 'hello' in process.binding('natives'));
      console.log(codeOf(() => createRegistry({ bindings: { triple: 'other.node' } })));
      console.log(codeOf(() => createRegistry({ bindings: { fs: 'build/triple.node' } })));
      registry.dispose();
      console.log(codeOf(() => process.binding('triple')));`,
  });
  cpSync(join(root, 'test/cases/28-native-addon'), app.dir, { recursive: true });
  execFileSync('sh', ['setup.sh'], { cwd: app.dir });
  cpSync(app.path('build/triple.node'), app.path('other.node'));
  const refused = 'ERR_CORELODE_CORE_NAME\n';
  assert.equal(printed(app.node(['main.cjs'])), `true true\ntrue 6 true\n${refused}${refused}thrown\n`);
});

test('coverage names the same lines as it does without a registry', (t) => {
  const source = (start) =>
    `import os from 'os';\nfunction unused() {\n  return os;\n}\n${start} (a) => {\n  if (a) {\n    return 1;\n  }\n  return 2;\n};\n`;
  const app = withLibrary(t, {
    'a.cjs': source('exports.f =').replace("import os from 'os'", "const os = require('os')"),
    'b.mjs': source('export const f ='),
    'c.mts': `${source('export const f =')}enum E {}\n`,
    'plain.test.mjs': "for (const file of ['./a.cjs', './b.mjs']) (await import(file)).f();",
    'registry.test.mjs': `import { createRegistry } from 'corelode';
      for (const file of ['./a.cjs', './b.mjs', './c.mts']) (await createRegistry().import(file)).f();`,
  });
  const rows = (file) =>
    printed(app.node(['--enable-source-maps', '--test', '--experimental-test-coverage', file]))
      .match(/\b[abc]\.\w+ *\|.*/g)
      .map((row) => row.split(/ *\| */));
  const [a, b, c] = rows('registry.test.mjs');
  assert.deepEqual([a, b], rows('plain.test.mjs'));
  assert.equal(a[4], '2-4 7-8');
  assert.match(c[4], /^2-4 (7-)?8$/);
});

test('old versions, disposed registries and the code of deleted files are freed', (t) => {
  const app = withLibrary(t, {
    'steady.mjs': 'export let count = 0; export const add = () => count++; await 0;',
    'steady.cjs': '',
    'main.mjs': `import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
      import { createRegistry } from 'corelode';
      const refs = [];
      globalThis.track = (value) => refs.push(new WeakRef(value));
      const sources = {
        'a.mjs': "import { count } from './steady.mjs'; import * as all from './steady.mjs'; export const f = () => count + all.count; track(f); import.meta.hot.dispose(f);",
        'a.cjs': "require('./steady.cjs'); track(exports); module.hot.accept(() => exports);",
      };
      async function alive() {
        for (let pass = 0; pass < 3; pass++) await new Promise((resolve) => setTimeout(resolve, 5)).then(() => gc());
        return refs.splice(0).filter((ref) => ref.deref()).length;
      }
      const kept = [];
      const steps = {
        reload: (file) => kept[0].reload(file),
        invalidate: (file) => kept[0].invalidate(file),
        dispose: () => (kept[0].dispose(), kept.unshift(createRegistry())),
      };
      for (const [name, step] of Object.entries(steps)) {
        kept.unshift(createRegistry());
        for (let n = 0; n < 30; n++) {
          for (const [file, text] of Object.entries(sources)) {
            writeFileSync(file, text + n);
            await step('./' + file);
            await kept[0].import('./' + file);
          }
        }
        // The current versions, and the first as the parent of a module that stayed.
        console.log(name, (await alive()) <= 4);
      }
      for (let n = 0; n < 300; n++) {
        mkdirSync('d' + n);
        writeFileSync('d' + n + '/a.cjs', 'track(arguments.callee)');
        const registry = createRegistry();
        registry.require('./d' + n + '/a.cjs');
        registry.dispose();
        rmSync('d' + n, { recursive: true });
      }
      console.log('deleted', (await alive()) < 100);`,
  });
  assert.equal(
    printed(app.node(['--expose-gc', 'main.mjs'])),
    'reload true\ninvalidate true\ndispose true\ndeleted true\n',
  );
});

test("each version of a TypeScript file has its own source map, which is freed with its registry's files", (t) => {
  const app = withLibrary(t, {
    'main.mjs': `import { findSourceMap } from 'node:module';
      import { resolve } from 'node:path';
      import { createRegistry } from 'corelode';
      function lineIn(name, lines) {
        const text = '\\n'.repeat(lines) + 'enum E { a } module.exports = () => new Error().stack;';
        const registry = createRegistry({ files: { [name]: text } });
        const line = /\\.ts:(\\d+)/.exec(registry.require(name)())[1];
        registry.dispose();
        return line;
      }
      console.log(lineIn('./a.ts', 2), lineIn('./a.ts', 6), lineIn('./a.ts', 2));
      const names = Array.from({ length: 40 }, (_, index) => './' + index + '.ts');
      for (const name of names) lineIn(name, 0);
      for (let pass = 0; pass < 3; pass++) await new Promise((resolve) => setTimeout(resolve, 5)).then(() => gc());
      const kept = names.filter((name) => findSourceMap(resolve(name)));
      console.log(kept.length > 0, kept.length < 20);`,
  });
  assert.equal(printed(app.node(['--expose-gc', 'main.mjs'])), '3 7 3\ntrue true\n');
});

test('a registry works in a worker', (t) => {
  const app = withLibrary(t, {
    'a.mjs': 'export default await 1',
    'main.cjs': `const { isMainThread, Worker } = require('worker_threads');
      if (isMainThread) new Worker(__filename);
      else require('corelode').createRegistry().import('./a.mjs').then((a) => console.log(a.default));`,
  });
  assert.equal(printed(app.node(['main.cjs'])), '1\n');
});

test('a registry works inside a Jest test', (t) => {
  const app = project(t, {
    'package.json': { jest: { transform: {} } },
    'a.mjs': "export { default } from 'os'",
    'a.test.js': `const { createRegistry } = require(${JSON.stringify(join(root, 'dist/library/index.cjs'))});
      test('mock', async () => expect((await createRegistry({ mocks: { os: 5 } }).import('./a.mjs')).default).toBe(5));`,
  });
  const { status, stderr } = app.node([
    join(root, 'test/packages/resolver/node_modules/jest/bin/jest.js'),
    '--no-cache',
  ]);
  assert.equal(status, 0, stderr);
});
