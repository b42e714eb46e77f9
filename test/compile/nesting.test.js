// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are source code.
// oxc would overflow the native stack on each of these, which ends the process with a signal.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isTooDeep } from '../../build/compile/nesting.js';
import { behavesAsNode, printed } from '../support/oracle.js';
import { project, root } from '../support/project.js';

/** In a form, the parts between « and » are repeated. */
const repeated = (form, count) => form.replace(/«(.*?)»/gs, (_, part) => part.repeat(count));

const JAVASCRIPT = [
  'x = «(»1«)»',
  'x = «[")]", »1«]»',
  'x = «[/]/, /* ] */ »1«]»',
  'x = «{a:»1«}»',
  'x = «class{m(){»«}}»',
  'x = «`${»1«}`»',
  '«function f(){»«}»',
  'let «{a:»b«}» = 1',
  'x = «(»',
  'x = a«+a»',
  'x = a«\n|| {}»',
  'x = a«\n|| function () { a; }»',
  'x = a«\nin a»',
  'x = a«.a»',
  'x = a«()»',
  'x = a«``»',
  'x = «- »a',
  'x = «typeof\n»a',
  'x = «new »a',
  '«a=»a',
  'x = «a?a:»a',
  'x = «a=>\n»a',
  'x = «class extends »a«{}»',
  '«if (a) b, c; else »;',
  '«if (a) {}\nelse »;',
  '«for (;;)\n»;',
  '«do »;«while (a);»',
  '«a:»;',
];
const TYPESCRIPT = ['let x: «A<a, »a«>»', 'x = a« as a»', 'let x: a«[]»', 'namespace a«.a» { export let b }'];
const JSX = ["x = «<a>it's, here; »«</a>»", 'x = «<a b={»1«} />»'];

test('whatever passes the estimate, oxc survives, on the main thread and in a worker', (t) => {
  const forms = [
    JAVASCRIPT.map((form) => [form, 'js']),
    TYPESCRIPT.map((form) => [form, 'ts']),
    JSX.map((form) => [form, 'jsx']),
  ];
  const app = project(t, {
    'main.mjs': `import { createRequire } from 'node:module';
      import { isMainThread, Worker } from 'node:worker_threads';
      const require = createRequire(${JSON.stringify(`${root}/`)});
      const { isTooDeep } = require('./build/compile/nesting.js');
      for (const [form, dialect] of ${JSON.stringify(forms.flat())}) {
        const source = (count) => (${repeated})(form, count);
        let low = 256;
        for (let high = 2 ** 15; high > 1.1 * low; ) {
          const middle = Math.round(Math.sqrt(low * high));
          if (isTooDeep(source(middle), dialect)) high = middle;
          else low = middle;
        }
        if (low > 25_000 || isTooDeep(source(low), dialect)) throw new Error(form);
        const name = dialect === 'jsx' ? 'a.tsx' : 'a.ts';
        require('oxc-parser').parseSync(dialect === 'js' ? 'a.js' : name, source(low));
        require('oxc-transform').transformSync(name, source(low), { target: 'node20', sourcemap: true });
      }
      if (isMainThread) new Worker(new URL(import.meta.url));
      else console.log('survived');`,
  });
  printed(app.node(['--no-warnings', 'main.mjs']), 'survived\n');
});

test('long code that is flat is not too deep', () => {
  for (const [form, dialect] of [
    ['«a = b + c;»'],
    ['«a.b(c)\n»'],
    ['«if (a) b()\n»'],
    ['«f = () => a\n»'],
    ['«function f(){}»'],
    ['x = [«Symbol.for("(") + 1,»]'],
    ['switch (a) { «case 1:» }'],
    ['x = "«a+(»" /*« * [a\n»*/'],
    ['type A = «\n| "a"»', 'ts'],
    ['interface A {«\n"a": B<C<D>>»}', 'ts'],
    ['«for (;a<b;) c;»', 'ts'],
    ['x = <a>«\n<b c="d" /><p>it\'s http://a</p>»</a>', 'jsx'],
  ])
    assert.equal(isTooDeep(repeated(form, 30_000), dialect), false, form);
});

const CHAIN = repeated('[{}«||{}»].length', 100_000);
const BRACKETS = repeated('«[»«]».length', 20_000);
const ALL = {
  'chain.mjs': `export default ${CHAIN}`,
  'inner.mjs': `export default (() => { return ${CHAIN}; })()`,
  'brackets.mjs': `export default ${BRACKETS}`,
  'chain.cjs': `module.exports = ${CHAIN}; ${'import("node:os");'.repeat(9)}`,
  'brackets.cjs': `module.exports = ${BRACKETS}; ${'import("node:os");'.repeat(9)}`,
  'main.js': `import('./' + process.argv[2]).then((all) => console.log(all.default), (error) => console.log(error.name));`,
};

for (const name of Object.keys(ALL).slice(0, -1))
  behavesAsNode(`${name} runs or fails`, ALL, { args: ['main.js', name] });

test('TypeScript that is too deep runs as under Node or is refused with a code', (t) => {
  const main = `try { console.log(require(process.argv[2]).value); } catch (error) { console.log(error.code); }`;
  const app = project(t, { 'main.js': main });
  for (const [index, value] of [CHAIN, BRACKETS, repeated('1«*1»', 10_000)].entries()) {
    app.write({ [`${index}.ts`]: `export const value: number = ${value};` });
    const args = ['--no-warnings', 'main.js', `./${index}.ts`];
    const { stdout } = app.node(args);
    printed(app.corelode(args), stdout === '1\n' ? stdout : 'ERR_CORELODE_TOO_DEEP\n');
  }
});

test('graph, why and pack follow the requests of a module that is too deep', (t) => {
  const app = project(t, {
    'main.mjs': `import a from './a.cjs'; console.log(a, ${CHAIN});`,
    'a.cjs': `module.exports = require('./b.cjs') + ${CHAIN};`,
    'b.cjs': 'module.exports = 1;',
    'deep.ts': `export default ${BRACKETS};`,
  });
  assert.match(app.corelode(['graph', 'main.mjs', '--json']).stdout, /b\.cjs/);
  assert.match(app.corelode(['graph', 'deep.ts']).stdout, /nested too deeply/);
  for (const name of ['./main.mjs', './a.cjs', './deep.ts']) assert.equal(app.corelode(['why', name]).status, 0);
  const packed = app.corelode(['pack', 'main.mjs', '-o', 'out/app.cjs']);
  assert.equal(packed.status, 0, packed.stderr);
  printed(app.node(['out/app.cjs']), '2 1\n');
});
