import { behavesAsNode } from '../support/oracle.js';

const args = ['main.mjs'];

behavesAsNode(
  'a function called as a member of a namespace finds every export on `this`, and cannot assign one',
  {
    'main.mjs': `import * as all from './a.mjs';
      console.log(all.sibling(), all.keys(), all.copy().count, all.bump(), all.copy().count, all.count);
      try { all.assign(); } catch (error) { console.log(error.name, all.count); }`,
    'a.mjs': `export * from './b.mjs';
      export let count = 1;
      export const bump = () => ++count;
      export function sibling() { return this.other; }
      export function keys() { return Object.keys(this); }
      export function copy() { return { ...this }; }
      export function assign() { this.count = 9; }`,
    'b.mjs': "export const other = 'other';",
  },
  { args },
);

behavesAsNode(
  'that `this` is the namespace itself, if any module has taken that',
  {
    'main.mjs': `import './caller.mjs'; import './taker.mjs'; import * as own from './own.mjs';
      console.log(own.isSelf());
      globalThis.early = await import('./early.mjs');
      await import('./late.mjs');`,
    'caller.mjs': "import * as all from './a.mjs'; export const self = all.self();",
    'taker.mjs': "import * as all from './a.mjs'; import { self } from './caller.mjs'; console.log(self === all);",
    'a.mjs': 'export function self() { return this; }',
    'own.mjs': "import * as own from './own.mjs'; export function isSelf() { return this === own; }",
    'early.mjs': "export * from './a.mjs';",
    'late.mjs': "import * as all from './early.mjs'; console.log(all.self() === early);",
  },
  { args },
);

behavesAsNode(
  'its stack frame names the namespace as a module',
  {
    'main.mjs': "import * as all from './a.mjs'; console.log(all.make().stack.split('\\n')[1]);",
    'a.mjs': 'export function make() { return new Error(); }',
  },
  { args },
);

behavesAsNode(
  'an imported CommonJS module has no parent, even if another requires it first',
  {
    'main.mjs': "import './a.cjs'; import './b.cjs';",
    'a.cjs': "console.log(Object.keys(require.cache).length); require('./b.cjs'); console.log(module.children.length);",
    'b.cjs': "exports.early = 1; console.log(module.parent, require('./a.cjs'), require('./b.cjs'));",
  },
  { args },
);

behavesAsNode(
  'a member stays live however often it has been read',
  {
    'main.mjs': `import * as all from './a.mjs';
      for (let n = 0; n < 20; n++) console.log(all.count, all.bump(), all.count, all.fixed, all.absent);`,
    'a.mjs': 'export let count = 0; export const fixed = 1, bump = () => count++;',
  },
  { args: ['main.mjs'] },
);
