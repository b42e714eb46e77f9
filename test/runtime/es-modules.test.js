import assert from 'node:assert/strict';
import { test } from 'node:test';
import { behavesAsNode } from '../support/oracle.js';
import { link, nodeMajor, project } from '../support/project.js';

/** Like `behavesAsNode`, for main.mjs. In it, `await tell(promise)` prints the value or the error. */
function moduleBehavesAsNode(name, main, files = {}, options = {}) {
  const tell = `const tell = (promise) => promise.then(console.log, (error) => console.log(error instanceof Error, error.code, String(error)));`;
  behavesAsNode(name, { 'main.mjs': `${tell}\n${main}`, ...files }, { args: ['main.mjs'], ...options });
}

moduleBehavesAsNode(
  'specifiers are URLs, and each URL is one instance',
  `for (const id of ['./a.mjs', './%61.mjs', './a.mjs?1', './a.mjs?1', './a.mjs#h', './link.mjs', './é b.mjs', './x/../a.mjs', new URL('a.mjs', import.meta.url)]) {
     await tell(import(id));
   }`,
  {
    'a.mjs': 'console.log("runs"); export const { url, filename } = import.meta;',
    'link.mjs': link('a.mjs'),
    'é b.mjs': 'export const { url, dirname } = import.meta;',
  },
);

moduleBehavesAsNode(
  "a specifier that leads nowhere has Node's error, in its text too",
  `for (const id of ['./a', './folder', 'absent', '#absent', 'node:absent', './a%2fb.mjs', './a.txt', 'ftp://localhost/a', '', '@', Symbol(), null]) {
     await tell(import(id).catch((error) => { error.message = error.message.split('\\n')[0]; throw error; }));
   }`,
  { 'a.mjs': '', 'folder/index.js': '', 'a.txt': '' },
);

moduleBehavesAsNode(
  'data: URLs and import attributes',
  `const urls = ['data:text/javascript,export default import.meta.url', 'data:text/javascript;base64,ZXhwb3J0IGxldCBh', 'data:application/json,[1]',
     'data:text/javascript;charset=utf-8,export default "%C3%A9"', 'data:text/css,', 'data:text/javascript,export default 1;//?%0Aexport let a', 'data:invalid,1', 'data:text/javascript,import "./a.json"', './a.json', 'node:punycode/'];
   const show = async (url, attributes) => console.log(url, attributes, await import(url, { with: attributes }).catch((error) => error.code));
   for (const url of urls) await show(url, {});
   for (const url of [urls[0], urls[2], './a.json']) {
     for (const attributes of [{ type: 'json' }, { type: 'css' }]) await show(url, attributes);
   }
   await show(urls[0], { other: 'loaded already' }); await show(urls[0] + ';', { other: 'new' });`,
  { 'a.json': '{ "a": 1 }' },
);

moduleBehavesAsNode(
  'an import that failed can succeed later, and one that succeeded outlives its file',
  `import { rmSync, writeFileSync } from 'node:fs';
   await tell(import('./late.mjs'));
   writeFileSync('late.mjs', 'export default 1');
   await tell(import('./late.mjs'));
   rmSync('late.mjs');
   await tell(import('./late.mjs'));`,
);

moduleBehavesAsNode(
  'import.meta',
  `console.log(import.meta, import.meta === import.meta, Object.getPrototypeOf(import.meta));
   for (const id of ['./absent.js', 'fs', 'dep', 'dep/absent', '../', 'https://example.com/a']) console.log(import.meta.resolve(id));
   import.meta.own = 1; console.log((() => import.meta.own)(), (await import('./a.mjs')).default);`,
  { 'a.mjs': 'export default [import.meta.own, import.meta.main]', 'node_modules/dep/index.js': '' },
);

const COUNTER = `export let count = 0; export function bump() { return ++count; } export function viaThis() { return this.count; }
  export function self() { return this; } export default 'default';`;

moduleBehavesAsNode(
  'a namespace that is only read by name behaves as a whole one',
  `import * as all from './counter.mjs'; import { whole } from './whole.mjs';
   console.log(all.count, all.bump(), all.count, all.viaThis(), all.absent, all.toString, all.default, all.__proto__);
   for (const write of [() => all.count++, () => (all.absent = 1), () => delete all.count]) try { write(); } catch (error) { console.log(error.name); }
   const { view } = await import('./view.mjs'); console.log(view(), whole.count);`,
  {
    'counter.mjs': COUNTER,
    'whole.mjs': `import * as whole from './counter.mjs'; export { whole };`,
    'view.mjs': `import * as all from './counter.mjs';
      export const view = () => [all.count, all.bump(), all.count, all.viaThis(), all.absent, all.hasOwnProperty, all?.count];`,
  },
);

