import assert from 'node:assert/strict';
import { createRequire, SourceMap } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { compileFunction } from 'node:vm';
import { parseSync } from 'oxc-parser';
import { transformSync } from 'oxc-transform';
import { transformTypeScript } from '../../build/compile/typescript.js';
import { root } from '../support/project.js';

const require = createRequire(join(root, 'workloads/package.json'));
const ts = require('typescript');
const strips = Boolean(process.features.typescript);
const tools = { transformSync, parseSync, resolvesUnderNode: (specifier) => !/^\.\/\w+$/.test(specifier) };
const transform = (source, options = {}, format = undefined, name = '/app/main.ts') =>
  transformTypeScript(tools, name, source, options, format);

/** Runs `main` among `files`, each compiled to CommonJS by `compile`, and returns what they logged. */
function run(files, compile) {
  const logged = [];
  const modules = new Map();
  const load = (specifier) => {
    const name = Object.keys(files).find((key) => key.startsWith(`${specifier.slice(2)}.`));
    if (name === undefined) return require(specifier);
    if (!modules.has(name)) {
      const module = { exports: {} };
      modules.set(name, module);
      const code = name.endsWith('.js') ? files[name] : compile(files[name], `/app/${name}`);
      const log = (...values) => logged.push(JSON.stringify(values));
      const variables = {
        exports: module.exports,
        require: load,
        module,
        __filename: `/app/${name}`,
        __dirname: '/app',
        log,
      };
      compileFunction(code, Object.keys(variables), { filename: name })(...Object.values(variables));
    }
    return modules.get(name).exports;
  };
  load('./main');
  return logged;
}

const ours = (options) => (source, name) => transform(source, options, 'commonjs', name).code;

function sameAsTsc(title, files, extra = {}) {
  test(`as tsc: ${title}`, () => {
    const options = { target: 'es2022', module: 'commonjs', esModuleInterop: true, ...extra };
    const { options: compilerOptions } = ts.convertCompilerOptionsFromJson(options, '/app');
    const expected = run(
      files,
      (source, fileName) => ts.transpileModule(source, { compilerOptions, fileName }).outputText,
    );
    assert.notDeepEqual(expected, []);
    assert.deepEqual(run(files, ours(options)), expected);
  });
}

sameAsTsc('every form of export and import', {
  'main.ts': `#!/usr/bin/env corelode
    import d, { a, b as c, count, bump, 'odd name' as odd, K, self } from './lib';
    import * as all from './barrel';
    import anonymous from './anonymous';
    import Nameless from './nameless';
    log(d(), a, c, odd, new K().k, count, bump(), count, { count, a }, self() === undefined, self\`\` === undefined);
    log(Object.keys(all).sort(), all.lib.a, all.renamed, all.count, all.first(), all.a, all.passed);
    log(anonymous(), new Nameless().n);`,
  'lib.ts': `export default function named() { return 'default'; }
    export const a = 1, { b, rest: [tail] } = { b: 2, rest: [3] };
    export let count = 0;
    export function bump() { return ++count; }
    export function self(this: unknown) { return this; }
    export { later as 'odd name' };
    export class K { k = 4; }
    const later = 5;`,
  'barrel.ts': `import { b } from './lib';
    export * from './lib'; export * as lib from './lib';
    export { b as renamed, default as first } from './lib';
    export const a = 'own'; export { b as passed };`,
  'anonymous.ts': 'export default function () { return 6; }',
  'nameless.ts': 'export default class { n = 7; }',
});

sameAsTsc('an inner name hides an import', {
  'main.ts': `import { x } from './lib';
    function parameter(x = 1, y = x) { return [x, y]; }
    function hoisted() { const before = x; { var x = 2; } return [before, x]; }
    function outer(y = x) { return y; }
    { let x = 3; log(x); }
    try { throw 4; } catch (x) { log(x); }
    for (const x of [5]) log(x);
    switch (x) { case 'lib': let x = 6; log(x); }
    x: for (;;) break x;
    class C { x = x; static { const x = 7; log(x); } [x]() { return 8; } }
    const { y = x, [x]: z } = { lib: 9 } as any;
    log(parameter(), hoisted(), outer(), (function x() { return typeof x; })(), { x: 1 }.x, new C(), y, z, x);`,
  'lib.ts': `export const x = 'lib';`,
});

