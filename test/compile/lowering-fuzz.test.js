// Random ES modules, full of the syntax that rewriting can get wrong. Node's answer is the right one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

const LIBRARY = `export let live = 1; export const fixed = 2; export function bump() { live++; return typeof this; }
export class Box { constructor(value) { this.value = value; } } export default function tag(parts) { return typeof this + parts; }
export { live as 'a name', fixed as if };`;

const IMPORTS = [
  `import tag, { live, fixed, bump, Box } from './library.mjs'`,
  `import{live,fixed,bump,Box,default as tag}from"./library.mjs"`,
  `import {\n  'a name' as live, // a comment\n  if as fixed,\r\n  bump, /* é 😀 */ Box,\n  default as tag,\n} from './library.mjs' with {}`,
];

const VALUES = [
  'live',
  'live',
  'fixed',
  'l\\u0069ve',
  'bump()',
  'bump?.()',
  '(bump)()',
  'tag`x`',
  'this',
  'typeof arguments',
  'typeof require',
  'typeof exports',
  'place()',
  '"live"',
  '/live/.source',
  'import.meta.url.length',
  'import\n.meta.filename.length',
  'typeof import("./library.mjs")',
  '"😀"',
  '/[/}\'"]/.source',
  '(8) / fixed / 2',
  '"})"',
];
const WRITES = [
  'live = 1',
  'live++',
  'fixed += 1',
  '[live] = [1]',
  '({ live } = {})',
  '({ a: fixed = 1 } = {})',
  'live ||= 1',
  'live &&= 1',
];

// In each form, $ stands for an expression and § for statements.
const EXPRESSIONS = [
  '[$, $]',
  '({ live, fixed, a: $ })',
  '({ live: $ }).live',
  '({ [live]: $ })',
  '({ live() { return $; } }).live()',
  `\`\${$}live\``,
  '($ ? $ : $)',
  '($, $)',
  'new Box($)',
  '(new Box).value',
  '((live) => $)(7)',
  '((a = live, fixed = 8) => $)()',
  '(({ live = fixed }) => $)({})',
  '((...live) => $)()',
  '(function live() { return typeof live; })()',
  '(function (a = live) { var live = 9; return [a, $]; })()',
  '(() => { § return $; })()',
  '(function () { § return $; })()',
  'new (class extends Box { live = $; static fixed = $; #live = live; })($)',
  '(class live { static a = typeof live; }).a',
  '(class { static { § } }).name',
  'typeof live',
  '[...(function* () { yield $; })()]',
  '(({ [live]: live = 3 }) => live)({})',
  'Box?.live',
  'eval("1")',
];
const STATEMENTS = [
  'log($)',
  'log($)',
  'log($)',
  'bump()',
  'tag`y`',
  'live',
  '{ let live = 4; § }',
  '{ § function live() {} }',
  '{ class fixed {} § }',
  'live: { § break live }',
  'for (const live of [5]) { § }',
  'for (let fixed = 0; fixed < 1; fixed++) log($)',
  'try { throw 6 } catch (live) { § }',
  'if ($) bump()\nelse bump()',
  'switch (live) { case 0: let live; default: log(1) }',
  'try { for (live of [1]); } catch (error) { log(error.name) }',
  'do bump()\nwhile (0)',
  'if (fixed) /}`/.test($)',
  "{} /['}]/g",
  'let unset\n/"/',
];
const TOP_LEVEL = [
  'export const a# = $',
  'export let { b# = $, ...c# } = {}',
  'export var [d#] = [$]',
  'export function e#() { § }',
  'export class F# { static a = $ }',
  'export async function* g#() {}',
  'let h# = 0; export { h# as "h #" }; h# = $',
  'export { live as i# }',
  'export {}',
  `export * as j# from './library.mjs'`,
  `export { default as k# } from './library.mjs'`,
  `import './library.mjs'`,
  'log(await $)',
  'for await (const a of [$]) log(a)',
  'var module, __filename',
  'export let made# = 0; log(made#++, ++made#, [made#] = [$])',
  '{ var n# = $ } export { n# }',
];
const DEFAULTS = [
  '$',
  'function () {}',
  'async function* named() {}',
  'class {}',
  'class extends Box { static name = 1 }',
  '(function () {})',
  '() => $',
  'live',
];

