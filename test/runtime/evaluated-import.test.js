import { behavesAsNode } from '../support/oracle.js';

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
  'lib/load.js': "module.exports = new Function('x', 'return import(x)');",
  'main.js': "require('./first.js'); require('./lib/load.js')('./a.mjs').then(console.log);",
});
