import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { truncateSync } from 'node:fs';
import { relative } from 'node:path';
import { test } from 'node:test';
import { Tracer } from '../../build/inspect/trace.js';
import { Layout } from '../../build/pack/layout.js';
import { Selection } from '../../build/pack/selection.js';
import { link, project } from '../support/project.js';

/** The places in the pack of the files chosen for `entry`, and what was left out. */
function select(t, tree, { entry = 'main.js', include = [], exclude = [], before } = {}) {
  const app = project(t, tree);
  before?.(app);
  const selection = new Selection(new Tracer({ keepSource: true }), app.path(entry), include, exclude);
  selection.addRoot(app.path(entry), ['the entry']);
  selection.addIncludes();
  const { files, spans, leftOut } = selection.shipment;
  const layout = new Layout(spans);
  const places = [...files].filter(([, { kind }]) => kind !== 'directory').map(([path]) => layout.placeOf(path));
  return { files: places.sort(), leftOut: [...leftOut.keys()].map((path) => relative(app.dir, path)).sort() };
}

const FILES = { 'a/1.txt': '', 'a/2.json': '1', 'a/deep/3.txt': '', 'b/4.txt': '', 'b/5.js': '' };
const A = ['a/1.txt', 'a/2.json', 'a/deep/3.txt'];

for (const [source, expected] of [
  [`fs.readFileSync(path.join(__dirname, 'a', '1.txt'))`, ['a/1.txt']],
  [`const dir = __dirname + '/a'; read(dir + '/1.txt')`, ['a/1.txt']],
  [`serve((0, path_1.resolve)(__dirname, 'a'))`, A],
  [`read(\`\${__dirname}/a/\${name}.txt\`)`, ['a/1.txt', 'a/deep/3.txt']],
  [`read(join(__dirname, dark ? 'a/1.txt' : 'b/4.txt'))`, ['a/1.txt', 'b/4.txt']],
  [`read(new URL('./b/4.txt', import.meta.url))`, ['b/4.txt']],
  [`const here = dirname(fileURLToPath(import.meta.url)); read(join(here, 'b/4.txt'))`, ['b/4.txt']],
  [`read(import.meta.resolve('./b/4.txt'))`, ['b/4.txt']],
  [`export const dir = join(import.meta.dirname, 'a')`, A],
  [`exec(\`cat \${__dirname}/b/4.txt -n\`)`, ['b/4.txt']],
  [`const here = new URL('.', import.meta.url); read(new URL('b/4.txt', here))`, ['b/4.txt']],
  [`const __dirname = fileURLToPath(new URL('.', import.meta.url)); read(__dirname + 'b/4.txt')`, ['b/4.txt']],
  [`read(join(dirname(require.main.filename), 'b/4.txt'))`, ['b/4.txt']],
  [`connect({ entities: [__dirname + '/**/*{.ts,.js}'] })`, ['b/5.js']],
  [`translate(join(__dirname, 'a/{{lng}}.json'))`, ['a/2.json']],
  [`if (dir === __dirname || import.meta.main) run()`, []],
  [`const { dirname } = import.meta`, Object.keys(FILES)],
  [`read(new URL('b/%34.txt?v=1', import.meta.url))`, ['b/4.txt']],
  [`express.static(__dirname)`, Object.keys(FILES)],
  [`require('./b/' + name)`, ['b/4.txt', 'b/5.js']],
  [`import(\`./b/\${name}.js\`)`, ['b/5.js']],
  [`load('./b/5')`, ['b/5.js']],
  [`fork(join(__dirname, 'b/5'))`, ['b/5.js']],
  [`read('./a/1.txt'); read(join(process.cwd(), 'a')); console.log(relative(__dirname, x))`, []],
  [`list(join(__dirname, '..')); list(join(__dirname, '../..', name))`, []],
]) {
  test(`${source} takes ${expected.join(', ') || 'nothing more'}`, (t) => {
    const { files } = select(t, { ...FILES, 'main.js': source, '../beside.txt': '' });
    assert.deepEqual(files, [...expected, 'main.js']);
  });
}

const installed = (name, manifest = {}, code = '') => ({
  [`node_modules/${name}/package.json`]: { name, ...manifest },
  [`node_modules/${name}/index.js`]: code,
});
const packagesIn = (files) => [...new Set(files.flatMap((file) => /^node_modules\/([^/]+)/.exec(file)?.[1] ?? []))];

test('a package comes whole with its installed dependencies, less what no program reads', (t) => {
  const peers = { peerDependenciesMeta: { driver: { optional: true }, compiler: { optional: true } } };
  const { files } = select(t, {
    'main.js': `require('a')`,
    ...installed('a', { dependencies: { b: '1' }, optionalDependencies: { absent: '1' }, ...peers }, `load('driver')`),
    ...Object.fromEntries(
      ['data.bin', 'LICENSE', 'README.md', 'index.d.ts', 'index.js.map', 'src/a.ts', 'templates/a.d.ts'].map((name) => [
        `node_modules/a/${name}`,
        '',
      ]),
    ),
    ...installed('b', {}, `read('lib.d.ts')`),
    'node_modules/b/lib.d.ts': '',
    ...installed('driver'),
    ...installed('compiler'),
    ...installed('unused'),
  });
  assert.deepEqual(packagesIn(files), ['a', 'b', 'driver']);
  assert.deepEqual(
    files.filter((file) => !/index\.js$|package\.json$|main/.test(file)),
    ['node_modules/a/LICENSE', 'node_modules/a/data.bin', 'node_modules/a/templates/a.d.ts', 'node_modules/b/lib.d.ts'],
  );
});

