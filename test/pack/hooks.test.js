import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import Module from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { caseProject, cases } from '../support/cases.js';
import { packed, packsLikeNode, removeSources } from '../support/packs.js';
import { link, preload, project, root } from '../support/project.js';

const PACKAGES = {
  'node_modules/modern/package.json': {
    name: 'modern',
    version: '2.0.0',
    type: 'module',
    exports: './a.js',
    imports: { '#b': './b.js' },
  },
  'node_modules/modern/a.js': `import { b } from '#b'; import { old } from 'legacy'; export let value = b + old;`,
  'node_modules/modern/b.js': `export const b = 'b'`,
  'node_modules/legacy/package.json': { name: 'legacy', main: 'lib/main.js' },
  'node_modules/legacy/lib/main.js': `module.exports = require('./names')`,
  'node_modules/legacy/lib/names.js': `exports.old = 'old'`,
};
const NO_WARNINGS = 'process.noDeprecation = true;';

test('import-in-the-middle sees a packed package by its name and version', (t) => {
  const app = project(t, {
    ...PACKAGES,
    'node_modules/import-in-the-middle': link(join(root, 'test/packages/hooks/node_modules/import-in-the-middle')),
    'main.mjs': `
      import { readFileSync } from 'node:fs';
      import { createRequire, register } from 'node:module';
      import { Hook } from 'import-in-the-middle';
      ${NO_WARNINGS}
      register('import-in-the-middle/hook.mjs', import.meta.url);
      new Hook(['modern'], (exported, name, folder) => {
        exported.value = [exported.value, name, JSON.parse(readFileSync(folder + '/package.json')).version];
      });
      console.log((await import('modern')).value, createRequire(import.meta.url)('./late.mjs').late);`,
    'late.mjs': `export { late } from './later.mjs'`,
    'later.mjs': `export const late = 1`,
  });
  packsLikeNode(app, 'main.mjs');
});

test("once Node's loader owns ES modules, import and require still reach packed ones", (t) => {
  const app = project(t, {
    ...PACKAGES,
    'main.js': `
      new Function('return import("./first.mjs")')().then(({ data }) => console.log(data, require('modern').value));`,
    'first.mjs': `export { default as data } from './data.json' with { type: 'json' }`,
    'data.json': '[1]',
  });
  packsLikeNode(app, 'main.js');
});

test('synchronous hooks see packed modules', { skip: !Module.registerHooks }, (t) => {
  const app = project(t, {
    ...PACKAGES,
    'main.js': `
      require('module').registerHooks({ load: (url, context, next) => (console.log(url.split('/').pop()), next(url, context)) });
      console.log(require('legacy').old);
      import('modern').then(({ value }) => console.log(value));`,
  });
  packsLikeNode(app, 'main.js');
});

test('a pack runs under a debugger, under a hook on fs, and under an installed Corelode', (t) => {
  const app = project(t, {
    ...PACKAGES,
    'main.js': `
      const fs = require('fs'), { realpathSync } = fs;
      if (process.argv[2]) fs.realpathSync = (...args) => realpathSync(...args);
      console.log(require('legacy').old, require('modern').value);`,
  });
  const pack = packed(app, 'main.js');
  removeSources(app);
  for (const [args, nodeArgs] of [[['patch']], [[], ['--inspect=127.0.0.1:0']], [[], ['-r', preload]]]) {
    const { stdout, stderr } = pack.run(args, { nodeArgs });
    assert.equal(stdout, 'old bold\n', `${args} ${nodeArgs}\n${stderr}`);
  }
});

test('a pack runs after preloads that hook into Node, and an agent among them sees packed CommonJS', (t) => {
  const app = project(t, {
    ...PACKAGES,
    'main.js': `console.log(require('legacy').old, require('modern').value); import('./late.mjs')`,
    'late.mjs': `console.log(await new Function('return import("./later.mjs")')().then(({ late }) => late))`,
    'later.mjs': 'export const late = 1',
  });
  const pack = packed(app, 'main.js');
  removeSources(app);
  const hook = JSON.stringify(join(root, 'test/packages/hooks/node_modules/require-in-the-middle'));
  writeFileSync(join(pack.cwd, 'agent.cjs'), `new (require(${hook}).Hook)(['legacy'], () => ({ old: 'traced' }))`);
  writeFileSync(join(pack.cwd, 'hooks.mjs'), `(await import('node:module')).register('data:text/javascript,')`);
  const { stdout, stderr } = pack.run([], { nodeArgs: ['-r', './agent.cjs', '--import', './hooks.mjs'] });
  assert.match(stdout, /^traced b(old|traced)\n1\n$/, stderr);
});

test("the app's source maps are packed", (t) => {
  const maps = cases.find(({ nodeArgs }) => nodeArgs.includes('--enable-source-maps'));
  const app = caseProject(t, maps);
  const pack = packed(app, maps.entry);
  removeSources(app);
  assert.equal(pack.run([], { nodeArgs: maps.nodeArgs }).stdout, maps.expected);
});

for (const [entry, source] of [
  ['handler.js', `exports.handler = async () => [require('modern').value, require.main === module]`],
  ['handler.mjs', `import { value } from 'modern'; export const handler = async () => [value, false]`],
  ['handler.ts', `import { value } from 'modern'; export const handler = async (): Promise<unknown> => [value, false]`],
]) {
  test(`a host such as AWS Lambda can require or import a pack of ${entry}`, (t) => {
    const app = project(t, { ...PACKAGES, [entry]: source });
    const { file, cwd } = packed(app, entry);
    removeSources(app);
    const call = 'handler().then(console.log)';
    writeFileSync(join(cwd, 'host.cjs'), `require(${JSON.stringify(file)}).${call}`);
    writeFileSync(join(cwd, 'host.mjs'), `(await import(${JSON.stringify(file)})).${call}`);
    for (const host of ['host.cjs', 'host.mjs']) {
      const { stdout, stderr } = app.node([host], { cwd });
      assert.deepEqual([stdout, stderr], ["[ 'bold', false ]\n", ''], host);
    }
  });
}
