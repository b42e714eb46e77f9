// Corelode runs a module that it has proved inert only when it is used. Nothing that a program does may reveal that.
import { test } from 'node:test';
import { listing } from '../support/graphs.js';
import { printed } from '../support/oracle.js';
import { project } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

// Some are inert and some only seem so. In each, $ stands for another, and `a` and `b` are imports.
const LEAVES = [
  '1',
  '"s"',
  'null',
  '/r/g',
  '1n',
  'undefined',
  '() => a',
  'function () { return b; }',
  'a',
  'b',
  'a',
  'live',
  'early',
  'hoisted',
  '1 + 2 * 3',
];
const RISKY = [
  'tick',
  'typeof tick',
  'Math.PI',
  'Object',
  'watched.a',
  '-watched',
  'watched + 1',
  '1n + 1',
  '+1n',
  'late',
  'typeof late',
  'absent',
  'void absent',
  '[...watched]',
  '{ ...watched }',
  '{ [watched]: 1 }',
  `\`\${watched}\``,
  'class extends watched {}',
  'class { static a = tick }',
  'class { static { tick; } }',
  'class { [watched]() {} }',
  'watched in {}',
  '1 instanceof watched',
  'watched == 1',
  'new Map()',
  'Symbol()',
  'Object.freeze({})',
  'all.live',
  'import.meta.x',
  'this',
];
const FORMS = [
  '[$, $]',
  '{ x: $, get y() { return a; } }',
  '{ __proto__: $ }',
  '!$',
  'typeof $',
  '($)',
  'class { x = $; static y = 1; }',
  '$ || $',
  '$ ? $ : $',
];

const SHARED = `export let live = 0; export const change = () => { live++; };
const log = new Proxy({}, { get: (_, trap) => (...args) => (console.log('trap', trap), Reflect[trap](...args)) });
export const watched = new Proxy(function () {}, log);
Object.defineProperty(globalThis, 'tick', { get() { console.log('tick'); return live; }, configurable: true });`;

function randomApp({ pick, chance, below, shuffled }) {
  const expression = (depth) =>
    depth > 1 || chance(0.5)
      ? pick(chance(0.12) ? RISKY : LEAVES)
      : pick(FORMS).replaceAll('$', () => `(${expression(depth + 1)})`);
  const count = 8;
  const modules = Array.from({ length: count }, (_, id) => {
    const earlier = () =>
      id === 0 ? 'data:text/javascript,export default 0' : `./${chance(0.05) ? below(count) : below(id)}.mjs`;
    return `import a from '${earlier()}'; import b from '${earlier()}'; import { live, watched } from './shared.mjs'; import * as all from './shared.mjs';
      const early = ${pick(['1', '{}'])}; export ${pick(['const', 'let', 'var'])} value = ${expression(0)}; export default (${expression(0)});
      let late = 1; function hoisted() {}`;
  });
  const ids = [...modules.keys()];
  const users = ids.map((id) => [
    `use${id}.mjs`,
    `import { value } from './${id}.mjs'; import main from './${id}.mjs'; export const all = [value, main];`,
  ]);
  return {
    ...Object.fromEntries([...modules.map((source, id) => [`${id}.mjs`, source]), ...users]),
    ...Object.fromEntries(ids.map((id) => [`load${id}.mjs`, `import './${id}.mjs';`])),
    'shared.mjs': SHARED,
    'main.mjs': `import { inspect } from 'node:util'; import { change } from './shared.mjs';
      const failed = (error) => console.log(error.name);
      for (const id of [${shuffled(ids)}]) { console.log('load', id); await import('./load' + id + '.mjs').catch(failed); change(); }
      globalThis.Math = {}; globalThis.absent = 1; globalThis.Map = class Later {};
      for (const id of [${shuffled(ids)}]) await import('./use' + id + '.mjs').then(({ all }) => console.log(id, inspect(all, { showProxy: true })), failed);`,
  };
}

test('modules that are inert, or nearly so, show the effects and values that they show under Node', (t) => {
  for (const random of randomRuns(25)) {
    const tree = randomApp(random);
    const app = project(t, tree);
    const { stdout } = app.node(['main.mjs']);
    for (const run of ['cold', 'warm'])
      printed(app.corelode(['main.mjs']), stdout, `${listing(tree)}\n${run}, ${random.label}`);
  }
});