test('a dependency is taken if a string names it, or if the app may require anything', (t) => {
  const tree = {
    'package.json': { dependencies: { pretty: '1', 'x-plugin-tidy': '1', other: '1' }, devDependencies: { tool: '1' } },
    ...Object.assign({}, ...['pretty', 'x-plugin-tidy', 'other', 'tool'].map((name) => installed(name))),
  };
  const chosen = (more) => packagesIn(select(t, { ...tree, ...more }).files);
  assert.deepEqual(chosen({ 'main.js': `use({ target: 'pretty', plugins: ['tidy'] })` }), ['pretty', 'x-plugin-tidy']);
  assert.deepEqual(chosen({ 'main.js': `read(__dirname + '/a.yml')`, 'a.yml': 'use: other' }), ['other']);
  assert.deepEqual(chosen({ 'main.js': 'require(process.argv[2])' }), ['other', 'pretty', 'x-plugin-tidy']);
  assert.deepEqual(chosen({ 'main.js': 'serve(__dirname)', 'a.test.js': `require('tool'); require('other')` }), [
    'other',
  ]);
});

const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });
const SECRETS = {
  '.env': 'A=1',
  '.env.production': 'A=1',
  '.npmrc': '',
  'account.json': { key: pem },
  'tls/server.der': privateKey.export({ type: 'pkcs8', format: 'der' }),
  'tls/server.pem': pem,
};
const WITH_SECRETS = {
  ...SECRETS,
  '.git/config': '',
  '.env.example': '',
  'notes.txt': link('.env'),
  'tls/public.pem': publicKey.export({ type: 'spki', format: 'pem' }),
  'main.js': `serve(__dirname); read(__dirname + '/.env'); read(__dirname + '/.git/config'); require('./account.json')`,
};

test('secrets stay out however they are reached, even in an included folder', (t) => {
  for (const include of [[], ['.'], ['**/*'], ['tls']]) {
    const before = (app) => process.chdir(app.dir);
    const { files, leftOut } = select(t, WITH_SECRETS, { include, before });
    assert.deepEqual(files, ['.env.example', 'main.js', 'tls/public.pem']);
    assert.deepEqual(leftOut, [...Object.keys(SECRETS), '.git', '.git/config', 'notes.txt'].sort());
  }
});

test('a secret that is named comes in', (t) => {
  const before = (app) => process.chdir(app.dir);
  const { files } = select(t, { ...WITH_SECRETS, 'main.js': '' }, { include: ['.env', 'tls/*.pem'], before });
  assert.deepEqual(files, ['.env', 'main.js', 'tls/public.pem', 'tls/server.pem']);
});

test('a symlink in a folder brings nothing from outside the app or from above itself', (t) => {
  const { files, leftOut } = select(t, {
    'main.js': `serve(__dirname + '/public'); require('a')`,
    'public/outside': link('../../private'),
    'public/file': link('../../private/diary.txt'),
    'public/up': link('..'),
    'public/broken': link('nowhere'),
    'public/shared': link('../shared'),
    'shared/logo.svg': '',
    'unrelated.txt': '',
    '../private/diary.txt': '',
    'node_modules/a/index.js': '',
    'node_modules/a/escape': link('../../unrelated.txt'),
  });
  assert.deepEqual(files, ['main.js', 'node_modules/a/index.js', 'public/shared', 'shared/logo.svg']);
  assert.deepEqual(leftOut, ['node_modules/a/escape', 'public/file', 'public/outside', 'public/up']);
});

test('a package linked from far away is placed without the names of the folders between', (t) => {
  const { files } = select(t, {
    'main.js': `require('a')`,
    'node_modules/a': link('../../home/me/a'),
    '../home/me/a/index.js': '',
  });
  assert.deepEqual(files, ['_linked/1/index.js', 'main.js', 'node_modules/a']);
});

test('an installed tool keeps its place among its dependencies', (t) => {
  const tree = { ...installed('tool', {}, `require('dep')`), 'node_modules/dep/index.js': '' };
  const { files } = select(t, tree, { entry: 'node_modules/tool/index.js' });
  assert.deepEqual(files, [
    'node_modules/dep/index.js',
    'node_modules/tool/index.js',
    'node_modules/tool/package.json',
  ]);
});

test('--include and --exclude take paths, globs and packages', (t) => {
  const tree = { ...FILES, 'main.js': `require('x'); serve(__dirname + '/a')`, ...installed('x'), ...installed('y') };
  const before = (app) => process.chdir(app.dir);
  const { files } = select(t, tree, { include: ['b/*.js', 'y'], exclude: ['x', '*.txt'], before });
  assert.deepEqual(files, ['a/2.json', 'b/5.js', 'main.js', 'node_modules/y/index.js', 'node_modules/y/package.json']);
  assert.throws(() => select(t, tree, { include: ['c/*'], before }), { code: 'ERR_CORELODE_PACK_INCLUDE' });
});

test('more than a pack may hold is refused before any of it is read', (t) => {
  const tree = { 'main.js': `read(__dirname + '/huge.bin')`, 'huge.bin': '' };
  const before = (app) => truncateSync(app.path('huge.bin'), 2 ** 36);
  assert.throws(() => select(t, tree, { before }), {
    code: 'ERR_CORELODE_PACK_TOO_LARGE',
    message: /1 GiB.*huge\.bin/,
  });
});
