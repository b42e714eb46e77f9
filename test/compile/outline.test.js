// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are source code.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseSync } from 'oxc-parser';
import { analyse } from '../../build/compile/esm/analyse.js';
import { behavesAsNode } from '../support/oracle.js';
import { project, sameAsNode } from '../support/project.js';

/** The analysis, and each text that the parser was given for it. */
function analysed(source, shortestOutlined) {
  const texts = [];
  const parse = (text) => {
    texts.push(text);
    const { errors, program } = parseSync('a.js', text, { sourceType: 'module', showSemanticErrors: true });
    return errors.length === 0 ? program : undefined;
  };
  return { analysis: analyse(source, parse, shortestOutlined), texts };
}

const HEAD = "import * as all from 'a'; import { one } from 'a'; export let mine;";
const LONG = 'a: 1, b: [2, -3.5, "four"], c: { d: null }, e: true, f: 6, g: 7, h: 8, i: 9';

const CODE = [
  ...[
    'mine = 1',
    'mine /* a */ ??= 1',
    '++ // a\n(mine)',
    '(mine)--',
    '[a, mine] = b',
    '[(mine)] = b',
    '[...mine] = b',
  ],
  ...['({ mine } = b)', '({ a: [mine] } = b)', 'for (mine of b);', 'for ([mine] of b);', 'if (a) [mine] = b'],
  ...['a[mine] = 1', 'a.mine = 1', '// a.\nmine = 1', 'm\\u0069ne = 1', 'let mine; mine = 1', 'mine = () => {}'],
  ...['all.a', 'all?.a()', 'all[a]', 'f(all)', '[...all]', '({ all })', '(all) => all', 'all.a = 1', 'delete all.a'],
  ...['[all.a] = b', '++all.a.b', 'all.é = 1', '"all"', '`all${one}`', 'one.a', 'one()', 'one = 1'],
  ...['switch (a) { case 1, all: }', 'import("a")', 'import.meta', 'eval("1")', 'arguments', 'a.arguments'],
  ...[
    'a <!--b',
    'await (a)',
    'new.target',
    'a = /}/; mine = 1',
    'a = (b) / 2; mine = 1 / 2',
    'a.return / (mine = 1) / 2',
  ],
  ...[
    'if (a) /"/; mine = 1; "\\""',
    '{} /"/; mine = 1; "\\""',
    'a = {} / (mine = 1) / 2',
    'let b\n/"/; mine = 1; "\\""',
  ],
  ...['a++ / (mine = 1) / 2', 'of / (mine = 1) / 2', 'if (a) /[/*]/; mine = 1; /* */', '`${{ a: `}` }}`; mine = 1'],
];
const PLACES = ['function f() { § }', 'f(() => { § });', 'class A extends B { async m() { § } }', 'a()\n{ § }'];

test('an outline gives the analysis that the whole source gives', () => {
  const sources = [
    ...CODE.flatMap((code) => PLACES.map((place) => HEAD + place.replace('§', () => code))),
    'export let a, b; function f() { b = 1; }',
    'export default /* a */ function /* ( */ () { return 1; } // b',
    'f(await a); export {};',
    `${HEAD} export let ${'long'.repeat(20_000)}; function f() { mine = one; }`,
    ...[LONG, `${LONG}, m() {}`, `${LONG}, [[]]: 1`, `${LONG}, j: k`, `j: k(), ${LONG}`].map(
      (each) => `export const a = { ${each} };`,
    ),
    ...['a() {} b = c()', 'static a = b()', '[a]() {}', 'static { a(); }'].map((each) => `export class A { ${each} }`),
  ];
  for (const source of sources) {
    const whole = analysed(source, Number.POSITIVE_INFINITY).analysis;
    assert.deepEqual(analysed(source, 0).analysis, whole, source);
  }
});

test('the parser sees no function, call, class or data that linking has no use for', () => {
  const source = `${HEAD}/** A. */ function f(a) { return all.a(one) / 2; } f(1, () => 2); class A { m() {} } mine = { ${LONG} };`;
  assert.deepEqual(analysed(source, 0).texts, [`${HEAD}  function f(a) {} f(); class A {} mine = {};`]);
});

const PADDING = `\n//${' '.repeat(3000)}`;
const REPORT = `.catch((error) => console.log(error.name, error.code, error.message))`;

test('a syntax error in a function comes before any module runs, and before a missing import', (t) => {
  const app = project(t, {
    'main.js': `import(process.argv[2])${REPORT}`,
    'a.mjs': 'console.log("ran");',
    '1.mjs': `import './a.mjs'; function f() { let a, a; }${PADDING}`,
    '2.mjs': `import './none.mjs'; function f() { 1 +; }${PADDING}`,
    '3.mjs': `import { none } from './a.mjs'; function f() { 1 +; }${PADDING}`,
    '4.mjs': `function f() { var await; }${PADDING}`,
    '5.mjs': `import './5.mjs'; f(yield);${PADDING}`,
    '6.js': `function f() { 1 +; }${PADDING}`,
  });
  for (const name of ['1.mjs', '2.mjs', '3.mjs', '4.mjs', '5.mjs', '6.js']) sameAsNode(app, ['main.js', `./${name}`]);
});

behavesAsNode('a module whose outline is too long to parse runs', {
  'main.js': `import('./a.mjs').then((all) => console.log(all.default))`,
  'a.mjs': `export default 1;${' '.repeat(2 ** 22)}`,
});
