import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, renameSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { age, behavesAsNode, printed } from '../support/oracle.js';
import { link, project, sameAsNode } from '../support/project.js';

const says = (word) => `module.exports = '${word}';`;
const requiring = (id) => `try { console.log(require('${id}')); } catch (error) { console.log(error.code); }`;
const importing = (id) =>
  `import('${id}').then((all) => console.log({ ...all }), (error) => console.log(error.code ?? error.name));`;

/** Rewrites a file in place, and puts its modification time back to the nanosecond. */
const quietly = (name, text) => (app) => {
  execFileSync('touch', ['-r', app.path(name), app.path('../time')]);
  app.write({ [name]: text });
  execFileSync('touch', ['-r', app.path('../time'), app.path(name)]);
};

// Each is main.js, the other files, and a change: more files, or a function.
const CHANGES = {
  'an edit of the same length, with its time restored': [
    requiring('./a'),
    { 'a.js': says('old') },
    quietly('a.js', says('new')),
  ],
  'such an edit to JSON': [requiring('./a'), { 'a.json': '1' }, quietly('a.json', '2')],
  'such an edit to the entry': ['console.log(1)', {}, quietly('main.js', 'console.log(2)')],
  'such an edit to an ES module': [
    importing('./a.mjs'),
    { 'a.mjs': 'export const a = 1' },
    quietly('a.mjs', 'export const b = 1'),
  ],
  'such an edit to a manifest': [
    requiring('p'),
    {
      'node_modules/p/package.json': '{"main":"a"}',
      'node_modules/p/a.js': says('a'),
      'node_modules/p/b.js': says('b'),
    },
    quietly('node_modules/p/package.json', '{"main":"b"}'),
  ],
  'an old file renamed over another': [
    requiring('./a'),
    { 'a.js': says('old'), 'b.js': says('new') },
    (app) => renameSync(app.path('b.js'), app.path('a.js')),
  ],
  'an old folder renamed over another': [
    requiring('p'),
    { 'node_modules/p/index.js': says('old'), 'next/p/index.js': says('new') },
    (app) => {
      renameSync(app.path('node_modules'), app.path('previous'));
      renameSync(app.path('next'), app.path('node_modules'));
    },
  ],
  'a deleted file': [requiring('./a'), { 'a.js': says('a') }, { 'a.js': null }],
  'a file that was missing': [requiring('./a'), {}, { 'a.js': says('a') }],
  'a package that was missing': [requiring('@scope/p'), {}, { 'node_modules/@scope/p/index.js': says('p') }],
  'a file with an earlier extension': [requiring('./a'), { 'a.json': '1' }, { 'a.js': says('js') }],
  'a file with no extension': [requiring('./a'), { 'a.js': says('js') }, { a: says('bare') }],
  'a file that becomes a folder': [
    requiring('./a.js'),
    { 'a.js': says('file') },
    { 'a.js': null, 'a.js/index.js': says('folder') },
  ],
  'a file beside a package': [
    requiring('p'),
    { 'node_modules/p/index.js': says('folder') },
    { 'node_modules/p.js': says('file') },
  ],
  'a nearer node_modules': [
    requiring('./src/a'),
    { 'src/a.js': `module.exports = require('p')`, 'node_modules/p/index.js': says('far') },
    { 'src/node_modules/p/index.js': says('near') },
  ],
  'a new manifest in a folder': [
    requiring('./a'),
    { 'a/index.js': says('index'), 'a/b.js': says('b') },
    { 'a/package.json': { main: 'b' } },
  ],
  'a new manifest that changes the type': [
    requiring('./lib/deep/a'),
    { 'lib/deep/a.js': 'console.log(typeof module)' },
    { 'lib/package.json': { type: 'module' } },
  ],
  'a manifest that an earlier answer had already read': [
    `require.resolve('p/a'); ${requiring('p/b')}`,
    {
      'node_modules/p/package.json': { exports: { './*': './*.js' } },
      'node_modules/p/a.js': says('a'),
      'node_modules/p/b.js': says('b'),
    },
    { 'node_modules/p/package.json': { exports: { './*': './a.js' } } },
  ],
  'a package that starts to name itself': [
    requiring('p'),
    {
      'package.json': { name: 'app', exports: './own.js' },
      'own.js': says('own'),
      'node_modules/p/index.js': says('other'),
    },
    { 'package.json': { name: 'p', exports: './own.js' } },
  ],
  'a retargeted link to a file': [
    requiring('./a'),
    { 'a.js': link('b.js'), 'b.js': says('b'), 'c.js': says('c') },
    { 'a.js': link('c.js') },
  ],
  'a retargeted link in the middle of a chain': [
    requiring('p'),
    {
      'node_modules/p': link('../current'),
      current: link('one'),
      'one/index.js': says('one'),
      'two/index.js': says('two'),
    },
    { current: link('two') },
  ],
  'a dangling link that gains a target': [
    requiring('./a'),
    { 'a.js': link('far/b.js'), 'a.json': '1', 'far/c.js': '' },
    { 'far/b.js': says('b') },
  ],
  'a folder moved away and linked back': [
    requiring('./lib/deep/a'),
    { 'lib/deep/a.js': 'module.exports = __filename' },
    (app) => {
      renameSync(app.path('lib'), app.path('moved'));
      app.write({ lib: link('moved') });
    },
  ],
  'a new name behind export *': [
    importing('./a.mjs'),
    { 'a.mjs': `export * from './b.mjs'`, 'b.mjs': `export * from './c.mjs'`, 'c.mjs': 'export const c = 1' },
    { 'c.mjs': 'export const c = 1, d = 2' },
  ],
  'an export that goes away': [
    importing('./a.mjs'),
    { 'a.mjs': `import { b } from './b.mjs'; export const a = 1;`, 'b.mjs': 'export const b = 1' },
    { 'b.mjs': 'export const c = 1' },
  ],
  'a constant export that becomes live': [
    importing('./a.mjs'),
    {
      'a.mjs': `import { b, set } from './b.mjs'; set(); export const a = b;`,
      'b.mjs': 'export const b = 1, set = () => {}',
    },
    { 'b.mjs': 'export let b = 1, set = () => b++' },
  ],
  'an unused module that gains an effect': [
    importing('./a.mjs'),
    { 'a.mjs': `import { b } from './b.mjs';`, 'b.mjs': 'export const b = 1' },
    { 'b.mjs': 'export const b = console.log("effect")' },
  ],
  'an import that closes a cycle': [
    importing('./a.mjs'),
    {
      'a.mjs': `import { b } from './b.mjs'; export const a = b; export function f() { return b; }`,
      'b.mjs': 'export const b = 1',
    },
    { 'b.mjs': `import { f } from './a.mjs'; export let b = 2; b += f();` },
  ],
  'a new name behind a CommonJS re-export': [
    importing('./a.js'),
    { 'a.js': `module.exports = require('./b')`, 'b.js': 'exports.b = 1' },
    { 'b.js': 'exports.c = 1' },
  ],
};