/** The rewritings that can push the rest of their line to the right, as docs/compatibility.md lists them. */
const MOVES_COLUMNS = /import '\.\/\d|\({ live } =|export default/;

function randomModule({ pick, chance, below, shuffled }, id) {
  let names = 0;
  const end = () => pick([';', '; ', '\n', '\r\n', ';\u2028', ' // live\n', ' /*\n*/ ']);
  const expression = (depth) =>
    chance(0.05)
      ? `attempt(() => ${pick(WRITES)})`
      : depth > 2 || chance(0.4)
        ? pick(VALUES)
        : expand(pick(EXPRESSIONS), depth + 1);
  const expand = (form, depth) =>
    form.replace(/\$(?!{)|§/g, (mark) =>
      mark === '$' ? expression(depth) : expand(depth > 2 ? 'log($)' : pick(STATEMENTS), depth + 1) + end(),
    );
  const forms = Array.from({ length: 2 + below(6) }, () =>
    pick(chance(0.5) ? STATEMENTS : TOP_LEVEL).replaceAll('#', names++),
  );
  if (chance(0.5)) forms.push(`export default ${pick(DEFAULTS)}`);
  // A module that imports itself is in a cycle, where every import must stay live.
  if (chance(0.3)) forms.push(`import './${id}.mjs'`);
  const statements = shuffled([pick(IMPORTS), ...forms.map((form) => expand(form, 0))]);
  const source = pick(['', '', '\ufeff', '#!/usr/bin/env node\n']) + statements.map((text) => text + end()).join('');
  return MOVES_COLUMNS.test(source) ? source.replaceAll('place()', 'line()') : source;
}

/** Breaks a module, most often into a syntax error. */
function mangled({ below, pick }, source) {
  const at = below(source.length);
  return (
    source.slice(0, at) +
    pick(['', '', '}', ' await ', ' yield ', ' return ', ' export ', '<!--', '\n', '*/', ' new.target ', '010']) +
    source.slice(at + below(3))
  );
}

const MAIN = `const { inspect } = require('util');
const show = (value) => inspect(value, { depth: 4, breakLength: Infinity });
globalThis.log = (...values) => console.log(values.map(show).join(' '));
globalThis.attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
globalThis.place = () => /\\d+\\.mjs:\\d+:\\d+/.exec(new Error().stack)?.[0];
globalThis.line = () => place()?.replace(/:\\d+$/, '');
process.on('unhandledRejection', () => {});
(async () => {
  for (const name of process.argv.slice(2)) {
    console.log('---', name);
    await import('./' + name).then((all) => log({ ...all }), (error) => log(error.name));
  }
})();`;

/** Runs the modules in one process, and compares them one by one so that a failure shows only its own source. */
function compare(t, sources, label) {
  // Only a long module is outlined.
  const padded = (source, id) => (id % 3 === 1 ? source : `${source}\n//${' '.repeat(3000)}`);
  const files = Object.fromEntries(sources.map((source, id) => [`${id}.mjs`, padded(source, id)]));
  const app = project(t, { ...files, 'library.mjs': LIBRARY, 'main.cjs': MAIN });
  const args = ['--no-warnings', 'main.cjs', ...Object.keys(files)];
  const parts = ({ stdout }) => stdout.split(/^--- .*\n/m).slice(1);
  const expected = parts(app.node(args));
  assert.equal(expected.length, sources.length);
  for (const run of ['cold', 'warm']) {
    const result = app.corelode(args);
    const actual = parts(result);
    for (const [id, source] of sources.entries()) {
      const detail = `${run}, ${label}\n${source}\n--- Node\n${expected[id]}--- Corelode\n${actual[id]}${result.stderr}`;
      assert.equal(actual[id], expected[id], detail);
    }
  }
}

// Only a module that is one of a few in its process is sure to be lowered, since some syntax hands the rest to Node.
test('random modules give the values, errors and positions that they give under Node', (t) => {
  for (const random of randomRuns(25)) {
    compare(
      t,
      Array.from({ length: 12 }, (_, id) => randomModule(random, id)),
      random.label,
    );
  }
});

test('a damaged module runs as under Node, or is refused as under Node', (t) => {
  for (const random of randomRuns(25)) compare(t, [mangled(random, randomModule(random, 0))], random.label);
});
