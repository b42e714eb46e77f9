import assert from 'node:assert/strict';
import { test } from 'node:test';
import { behavesAsNode, printed } from '../support/oracle.js';
import { preload, project } from '../support/project.js';

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test('modules of 10 MB run in a heap too small for their syntax trees', (t) => {
  const body = repeat(
    12_000,
    (id) => `function f${id}(a) { ${'a = (a * 31 + 7) % 9973; '.repeat(33)} return a; }`,
  ).join('\n');
  const app = project(t, {
    'main.cjs': `${body} Promise.all([import('./a.mjs'), import('node:os'), import('node:fs')]).then(([{ f0 }]) => console.log(f0(1)));`,
    'a.mjs': `${body} export { f0 };`,
  });
  const { stdout } = app.node(['main.cjs']);
  for (const run of ['cold', 'warm'])
    printed(app.node(['--max-old-space-size=150', '-r', preload, 'main.cjs']), stdout, run);
});

test('a module past the limit of the image runs from source, and the rest is saved', (t) => {
  const app = project(t, {
    'main.js': `console.log(require('./huge'));`,
    'huge.js': `module.exports = 1; //${'.'.repeat(2 ** 27)}`,
  });
  printed(app.corelode(['main.js']), '1\n');
  const { stdout, stderr } = app.corelode(['main.js'], { env: { NODE_DEBUG: 'corelode' } });
  assert.equal(stdout, '1\n');
  assert.match(stderr, /reused .*main\.js.*compiled .*huge\.js/s);
});

behavesAsNode('a namespace of 5,000 names has each of their values', {
  'main.js': `const all = require('./many.mjs'); all.set(); console.log(JSON.stringify(all));`,
  'many.mjs': `${repeat(5000, (id) => `export let a${id} = ${id};`).join('\n')} export function set() { a0 = a4999 = a2500 = -1; }`,
});

behavesAsNode('an expression too long for our own stack is left to Node', {
  'main.js': `import('./long.mjs').then(({ sum }) => console.log(sum));`,
  'long.mjs': `const one = 1; export const sum = ${repeat(8000, () => 'one').join(' + ')};`,
});

behavesAsNode('a chain of 600 imports loads', {
  ...Object.fromEntries(
    repeat(600, (n) => [`${n + 1}.mjs`, `import below from './${n}.mjs'; export default below + 1;`]),
  ),
  '0.mjs': 'export default 0;',
  'main.js': `import('./600.mjs').then((all) => console.log(all.default));`,
});