const TIMINGS = {
  'young files': {},
  'old files, changed just now': { old: true },
  'old files, changed some time ago': { old: true, waitAfter: true },
};

for (const [timing, { old, waitAfter }] of Object.entries(TIMINGS)) {
  test(`a change is seen among ${timing}`, async (t) => {
    const steps = Object.entries(CHANGES).map(([name, [main, files, change]]) => {
      const create = () => project(t, { 'main.js': main, ...files });
      const early = old && create();
      return () => {
        const app = early || create();
        const before = app.corelode(['main.js']).stdout;
        if (typeof change === 'function') change(app);
        else app.write(change);
        return () => t.test(name, () => assert.notEqual(sameAsNode(app, ['main.js']).stdout, before));
      };
    });
    if (old) await age();
    const checks = waitAfter ? steps.map((step) => step()) : [];
    if (waitAfter) await age();
    for (const [index, step] of steps.entries()) await (checks[index] ?? step())();
  });
}

test('a file changed during a warm run is seen when it is asked for', async (t) => {
  const app = project(t, {
    'main.js': `const fs = require('fs'); require('./lib/first');
      if (process.argv[2]) {
        fs.writeFileSync('lib/edited.js', "${says('new')}");
        fs.writeFileSync('lib/shadowed.js', "${says('new')}");
        fs.writeFileSync('lib/edited.mjs', "export default 'new'");
        fs.writeFileSync('node_modules/p/package.json', '{"main":"new"}');
      }
      console.log(require('./lib/edited'), require('./lib/shadowed'), require('./lib/edited.mjs').default, require('p'));`,
    'lib/first.js': '',
    'lib/edited.js': says('old'),
    'lib/edited.mjs': "export default 'old'",
    'lib/shadowed.json': '"old"',
    'node_modules/p/package.json': '{"main":"old"}',
    'node_modules/p/old.js': says('old'),
    'node_modules/p/new.js': says('new'),
  });
  await age();
  printed(app.corelode(['main.js']), 'old old old old\n');
  printed(app.corelode(['main.js', 'write']), 'new new new new\n');
  printed(app.corelode(['main.js']), 'new new new new\n');
});

