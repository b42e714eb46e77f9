import assert from 'node:assert/strict';
import { test } from 'node:test';
import { behavesAsNode } from '../support/oracle.js';
import { nodeMajor, preload, project, sameAsNode } from '../support/project.js';

const IMPORTED = { 'lib/a.mjs': "console.log('evaluated'); export const a = 1;" };
const MAIN = "require('./lib/load.js')('./a.mjs').then(async (a) => console.log(a === (await import('./lib/a.mjs'))));";

for (const [how, maker] of Object.entries({
  'a constructor that the text does not name': "(async () => {}).constructor('x', 'return imp' + 'ort(x)')",
  'an alias of Function': "((Make) => new Make('x', 'return import(x)'))(Function)",
  'an indirect eval': "(0, globalThis.eval)('(x) => import(x)')",
})) {
  behavesAsNode(`import() works in code made by ${how}, from saved code too`, {
    ...IMPORTED,
    'lib/load.js': `module.exports = ${maker};`,
    'main.js': MAIN,
  });
}

behavesAsNode('it works after the program has made a context of its global object', {
  ...IMPORTED,
  'first.js': "require('vm').createContext(globalThis);",
  'lib/load.js': "module.exports = new Function('x', 'return (import(x))');",
  'main.js': "require('./first.js'); require('./lib/load.js')('./a.mjs').then(console.log);",
});

test("the usual way to keep an import() in CommonJS does not need Node's loader, and keeps its text", (t) => {
  const app = project(t, {
    ...IMPORTED,
    'lib/load.js': `const make = () => new Function("module", "return import(module);");
      const text = \`
        new Function('x', 'return import(x)')\`;
      module.exports = make();
      console.log(String(make), text, String(make()), make().name, make().length, make() instanceof Function);`,
    'main.js': MAIN,
  });
  sameAsNode(app, ['main.js']);
  const { stderr } = app.corelode(['main.js'], { env: { NODE_DEBUG: 'corelode' } });
  assert.match(stderr, /reused .*a\.mjs/);
});

test('the files of node --test keep their ES modules, whatever flags it passes on', { skip: nodeMajor < 22 }, (t) => {
  const app = project(t, { 'a.test.mjs': "console.log('ran');" });
  const { stdout, stderr } = app.corelode(['--test'], { env: { NODE_DEBUG: 'corelode' } });
  assert.match(stdout + stderr, /compiled .*a\.test\.mjs/);
});

test('a Node whose loader has changed under us gets the ES modules before any has run', {
  skip: nodeMajor < 22,
}, (t) => {
  const app = project(t, {
    ...IMPORTED,
    'changed.cjs': `const { binding } = process;
      process.binding = (name) => (name === 'natives' ? { ...binding(name), 'internal/modules/esm/utils': '' } : binding(name));
      delete require.cache[__filename];`,
  });
  const { stdout, stderr } = app.node(['-r', './changed.cjs', '-r', preload, 'lib/a.mjs'], {
    env: { NODE_DEBUG: 'corelode' },
  });
  assert.equal(stdout, 'evaluated\n');
  assert.match(stderr, /handing ES modules to Node: this Node lacks/);
});
