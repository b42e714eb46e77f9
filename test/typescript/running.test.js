import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { preload, project, root, sameAsNode } from '../support/project.js';

const strips = Boolean(process.features.typescript);

/** Expects the same lines, and nothing else, from a cold and a warm start. */
function prints(app, args, lines, options) {
  for (const run of ['cold', 'warm']) {
    const { stdout, stderr, status } = app.corelode(args, options);
    assert.deepEqual({ run, stdout, stderr, status }, { run, stdout: `${lines.join('\n')}\n`, stderr: '', status: 0 });
  }
}

const program = {
  'tsconfig.json': { extends: './base.json', compilerOptions: { jsx: 'react-jsx', jsxImportSource: 'ui' } },
  'base.json': { compilerOptions: { experimentalDecorators: true, paths: { '@/*': ['./src/*'] } } },
  'node_modules/ui/package.json': { exports: { './jsx-runtime': './jsx.js' } },
  'node_modules/ui/jsx.js': 'exports.jsx = (tag, { children }) => "<" + tag + ">" + children;',
  'src/main.ts': `import { Tone, type Named, Shape } from '@/lib';
    import view from './view.js';
    import settings from './settings.json';
    import legacy from './legacy.cjs';
    import { modern } from './modern.mjs';
    import os = require('node:os');
    const tag = (target: any) => { target.tag = 'tagged'; };
    @tag class Person implements Named { constructor(readonly name: string, shape?: Shape) {} }
    console.log(Tone.Loud, view(new Person('Ann').name), (Person as any).tag, settings.port, legacy, modern, os.EOL.length);
    import('./lib').then((lib) => console.log(lib.Tone === Tone));`,
  'src/lib/index.ts': `export * from './tone';`,
  'src/lib/tone.ts':
    'export enum Tone { Loud = "LOUD" } export interface Named { name: string } export type Shape = {};',
  'src/view.tsx': `import { bold } from './bold'; export default (name: string) => <p>{bold(name)}</p>;`,
  'src/bold.jsx': 'export const bold = (text) => <b>{text}</b>;',
  'src/settings.json': { port: 80 },
  'src/legacy.cts': 'const value: string = "cts"; export = value;',
  'src/modern.mts': 'export const modern: string = "mts";',
};
const programLines = ['LOUD <p><b>Ann tagged 80 cts mts 1', 'true'];

for (const type of [undefined, 'commonjs', 'module']) {
  test(`a project of every kind of file runs, with "type": ${type}`, (t) => {
    prints(project(t, { ...program, 'package.json': { type } }), ['src/main.ts'], programLines);
  });
}

test('a warm start transforms nothing', (t) => {
  const app = project(t, program);
  app.corelode(['src/main.ts']);
  const { stderr } = app.corelode(['src/main.ts'], { env: { NODE_DEBUG: 'corelode' } });
  assert.match(stderr, /reused .*tone\.ts/);
  assert.doesNotMatch(stderr, /compiled |again/);
});

test('the Nest workload runs', (t) => {
  const expected = readFileSync(join(root, 'workloads/ts/nest.expected.txt'), 'utf8');
  prints(project(t), [join(root, 'workloads/ts/nest.ts')], [expected.trimEnd()]);
});

test("the manual's example runs", (t) => {
  const manual = readFileSync(join(root, 'docs/typescript.md'), 'utf8');
  const [, source] = /^```ts\n(.*?)^```/ms.exec(manual);
  const [, entry, output] = /^\$ corelode (\S+)\n(.*)/m.exec(manual);
  prints(project(t, { [entry]: source }), [entry], [output]);
});

test('outside a "module" package, import and export mix with require, module and __dirname', (t) => {
  const app = project(t, {
    'main.ts': `import { hidden } from 'opaque'; import flagged from 'flagged'; import { first } from './a';
      export { Shape } from './types';
      console.log(hidden, flagged, first(), require.main === module, require('./a').first === first, __dirname === process.cwd());`,
    'a.ts': `import { second } from './b.ts'; export const first = () => second();`,
    'b.ts': `import { first } from './a.ts'; export const second = () => typeof first;`,
    'types.ts': 'export interface Shape {}',
    'node_modules/opaque/index.js': 'Object.assign(module.exports, { hidden: 1 });',
    'node_modules/flagged/index.js': 'exports.__esModule = true; exports.default = 2;',
  });
  prints(app, ['main.ts'], ['1 2 function true true true']);
});

test('a file that awaits at the top level is a module, and can still use require and import CommonJS TypeScript', (t) => {
  const app = project(t, {
    'main.ts': `import greet, { E } from './lib'; await 0; console.log(greet(), E.A, require('./lib').E === E, __dirname === process.cwd());`,
    'lib.ts': `export * from './e'; export default () => 'hello';`,
    'e.ts': 'export enum E { A = 1 }',
  });
  prints(app, ['main.ts'], ['hello 1 true true']);
});

