import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { graphRunsAsInNode, randomGraph } from '../support/graphs.js';
import { DEBUG } from '../support/image.js';
import { behavesAsNode } from '../support/oracle.js';
import { nodeMajor, project, root, sameAsNode } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

/** Each statement gives `load`, an import() that goes through Node's own loader. */
const WAYS = {
  'module.register': `process.getBuiltinModule('module').register('data:text/javascript,'); const load = (id) => import(id);`,
  'new Function': `const load = new Function('id', 'return import(id)');`,
  eval: `const load = (id) => eval('import(id)');`,
  ...(nodeMajor > 20 && {
    registerHooks: `process.getBuiltinModule('module').registerHooks({ resolve: (id, context, next) => next(id, context) }); const load = (id) => import(id);`,
  }),
};
const args = ['--no-deprecation', 'main.mjs'];

for (const [way, reach] of Object.entries(WAYS)) {
  behavesAsNode(
    `${way}: modules of every kind keep their one instance, and stay live`,
    {
      'main.mjs': `import * as a from './a.mjs'; import { count } from './a.mjs'; import b from './b.cjs'; import c from './c.json' with { type: 'json' };
        import { unused } from './inert.mjs';
        const failure = await import('./fails.mjs').catch((error) => error);
        ${reach}
        const later = await load('./later.mjs'); later.bump();
        console.log(later.a === a, later.b === b, later.c === c, count, later.count, later.unused === unused);
        console.log((await load('./fails.mjs').catch((error) => error)) === failure);`,
      'a.mjs': 'console.log("a"); export let count = 0; export const bump = () => count++;',
      'b.cjs': 'console.log("b"); exports.b = 1;',
      'c.json': '{}',
      'inert.mjs': 'export const unused = {};',
      'fails.mjs': 'console.log("fails"); throw new Error("failed");',
      'later.mjs': `export * as a from './a.mjs'; export * from './a.mjs'; export * from './inert.mjs'; export { default as b } from './b.cjs';
        export { default as c } from './c.json' with { type: 'json' };`,
    },
    { args },
  );

  behavesAsNode(
    `${way}: so do modules with a query or a fragment, and from data: URLs`,
    {
      'main.mjs': `import { count } from './a.mjs?static';
        const ids = ['./a.mjs?1', './a.mjs#2', './b.cjs?1', './waits.mjs?1', './fails.mjs?1', 'data:text/javascript,console.log("data")'];
        const before = [];
        for (const id of ids) before.push(await import(id).catch((error) => error));
        ${reach}
        for (const id of ids) console.log(id, before.includes(await load(id).catch((error) => error)));
        (await load('./a.mjs?static')).bump();
        console.log(count, (await load('./a.mjs')).count, new URL('file:///a').href);`,
      'a.mjs': 'console.log(import.meta.url); export let count = 0; export const bump = () => count++;',
      'b.cjs': 'console.log("b");',
      'waits.mjs': 'console.log(await "waits");',
      'fails.mjs': 'console.log("fails"); throw new Error("failed");',
    },
    { args },
  );

  behavesAsNode(
    `${way}: a module that is still awaiting is waited for`,
    {
      'main.mjs': `const slow = import('./slow.mjs'); await new Promise((resolve) => { globalThis.started = resolve; });
        ${reach}
        setTimeout(finish, 100); console.log((await load('./user.mjs')).value, (await slow).value);`,
      'slow.mjs': `console.log('starts'); export const value = await new Promise((resolve) => { globalThis.finish = () => resolve(1); started(); });`,
      'user.mjs': `import { value as slow } from './slow.mjs'; export const value = slow + 1;`,
    },
    { args },
  );

  behavesAsNode(
    `${way}: it may happen in the middle of a graph`,
    {
      'main.mjs': `import { pending } from './first.mjs'; import { value } from './second.mjs'; export const own = 1;
        pending.then((all) => console.log(all.value === value, all.own));`,
      'first.mjs': `${reach} console.log('first'); export const pending = load('./user.mjs');`,
      'second.mjs': `console.log('second'); export const value = {};`,
      'user.mjs': `export * from './second.mjs'; export * from './main.mjs';`,
    },
    { args },
  );
}

behavesAsNode(
  'failures and the values of CommonJS names are as they were before the hand-over',
  {
    'main.mjs': `const all = async () => {
        for (const id of ['./root.mjs', './member.mjs', './fails.cjs', './changes.cjs']) console.log(await import(id).then(({ a }) => a, String));
      };
      await all(); (await import('./changes.cjs')).default.a++; ${WAYS['module.register']} await all();`,
    'root.mjs': `import './member.mjs'; await 0; throw 'root fails';`,
    'member.mjs': `import './root.mjs'; export const a = 1;`,
    'fails.cjs': `console.log('runs once'); throw 'fails';`,
    'changes.cjs': 'exports.a = 1;',
  },
  { args, skip: nodeMajor >= 26 && 'Node 26 forgets the failure of a cycle' },
);

behavesAsNode(
  'an --import preload registers hooks for the entry',
  {
    'hooks.mjs': `export const load = async (url, context, next) => url.endsWith('.txt') ? { format: 'module', source: 'export default "text"', shortCircuit: true } : next(url, context);`,
    'preload.mjs': `import { register } from 'node:module'; import './shared.mjs'; register('./hooks.mjs', import.meta.url);`,
    'shared.mjs': 'console.log("once")',
    'main.mjs': `import './shared.mjs'; import text from './a.txt'; console.log(text);`,
    'a.txt': '',
  },
  { args: ['--import', './preload.mjs', ...args] },
);

behavesAsNode(
  'mock.module replaces an import',
  {
    'main.mjs': `import { mock } from 'node:test'; mock.module('./b.mjs', { namedExports: { b: 'mock' } }); console.log((await import('./a.mjs')).b);`,
    'a.mjs': `export * from './b.mjs';`,
    'b.mjs': 'export const b = "real";',
  },
  { args: ['--experimental-test-module-mocks', '--no-warnings', 'main.mjs'] },
);

test('a hand-over between two imports of a random graph changes nothing', async (t) => {
  for (const random of randomRuns(20)) {
    const tree = randomGraph(random, { linkErrors: false });
    const reach = `await new Function('return import("node:os")')();`;
    tree['main.cjs'] = tree['main.cjs'].replace("peek('main ' + name", `${reach} $&`);
    await graphRunsAsInNode(t, random.label, tree);
  }
});

test('an ordinary app keeps its ES modules in Corelode', (t) => {
  const app = project(t);
  const entry = join(root, 'workloads/esm/date-fns.mjs');
  sameAsNode(app, [entry]);
  const { stderr } = app.corelode([entry], { env: DEBUG });
  assert.match(stderr, /reused .*format\.js/);
  assert.doesNotMatch(stderr, /handing ES modules to Node/);
});