moduleBehavesAsNode(
  'a namespace is a real one, and the same for every importer',
  `import * as all from './counter.mjs'; import * as self from './main.mjs'; import * as os from 'node:os'; import { createRequire } from 'node:module'; import { types } from 'node:util';
   export const own = 1;
   const required = createRequire(import.meta.url)('./counter.mjs'); all.bump();
   console.log(all, required, all === (await import('./counter.mjs')), os === (await import('os')), [all, required, os].map(types.isModuleNamespaceObject));
   console.log(Object.keys(self), Object.getOwnPropertyDescriptors(all), Object.isSealed(all), JSON.stringify(all));`,
  { 'counter.mjs': COUNTER },
);

moduleBehavesAsNode('a module that exports then decides what import() gives', `await tell(import('./a.mjs'));`, {
  'a.mjs': 'export function then(resolve) { resolve("mine"); }',
});

moduleBehavesAsNode(
  'assignments to exports reach importers, in every form',
  `import { value, steps } from './a.mjs'; for (const step of steps) console.log(await step(), value, value?.name);`,
  {
    'a.mjs': `export let value; export const steps = [
      () => (value = 1), () => value++, () => --value, () => (value **= 3), () => (value ??= 5), () => ([, value = 7] = []), () => ({ value } = { value: 8 }),
      () => ({ ...value } = { a: 1 }), () => { for (value of [1, 2]); }, () => { for (value in { key: 1 }); }, () => (value = () => {}), () => (value = class {}),
      () => ((value) = function () {}), () => ([value = () => {}] = []), async () => { for await (value of [9]); }, () => new (class { a = (value = 10); })(),
      function (a = (value = 11)) {}, () => { let value; value = 12; }, () => { try { [value, null.a] = [13]; } catch {} },
    ];`,
  },
);

moduleBehavesAsNode(
  'an assignment in eval reaches importers',
  `import { a, set } from './a.mjs'; set('a = 2'); console.log(a);`,
  {
    'a.mjs': 'export let a = 1; export const set = (text) => eval(text);',
  },
);

moduleBehavesAsNode(
  'a module reads its own export through a cycle as soon as it has a value',
  `await tell(import('./a.mjs'));`,
  {
    'a.mjs': `import { a as own, b as passed } from './back.mjs'; export const a = 1; export var b = 2; export const both = [own, passed];`,
    'back.mjs': `export * from './a.mjs';`,
  },
);

const PLACE = `globalThis.place = () => console.log(new Error().stack.split('\\n')[2].replace(/.*\\//, ''));`;
moduleBehavesAsNode('columns hold on lines that are rewritten', `${PLACE} (await import('./a.mjs')).run();`, {
  'a.mjs': `import { b } from './b.mjs'; place(); export let count = 0, abc = 1; place(); export default 1; place();
    export function run() { count++; place(); abc = 2; place(); import.meta.url; place(); }
    export { abc as other }; place(); b(); place();`,
  'b.mjs': `import { count } from './c.mjs'; export const x = 1;
      export const y = [count, place()];
      export function b() { place(); }
      export default function () { place(); }`,
  'c.mjs': `import b from './b.mjs'; b();
      export let count = place();`,
});

moduleBehavesAsNode(
  'functions keep their names and text',
  `import a from './a.mjs'; import b from './b.mjs'; import c, { load } from './c.mjs';
   for (const fn of [a, b, c, load]) console.log(fn.name, String(fn));`,
  {
    'a.mjs': `import { sep } from 'node:path'; export default function (x) { return sep + x; }`,
    'b.mjs': 'export default class { static a = 1 }',
    'c.mjs': `export default async () => import.meta.url; export function load() { return import('./a.mjs'); }`,
  },
);

moduleBehavesAsNode(
  'the names of a CommonJS module are those that Node detects',
  `for (const name of ['assigned', 'literal', 'passed', 'getter', 'computed', 'marked', 'nothing']) await tell(import('./' + name + '.cjs'));`,
  {
    'assigned.cjs': `exports.a = 1; module.exports['b c'] = 2; if (false) exports.never = 3; setImmediate(() => exports.a++);`,
    'literal.cjs': 'const a = 1; module.exports = { a, b: a, c: 1, d: a };',
    'passed.cjs': `module.exports = require('./literal.cjs');`,
    'getter.cjs': `const o = {}; Object.defineProperty(exports, 'a', { enumerable: true, get() { return o.x; } });`,
    'computed.cjs': `exports['a' + 1] = 1;`,
    'marked.cjs': `Object.defineProperty(exports, '__esModule', { value: true }); exports.default = 1;`,
    'nothing.cjs': 'module.exports = null;',
  },
);

moduleBehavesAsNode(
  "a core module's named exports follow syncBuiltinESMExports only",
  `import os, { EOL } from 'node:os'; import * as all from 'node:os'; import { syncBuiltinESMExports } from 'node:module';
   Object.defineProperty(os, 'EOL', { value: 'changed' }); console.log([EOL, all.EOL]); syncBuiltinESMExports(); console.log([EOL, all.EOL]);`,
);