test('a script may import names that Node cannot see in a CommonJS package', (t) => {
  const app = project(t, {
    'main.ts': `import { hidden } from 'opaque'; console.log(hidden);`,
    'node_modules/opaque/index.js': 'Object.assign(module.exports, { hidden: 1 });',
  });
  prints(app, ['main.ts'], ['1']);
});

for (const type of [undefined, 'module']) {
  test(`JSON is imported in every way that TypeScript allows, with "type": ${type}`, (t) => {
    const app = project(t, {
      'package.json': { type, version: '1.2.3' },
      'main.ts': `import all, { version as v } from './package.json'; import old from './package.json' assert { type: 'json' };
        import('./package.json').then((late) => console.log(v, all.version, old.version, late.default.version));`,
    });
    prints(app, ['main.ts'], ['1.2.3 1.2.3 1.2.3 1.2.3']);
  });
}

test('a tsconfig that cannot be used stops only a file that needs it', (t) => {
  const app = project(t, {
    'tsconfig.json': { extends: 'not-installed' },
    'enum.ts': 'enum E {}',
    'plain.mts': `import { one } from 'dep'; console.log(one as number, typeof require);`,
    'node_modules/dep/index.js': 'exports.one = 1;',
  });
  assert.match(app.corelode(['enum.ts']).stderr, /Cannot use .*tsconfig\.json: File 'not-installed' not found/);
  if (strips) sameAsNode(app, ['plain.mts']);
});

test('the entry may leave out its extension', (t) => {
  prints(project(t, { 'src/index.ts': 'enum E { A } console.log(E[0]);' }), ['src'], ['A']);
});

test('a change to the tsconfig, to what it extends, or to which one is nearest is seen', (t) => {
  const app = project(t, {
    'tsconfig.json': { extends: './base.json' },
    'base.json': { compilerOptions: { paths: { lib: ['./one.ts'] } } },
    'one.ts': 'export default 1;',
    'two.ts': 'export default 2;',
    'src/main.ts': `import lib from 'lib'; class A { field?: number } console.log(lib, Object.keys(new A()).length);`,
  });
  prints(app, ['src/main.ts'], ['1 1']);
  app.write({ 'base.json': { compilerOptions: { paths: { lib: ['./two.ts'] } } } });
  prints(app, ['src/main.ts'], ['2 1']);
  app.write({ 'src/tsconfig.json': { extends: '../base.json', compilerOptions: { target: 'es2020' } } });
  prints(app, ['src/main.ts'], ['2 0']);
});

for (const type of ['commonjs', 'module']) {
  test(`stack traces and syntax errors point into the TypeScript, with "type": ${type}`, (t) => {
    const app = project(t, {
      'package.json': { type },
      'main.ts': `import { fail } from './a é/lib.js';\ninterface Unused {}\n\nenum E { A }\nconst run = (e: E): void => fail(e);\nrun(E.A);`,
      'a é/lib.ts':
        'type T = 1;\nenum F { B }\n\nexport function fail(_: unknown): never {\n    throw new Error("no");\n}',
    });
    for (let run = 0; run < 2; run++) {
      const { stderr, status } = app.corelode(['main.ts']);
      const places = [...stderr.matchAll(/^ +at .*?\/app\/(.*:\d+:\d+)/gm)].map(([, place]) => decodeURI(place));
      assert.deepEqual([status, ...places], [1, 'a é/lib.ts:5:11', 'main.ts:5:29', 'main.ts:6:1'], stderr);
      assert.match(stderr, /lib\.ts:5\n {4}throw new Error\("no"\);\n +\^/);
    }
    app.write({ 'a é/lib.ts': '\nlet broken: = 1;' });
    const { stderr, status } = app.corelode(['main.ts']);
    assert.equal(status, 1);
    assert.ok(stderr.includes(`${app.path('a é/lib.ts')}:2\nlet broken: = 1;\n            ^\n\nSyntaxError`), stderr);
    assert.ok(stderr.length < 3000, stderr);
  });
}

test('JavaScript resolves as under Node, whatever TypeScript lies beside it', (t) => {
  const app = project(t, {
    'tsconfig.json': { compilerOptions: { paths: { dep: ['./only.ts'] } } },
    'main.js': `const attempt = (id) => { try { return require(id); } catch (error) { return error.code; } };
      console.log(['./only', './only.js', './both', 'dep'].map(attempt), Object.keys(require.extensions));
      import('./only.js').catch((error) => console.log(error.code));`,
    'only.ts': 'module.exports = "ts";',
    'both.ts': 'module.exports = "ts";',
    'both.json': '"json"',
    'node_modules/dep/index.js': 'module.exports = "dep";',
  });
  sameAsNode(app, ['main.js']);
});