sameAsTsc('a cycle sees functions at once and the rest as undefined', {
  'main.ts': `import { report } from './other'; export class Late {} export let later = 1; export function early() { return 1; } report();`,
  'other.ts': `import { Late, later, early } from './main';
    export function report() { log(typeof Late, later, early()); } report();`,
});

sameAsTsc('CommonJS packages, with and without __esModule', {
  'main.ts': `import plain, { hidden } from './plain'; import * as all from './plain'; import flagged from './flagged';
    import equals = require('./equals');
    log(plain(), hidden, all.hidden, all.default === plain, flagged, equals, __dirname, typeof module);`,
  'plain.js': `module.exports = Object.assign(() => 'called', { ['hid' + 'den']: 1 });`,
  'flagged.js': `exports.__esModule = true; exports.default = 'inner';`,
  'equals.ts': `import type { T } from './types'; export = { n: 1 as T };`,
});

sameAsTsc(
  'a namespace import is callable without esModuleInterop',
  { 'main.ts': `import * as call from './plain'; log(call());`, 'plain.js': 'module.exports = () => 1;' },
  { esModuleInterop: false },
);

const order = {
  'main.ts': `log('first'); import './effect'; import { unused } from './unused'; log('last');`,
  'effect.ts': `log('effect');`,
  'unused.ts': `log('unused'); export const unused = 1;`,
};
sameAsTsc('imports run where they stand, and unused ones not at all', order);

test('imports are hoisted unless tsc would emit CommonJS, and kept under verbatimModuleSyntax', () => {
  assert.deepEqual(run(order, ours({})).join(''), '["effect"]["first"]["last"]');
  assert.deepEqual(run(order, ours({ verbatimModuleSyntax: true })).join(''), '["effect"]["unused"]["first"]["last"]');
  const early = { 'main.ts': `log(a); import { a } from './lib';`, 'lib.ts': 'export const a = 1;' };
  assert.deepEqual(run(early, ours({ module: 'commonjs' })), ['[1]']);
});

sameAsTsc('enums and namespaces, merged and with variables', {
  'main.ts': `enum E { A, B = 4, C, D = 'd' } enum E { F = 9 } const enum G { H = 1 << 3 }
    namespace N { export let n = 1, unset: number; export var v = 0; export const c = 2; export function up() { unset = 5; return ++n; } }
    namespace N { export const sum = c + up() + n; v++; export namespace Inner { export let deep = n; export const read = () => ({ deep, v }); } }
    namespace N.Inner { deep += 10; }
    namespace Other { const c = 'own'; export const seen = c; }
    function F() {} namespace F { export const tag = 1; }
    N.n = 40;
    log(E, G.H, N.up(), N.n, N.sum, N.unset, N.v, N.Inner.read(), Other, F.tag);`,
});

const fields = {
  'main.ts': `class Base { constructor() { (this as any).kept = 1; } set via(value: number) { log('setter', value); } }
    class A extends Base { kept: number; via = 2; constructor(public p: number, private q = p + 1) { super(); } }
    log(Object.entries(new A(3)).sort()); export {};`,
};
sameAsTsc('class fields are defined from ES2022', fields);
sameAsTsc('class fields are assigned before ES2022', fields, { target: 'es2021' });
sameAsTsc('useDefineForClassFields overrides the target', fields, { useDefineForClassFields: false });

