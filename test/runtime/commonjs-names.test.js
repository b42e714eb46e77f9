import { behavesAsNode } from '../support/oracle.js';

// Node's two lexers disagree on each of these, so what is right depends on the Node that runs the test.
const SOURCES = {
  'a getter that follows an assignment': `exports.a = exports.b = void 0;
    Object.defineProperty(exports, 'a', { enumerable: true, get: function () { return String(1); } });`,
  'a required value': "const b = 1; module.exports = { b, /* why */ 'a': require('./other.cjs'), c: b };",
  'a getter in a literal': 'const a = 1; module.exports = {\n  // why\n  a, get b() { return 2; } };',
};

for (const [what, source] of Object.entries(SOURCES)) {
  behavesAsNode(
    `the names of a CommonJS module with ${what} are those that this Node finds`,
    {
      'main.mjs': "import * as all from './it.cjs'; console.log(Object.keys(all), all.a);",
      'it.cjs': source,
      'other.cjs': 'exports.other = 1;',
    },
    { args: ['main.mjs'] },
  );
}