test('a program that Node can run by stripping types behaves as under Node', { skip: !strips }, (t) => {
  const app = project(t, {
    'tsconfig.json': { compilerOptions: { target: 'es2017', module: 'commonjs', strict: true } },
    'main.ts': `import { unused } from './effect.ts'; import flagged from './flagged.cts'; import { seen } from './passes-on.cjs';
      class A { field?: number }
      const add = (a: number, b: number): number => a + b;
      console.log(new A(), String(add), flagged, seen, typeof require, this, new Error().stack!.split('\\n')[1]);`,
    'passes-on.cjs': 'module.exports = require("./seen.cjs");',
    'seen.cjs': 'exports.seen = 1;',
    'effect.ts': 'console.log("effect"); export const unused: number = 1;',
    'flagged.cts': 'exports.__esModule = true; exports.default = (function (this: unknown) { return typeof this; })();',
  });
  sameAsNode(app, ['main.ts']);
});

const register = 'require("node:module").register("./hooks.mjs", require("node:url").pathToFileURL(__filename));';
const ways = {
  'module.register': ['-r', preload, '-r', './register.cjs', 'src/main.ts'],
  '--import corelode/register': ['--import', pathToFileURL(preload).href, 'src/main.ts'],
  '-e': ['-r', preload, '-e', 'import("./src/main.ts")'],
  'a worker': ['-r', preload, 'worker.cjs'],
  ...(strips && { registerHooks: ['-r', preload, '-r', './sync.cjs', 'src/main.ts'] }),
  coverage: ['-r', preload, 'src/main.ts'],
};
for (const [way, args] of Object.entries(ways)) {
  test(`TypeScript runs under ${way}`, (t) => {
    // Node 20 gives hooks no say in `require` of an ES module.
    for (const type of ['module', 'commonjs']) {
      const app = project(t, {
        ...program,
        ...(type === 'commonjs' &&
          !strips && { 'src/modern.mts': null, 'src/modern.mjs': 'export const modern = "mts";' }),
        'package.json': { type },
        'register.cjs': register,
        'hooks.mjs': 'export const load = (url, context, next) => next(url, context);',
        'sync.cjs': 'require("node:module").registerHooks({ load: (url, context, next) => next(url, context) });',
        'worker.cjs': 'new (require("node:worker_threads").Worker)("./src/main.ts");',
      });
      const env = way === 'coverage' ? { NODE_V8_COVERAGE: app.path('coverage') } : {};
      const { stdout, stderr } = app.node(args, { env });
      assert.equal(stdout, `${programLines.join('\n')}\n`, `${type}: ${stderr}`);
    }
  });
}

test('node --test runs a TypeScript test file', (t) => {
  const app = project(t, {
    'a.test.ts': `import { test } from 'node:test'; import { E } from './e'; test('has ' + E[0], () => {});`,
    'e.ts': 'export enum E { A }',
  });
  assert.match(app.corelode(['--test', '--test-reporter=tap', 'a.test.ts']).stdout, /^ok 1 - has A/m);
});

test('--watch restarts when a TypeScript file that was imported changes', { timeout: 60_000 }, async (t) => {
  const app = project(t, {
    'main.ts': `import { E } from './e'; console.log('saw', E[0]);`,
    'e.ts': 'export enum E { A }',
  });
  const child = app.start(['-r', preload, '--watch', 'main.ts']);
  let output = '';
  // The watcher may be armed only after the first output, so the edit is repeated.
  const edits = setInterval(() => output.includes('saw A') && app.write({ 'e.ts': 'export enum E { B }' }), 1000);
  for await (const chunk of child.stdout) {
    output += chunk;
    if (/saw B|Failed/.test(output)) break;
  }
  clearInterval(edits);
  child.kill();
  await once(child, 'exit');
  assert.match(output, /saw A.*saw B/s);
});

for (const [name, preloaded] of Object.entries({
  register: 'register("data:text/javascript,");',
  registerHooks: 'registerHooks({ load: (url, context, next) => next(url, context) });',
})) {
  test(`a program that Node can run behaves as under Node after ${name}`, { skip: !strips }, (t) => {
    const app = project(t, {
      'package.json': { type: 'module' },
      'hooks.mjs': `import { register, registerHooks } from 'node:module'; ${preloaded}`,
      'main.ts': `import * as a from './a.cts'; import * as b from './b.cjs'; console.log(a as object, b);`,
      'a.cts': 'exports.cache = typeof (require as any).cache;',
      'b.cjs': 'exports.cache = typeof require.cache;',
    });
    sameAsNode(app, ['--import', './hooks.mjs', 'main.ts']);
  });
}