sameAsTsc(
  'legacy decorators and their metadata',
  {
    'main.ts': `import 'reflect-metadata'; import { Service, Shape } from './lib';
      const note = (name: string): any => (_: any, key: any, more: any) => { log(name, key, typeof more); };
      @note('class') export class A {
        @note('field') f: string; @note('method') m(@note('parameter') n: number): boolean { return true; }
        constructor(@note('injected') s: Service, shape: Shape) {}
      }
      const types = (...at: [any, string?]) => Reflect.getMetadata('design:paramtypes', ...at).map((t: any) => t.name);
      log(types(A), types(A.prototype, 'm'), Reflect.getMetadata('design:type', A.prototype, 'f').name);`,
    'lib.ts': 'export class Service {} export interface Shape {}',
  },
  { experimentalDecorators: true, emitDecoratorMetadata: true },
);

const standard = {
  'main.ts': `import Default, { Exported, Before } from './lib';
    (Symbol as any).metadata ??= Symbol.for('Symbol.metadata');
    const reads: any[] = [];
    const note = (tag: string): any => (log('evaluate', tag), (value: any, context: any) => {
      const { kind, name, metadata, access } = context;
      log('apply', tag, kind, String(name), context.static, context.private, Object.keys(access ?? {}).sort(), typeof value);
      metadata[tag] = kind;
      if (access?.get && !context.static) reads.push((self: any) => [access.has(self), typeof access.get(self)]);
      context.addInitializer(function (this: any) { log('initialize', tag, typeof this); });
      if (kind === 'field') return (initial: any) => (log('field', tag), initial + tag);
      if (kind === 'accessor') return { init: (v: any) => v + tag, get(this: any) { return value.get.call(this) + '!'; } };
      if (kind === 'class') return class extends value { wrapped = tag; };
      return function (this: any, ...args: any[]) { return [tag, value.apply(this, args)]; };
    });
    const registry = { seen: [] as string[], add(_: any, { name }: any) { this.seen.push(name); } };
    const key = (name: string) => (log('key', name), name);
    @note('outer') @note(
      'inner',
    )
    class A extends Object {
      @note('f1') @note('f2') field = 'f';
      @note('sf') static shared = 's';
      @note('m') @registry.add method(n: number) { return [n, this.#hidden(), this.#secret, this.#stored, this.#view]; }
      @note('sm') static async *[key('computed')]() {}
      @note('g') get pair() { return this.plain; }
      @note('s') set pair(v) { this.plain = v; }
      @note('a') accessor [key('auto')] = 'a';
      accessor plain = 'p';
      @note('sa') static accessor count: string;
      @note('pf') #secret = 'x';
      @note('pm') #hidden() { return 'h'; }
      @note('pa') accessor #stored = 'y';
      @note('pg') get #view() { return 'v'; }
      @registry.add 'odd name' = () => A;
      @registry.add nested = @note('expression') class {};
      static self() { return A; }
    }
    const a: any = new A();
    a.pair = 'q';
    log(a.field, A.shared, a.method(1), a.pair, a.auto, A.count, a.wrapped, A.self() === A, a['odd name']() === A);
    log(registry.seen, { ...(A as any)[(Symbol as any).metadata] }, reads.map((read) => read(a)));
    log(Reflect.ownKeys(Object.getPrototypeOf(A).prototype).map(String).sort(), Default.name, Exported.name, Before.name);`,
  'lib.ts': `const name = (_: any, context: any) => { log(context.name); };
    export default @name class {} export @name class Exported {} @name export class Before {}
    const Inferred = @name class {};`,
};
sameAsTsc('standard decorators', standard);

test('standard decorators on fields survive a target that assigns fields', () => {
  const main = 'const double = () => (n: number) => n * 2; class A { @double n = 2; } log(new A().n);';
  assert.deepEqual(run({ 'main.ts': main }, ours({ target: 'es2020' })), ['[4]']);
});

test('a decorator on a parameter says which option it needs', () => {
  assert.throws(() => transform('class A {\n  constructor(@inject a) {}\n}'), {
    message: 'A decorator on a parameter needs "experimentalDecorators": true in tsconfig.json (/app/main.ts:2:15)',
  });
});