test('a file that changes after it was loaded is not saved under its new stamp', async (t) => {
  const app = project(t, {
    'main.js': `console.log(require('./a'));
      if (process.argv[2]) { require('fs').writeFileSync('a.js', "${says('new')}"); setTimeout(() => {}, 3200); }`,
    'a.js': says('old'),
  });
  printed(app.corelode(['main.js', 'write']), 'old\n');
  printed(app.corelode(['main.js']), 'new\n');
});

behavesAsNode(
  'a module that is rewritten and reloaded in a loop is fresh each time',
  `for (let n = 0; n < 5; n++) {
     require('fs').writeFileSync('hot.js', 'module.exports = ' + n);
     console.log(require('./hot'));
     delete require.cache[require.resolve('./hot')];
   }`,
);

test('node_modules swapped under a running app gives later requires the new packages', async (t) => {
  const release = (folder, word) => ({
    [`${folder}/early/index.js`]: says(word),
    [`${folder}/late/package.json`]: { main: `${word}.js` },
    [`${folder}/late/${word}.js`]: says(word),
  });
  const app = project(t, {
    ...release('node_modules', 'old'),
    ...release('next', 'new'),
    'main.js': `const fs = require('fs'); const early = require('early');
      if (process.argv[2]) { fs.renameSync('node_modules', 'previous'); fs.renameSync('next', 'node_modules'); }
      setImmediate(() => console.log(early, require('late')));`,
  });
  await age();
  printed(app.corelode(['main.js']), 'old old\n');
  printed(app.corelode(['main.js', 'swap']), 'old new\n');
  printed(app.corelode(['main.js']), 'new new\n');
});

test('flags, the environment and the working folder change answers on one store', (t) => {
  const app = project(t, {
    'main.js': `${requiring('p')} ${requiring('listed')} ${requiring('./link')} console.log(require.resolve('./x', { paths: ['.'] }));`,
    'node_modules/p/package.json': {
      exports: { custom: './custom.js', 'node-addons': './addons.js', default: './plain.js' },
    },
    ...Object.fromEntries(['custom', 'addons', 'plain'].map((name) => [`node_modules/p/${name}.js`, says(name)])),
    'one/listed.js': says('one'),
    'two/listed.js': says('two'),
    'x.js': '',
    'one/x.js': 'module.exports = __filename',
    'link.js': link('one/x.js'),
  });
  for (const flags of [[], ['-C', 'custom'], ['--no-addons'], ['--preserve-symlinks'], ['--no-opt'], []]) {
    sameAsNode(app, [...flags, 'main.js']);
  }
  for (const NODE_PATH of ['one', 'two']) sameAsNode(app, ['main.js'], { env: { NODE_PATH } });
  sameAsNode(app, [app.path('main.js')], { cwd: app.path('one') });
});

test('two files with the same text keep their own names in stack traces', (t) => {
  const where = `module.exports = () => new Error().stack.split('\\n')[1];`;
  const app = project(t, {
    'main.js': `console.log(require('./a/x')(), require('./b/x')())`,
    'a/x.js': where,
    'b/x.js': where,
  });
  sameAsNode(app, ['main.js']);
  cpSync(app.dir, `${app.dir}-copy`, { recursive: true });
  rmSync(app.path('a'), { recursive: true });
  sameAsNode(app, ['main.js'], { cwd: `${app.dir}-copy` });
});

for (const [name, forget] of Object.entries({
  kept: '',
  replaced: 'Module._pathCache = {};',
  emptied: 'for (const key of Object.keys(Module._pathCache)) delete Module._pathCache[key];',
})) {
  behavesAsNode(`a loaded file that is then shadowed is found as in Node, with the path cache ${name}`, {
    'main.js': `const fs = require('fs'), Module = require('module');
      fs.rmSync('a.js', { force: true }); require('./a.json'); console.log(require('./a'));
      fs.writeFileSync('a.js', "${says('js')}"); ${forget}
      console.log(require.resolve('./a'), require('./a'));`,
    'a.json': '"json"',
  });
}
