import assert from 'node:assert/strict';
import { relative } from 'node:path';
import { test } from 'node:test';
import { scan } from '../../build/inspect/requests.js';
import { trace } from '../../build/inspect/trace.js';
import { link, project } from '../support/project.js';

const found = (source, declared) =>
  scan(source, declared).mentions.map((m) => `${m.line} ${m.kind} ${m.computed ? '?' : ''}${m.identifier}`);

test('only requests in code count, not those in strings, comments or other calls', () => {
  const source = [
    `require('a'); // require('comment')`,
    `const text = "require('string')", pattern = /require\\('x'\\)/;`,
    `other.require('member'); const all = [...require("b")]; $require('dollar');`,
    'require(`c`); require(name + require("d")); require.resolve("e");',
    `function require(name) {} class A { require(a, b, c) {} }`,
    `import('f'); if (done) return;`,
  ].join('\r\n');
  assert.deepEqual(found(source), [
    '1 require a',
    '3 require b',
    '4 require c',
    '4 require ?name + require("d")',
    '4 require d',
    '4 resolve e',
    '6 dynamic import f',
  ]);
  assert.equal(scan(source).syntaxError, undefined);
});

test('a call that could not be an import does not hide the others', () => {
  assert.deepEqual(found(`require(1, 2, 3); require(); new require('a');\nrequire('b');`), ['2 require b']);
});

test('an ES module has imports, re-exports and a require of its own making', () => {
  const source = `import 'é';\nexport { a, b } from 'x';\nexport {} from 'y';\nconst r = createRequire(import.meta.url);\nr('z');`;
  assert.deepEqual(found(source), ['1 import é', '2 import x', '3 import y', '5 require z']);
  assert.equal(scan(source).kind, 'module');
});

test('a source too long to parse still gives its plain requests', () => {
  const source = `require('a');\n${'f(1);'.repeat(11e6)}\nimport("b")`;
  assert.deepEqual(found(source), ['1 require a', '3 dynamic import b']);
});

test('a syntax error is reported with its line', () => {
  assert.match(scan('let a;\nlet b = ;').syntaxError, /^line 2: /);
});

test('a trace follows each kind of request with its own conditions, and keeps what failed', (t) => {
  const app = project(t, {
    'main.js': `require('dual'); import('dual'); require('./data'); require('absent'); require('fs');`,
    'data.json': '1',
    'node_modules/dual': link('../store/dual'),
    'store/dual/package.json': { exports: { import: './esm.js', require: './cjs.js' } },
    'store/dual/cjs.js': `require('../../main')`,
    'store/dual/esm.js': 'export {}',
  });
  const modules = [...trace(app.path('main')).values()];
  assert.deepEqual(
    modules.map(({ path, kind }) => `${relative(app.dir, path)} ${kind}`),
    ['main.js commonjs', 'store/dual/cjs.js commonjs', 'store/dual/esm.js module', 'data.json json'],
  );
  const [dual, , , absent, core] = modules[0].requests;
  assert.equal(dual.through, app.path('node_modules/dual/cjs.js'));
  assert.equal(absent.error.code, 'MODULE_NOT_FOUND');
  assert.equal(core.resolved, 'node:fs');
});

test('TypeScript is traced by what it runs, at the lines of its source', (t) => {
  const app = project(t, {
    'tsconfig.json': { compilerOptions: { paths: { '@app/*': ['./lib/*'] } } },
    'main.ts': `import type { A } from './types';\ninterface B {}\n\nimport { value } from '@app/value';\nconsole.log(value as A);`,
    'lib/value.ts': 'export const value: number = 1;',
  });
  const [main, value, ...others] = trace(app.path('main.ts')).values();
  assert.deepEqual(
    main.requests.map(({ line, resolved }) => [line, resolved]),
    [[4, app.path('lib/value.ts')]],
  );
  assert.deepEqual([value.path, others], [app.path('lib/value.ts'), []]);
});