sameAsTsc('using, on a Node that lacks it too', {
  'main.ts': `{ using a = { [Symbol.dispose]() { log('disposed'); } }; log('body'); } export {};`,
});

const h = 'exports.h = exports.jsx = exports.jsxs = (tag, ...rest) => [tag, ...rest]; exports.Fragment = "fragment";';
sameAsTsc(
  'classic JSX',
  { 'main.tsx': `import { h, Fragment } from './h'; log(<><a b="c">d</a></>);`, 'h.js': h },
  { jsx: 'react', jsxFactory: 'h', jsxFragmentFactory: 'Fragment' },
);
sameAsTsc(
  'automatic JSX',
  { 'main.tsx': 'log(<a b="c">d<e /></a>); export {};', 'ui/jsx-runtime.js': h },
  { jsx: 'react-jsx', jsxImportSource: './ui' },
);

test('a converted file may declare its own require and __dirname from import.meta', () => {
  const main = `import { createRequire } from 'node:module';
    const require = createRequire(import.meta.url); export const __dirname = import.meta.dirname;
    log(require('node:path').basename(import.meta.url), { __dirname }, import.meta.resolve('./x.js'));`;
  assert.deepEqual(run({ 'main.ts': main }, ours({})), ['["main.ts",{"__dirname":"/app"},"file:///app/x.js"]']);
});

test('the source map leads from rewritten lines to the TypeScript', () => {
  const source = `import { join, sep } from 'node:path';\nenum E { A }\n\nexport const é: string = join(sep, join(sep), missing);`;
  const { code, map } = transform(source);
  const lines = code.split('\n');
  const line = lines.findIndex((text) => text.includes('missing'));
  const { originalLine, originalColumn } = new SourceMap(JSON.parse(map)).findEntry(
    line,
    lines[line].indexOf('missing'),
  );
  assert.deepEqual([originalLine, originalColumn], [3, source.split('\n')[3].indexOf('missing')]);
});

test('a file without a declared format is CommonJS unless it must be a module, or Node would run it as one', () => {
  const formatOf = (source) => transform(source).format;
  assert.equal(formatOf(`import { a } from './lib'; a();`), 'commonjs');
  assert.equal(formatOf('export const here = __dirname;'), 'commonjs');
  assert.equal(formatOf('export enum E {}'), 'commonjs');
  assert.equal(formatOf(`import type { T } from './t.ts'; module.exports = 1;`), 'commonjs');
  assert.equal(formatOf('const a: number = 1; if (a) return;'), 'commonjs');
  assert.equal(formatOf(`import { a } from './lib'; await a(__dirname);`), 'module');
  assert.equal(formatOf(`import { a } from './lib.ts'; a(typeof require);`), strips ? 'module' : 'commonjs');
  assert.equal(formatOf(`import { a } from './lib.ts'; enum E { A = a }`), strips ? 'module' : 'commonjs');
});

test('a file that Node would run keeps its positions and its imports, whatever the tsconfig says', {
  skip: !strips,
}, () => {
  const source = `import { Type, used } from './a.ts';\nimport Unused from './b.ts';\nclass A { field: Type; }\nused();`;
  const { code, map } = transform(source, { target: 'es2017' }, 'module');
  assert.equal(map, undefined);
  assert.equal(
    code,
    `import {used} from         './a.ts';\nimport             './b.ts';\nclass A { field      ; }\nused();`,
  );
});

test('a syntax error names the file and line, and shows the place', () => {
  assert.throws(() => transform('\uFEFF// é😀\r\nconst é = "é"; let a: = 1;\r\n'), {
    name: 'SyntaxError',
    code: 'ERR_INVALID_TYPESCRIPT_SYNTAX',
    message: 'Unexpected token (/app/main.ts:2:23)',
    stack: /^\/app\/main\.ts:2\nconst é = "é"; let a: = 1;\n {22}\^\n\nSyntaxError/,
  });
});
