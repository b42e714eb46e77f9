import { behavesAsNode } from '../support/oracle.js';

const PLACE = "globalThis.place = () => console.log(new Error().stack.split('\\n')[2].match(/:(\\d+:\\d+)/)[1]);";

behavesAsNode(
  'spaces later on the line make up for an assignment to an export with a short name',
  {
    'main.mjs': `${PLACE} const { run, n } = await import('./a.mjs'); console.log(run(), n);`,
    'a.mjs': `export let n = 0;
      export function run() {n++; const a = n - -1, b = 1 .toFixed(); place();
n+=1; const c = a + +b; place(); return [\`\${n++} x  y\`, n++, ' a  b ', / a /.source, c]; }`,
  },
  { args: ['main.mjs'] },
);

behavesAsNode(
  'a cycle written on one line keeps its columns',
  {
    'main.mjs': `${PLACE} await import('./a.mjs');`,
    'a.mjs':
      "import { seen } from './b.mjs'; export const one = 1; const two = one + 1; const x = 2 * two; seen(); export const y = 1; export const z = place();",
    'b.mjs': "import { one } from './a.mjs'; export function seen() { console.log(one); }",
  },
  { args: ['main.mjs'] },
);