moduleBehavesAsNode(
  'syntax and link errors come before anything runs',
  `for (const name of ['syntax', 'missing', 'ambiguous', 'common', 'variable', 'syntax']) await tell(import('./' + name + '.mjs'));`,
  {
    'runs.mjs': 'console.log("ran"); export const a = 1;',
    'other.mjs': 'export const a = 2;',
    'broken.mjs': 'export const = 1;',
    'stars.mjs': `export * from './runs.mjs'; export * from './other.mjs';`,
    'plain.cjs': 'module.exports = () => {};',
    'syntax.mjs': `import './runs.mjs'; import './broken.mjs';`,
    'missing.mjs': `import { b } from './runs.mjs';`,
    'ambiguous.mjs': `import { a } from './stars.mjs';`,
    'common.mjs': `import { a as b } from './plain.cjs';`,
    'variable.mjs': 'require("a");',
  },
);

behavesAsNode('require of an ES module', {
  'main.js': `for (const name of ['named.mjs', 'default.mjs', 'replaced.mjs', 'marked.mjs', 'awaits.mjs', 'throws.mjs', 'throws.mjs', 'detected.js', 'shadows.js', 'cycle.mjs', 'back.mjs']) {
      try { console.log(require('./' + name)); } catch (error) { console.log(error.code, error.message.split('. ')[0]); }
    }
    import('./awaits.mjs').then(console.log);`,
  'named.mjs': 'export const a = 1;',
  'default.mjs': 'export default 1;',
  'replaced.mjs': 'const a = () => {}; export { a as "module.exports" };',
  'marked.mjs': 'export const __esModule = false; export default 1;',
  'awaits.mjs': 'export const a = await 1;',
  'throws.mjs': 'console.log("once"); throw new Error("thrown");',
  'detected.js': 'export const a = typeof require;',
  'shadows.js': 'const module = 1; console.log(this);',
  'cycle.mjs': `import './cycle.cjs';`,
  'cycle.cjs': `require('./cycle.mjs');`,
  'back.mjs': `import './main.js';`,
});

moduleBehavesAsNode(
  'require may run a linked module that imports one which is running',
  `import './a.cjs'; import './b.mjs';`,
  {
    'a.cjs': `console.log(require('./b.mjs').b);`,
    'b.mjs': `import './main.mjs'; export const b = 1;`,
  },
);

moduleBehavesAsNode(
  'async context flows through import()',
  `import { AsyncLocalStorage } from 'node:async_hooks'; globalThis.storage = new AsyncLocalStorage();
   await storage.run('first', () => import('./a.mjs').then(() => console.log(storage.getStore())));`,
  { 'a.mjs': 'console.log(storage.getStore()); await 0; console.log(storage.getStore());' },
);

moduleBehavesAsNode(
  'listeners on the diagnostics channel see each import()',
  `import { tracingChannel } from 'node:diagnostics_channel'; const log = (name) => ({ url }) => console.log(name, url);
   tracingChannel('module.import').subscribe({ start: log('start'), asyncEnd: log('done'), error: log('error') });
   await tell(import('./a.mjs')); await import('absent').catch(() => {});`,
  { 'a.mjs': 'export default 1;' },
);

const STALLS = `process.on('exit', (code) => console.log(code, process.exitCode));`;
for (const [name, [body, status]] of Object.entries({
  'exits with 13': ['', 13],
  "keeps the program's own exit code": ['process.exitCode = 4;', 4],
  'may be ended by process.exit': [`process.once('beforeExit', () => setTimeout(() => process.exit(), 20));`, 0],
  'may settle at the last moment': [`process.once('beforeExit', () => settle());`, 0],
})) {
  moduleBehavesAsNode(
    `an await with nothing left to wait for ${name}`,
    `${STALLS} ${body} await new Promise((done) => { globalThis.settle = done; });`,
    {},
    { status },
  );
}

test('the warning of an unsettled await names its place', { skip: nodeMajor < 22 }, (t) => {
  const app = project(t, {
    'main.mjs': `import './a.mjs';`,
    'a.mjs': '// Never await this.\n  await new Promise(() => {});\n',
  });
  const head = ({ stderr }) => stderr.split('\n').slice(0, 3);
  for (const _ of ['cold', 'warm']) assert.deepEqual(head(app.corelode(['main.mjs'])), head(app.node(['main.mjs'])));
});

for (const [name, source] of Object.entries({
  'a throw': 'export const a = 1; throw new TypeError("boom");',
  'a throw after await': 'await 0;\nthrow new TypeError("boom");',
  'a missing export': `import { absent } from 'node:os';`,
  'a syntax error': 'export const = 1;',
})) {
  test(`${name} in an ES entry shows the source's own line`, (t) => {
    const app = project(t, { 'main.mjs': source });
    const head = ({ stderr, status }) => [stderr.split('\n').slice(0, 2), /^\w*Error.*/m.exec(stderr)?.[0], status];
    for (const _ of ['cold', 'warm']) assert.deepEqual(head(app.corelode(['main.mjs'])), head(app.node(['main.mjs'])));
  });
}
