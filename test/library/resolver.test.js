import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { createResolver } from '../../dist/library/index.cjs';
import { link, project, root } from '../support/project.js';

const tools = join(root, 'test/packages/resolver/node_modules');
const manual = fs.readFileSync(join(root, 'docs/library.md'), 'utf8');
const example = (phrase) =>
  [...manual.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code).find((code) => code.includes(phrase));
const installed = { 'node_modules/corelode': link(root) };

test("the manual's example prints what its comments say", (t) => {
  const code = example('createResolver(');
  const app = project(t, { ...installed, 'main.mjs': code, 'routes/index.js': '' });
  const expected = [...code.matchAll(/\/\/ (.*)/g)].map(([, line]) => `${line.replace('/app', app.dir)}\n`);
  assert.equal(app.node(['main.mjs']).stdout, expected.join(''));
});

test('each option changes the answer', (t) => {
  const app = project(t, {
    'store/p/package.json': { exports: { mine: './mine.js', import: './i.js', require: './r.js' } },
    'store/p/mine.js': '',
    'store/p/i.js': '',
    'store/p/r.js': '',
    'node_modules/p': link('../store/p'),
    'src/a.vue': '',
    'src/b.ts': '',
    'tsconfig.json': { compilerOptions: { paths: { '@/*': ['./src/*'] } } },
    'other.json': { compilerOptions: { paths: { '~/*': ['./src/*'] } } },
  });
  const resolve = (options, identifier, kind) =>
    createResolver(options).resolve(identifier, app.path('main.js'), kind).replace(`${app.dir}/`, '');
  assert.equal(resolve({}, 'p'), 'store/p/r.js');
  assert.equal(resolve({}, 'p', 'import'), 'store/p/i.js');
  assert.equal(resolve({ conditions: ['mine'] }, 'p'), 'store/p/mine.js');
  assert.equal(resolve({ preserveSymlinks: true }, 'p'), 'node_modules/p/r.js');
  assert.equal(resolve({ extensions: ['.vue'] }, './src/a'), 'src/a.vue');
  assert.equal(resolve({ tsconfig: true }, '@/b.js', 'import'), 'src/b.ts');
  assert.equal(resolve({ tsconfig: app.path('other.json') }, '~/b'), 'src/b.ts');
  assert.throws(() => resolve({}, '@/b'), { code: 'MODULE_NOT_FOUND', requireStack: [app.path('main.js')] });
  assert.throws(() => resolve({ tsconfig: app.path('absent.json') }, 'p'), { code: 'ERR_INVALID_TSCONFIG' });
});

test('the importer may be a URL, a folder or an unnormalised path, and wrong arguments are refused', (t) => {
  const app = project(t, { 'a b/é.js': '' });
  const { resolve } = createResolver();
  const file = app.path('a b/é.js');
  for (const from of [
    file,
    pathToFileURL(file),
    pathToFileURL(file).href,
    app.path('a b/'),
    `${app.dir}/x/../a b//y.js`,
  ]) {
    for (const kind of ['require', 'import']) assert.equal(createResolver().resolve('./é.js', from, kind), file);
  }
  const wrong = [() => resolve(1, file), () => resolve('a'), () => resolve('a', file, 'esm')];
  for (const call of [...wrong, () => createResolver({ conditions: 'a' })]) {
    assert.throws(call, { name: 'TypeError', code: 'ERR_INVALID_ARG_TYPE' });
  }
  assert.throws(() => resolve('', file), { code: 'ERR_INVALID_ARG_VALUE' });
});

test('a change is seen once it is forgotten, through any symlink, and the rest is not read again', (t) => {
  const app = project(t, {
    'lib/index.js': '',
    'store/one/package.json': { main: 'a.js' },
    'store/one/a.js': '',
    'store/one/b.js': '',
    'store/two/index.js': '',
    'node_modules/p': link('../store/one'),
    'node_modules/still/package.json': { main: 'a.js' },
    'node_modules/still/a.js': '',
  });
  const read = [];
  const resolver = createResolver({
    fs: { ...fs, readFileSync: (file, how) => read.push(file) && fs.readFileSync(file, how) },
  });
  const resolve = (identifier) => resolver.resolve(identifier, app.path('main.js')).replace(`${app.dir}/`, '');
  const change = (identifier, tree, after) => {
    const before = resolve(identifier);
    app.write(tree);
    assert.equal(resolve(identifier), before);
    resolver.forget(app.path(Object.keys(tree)[0]));
    assert.deepEqual([resolve(identifier), resolve('still')], [after, 'node_modules/still/a.js']);
  };
  change('./lib', { 'lib.js': '' }, 'lib.js');
  change('./lib', { 'lib.js': null }, 'lib/index.js');
  change('p', { 'store/one/package.json': { main: 'b.js' } }, 'store/one/b.js');
  change('p', { 'node_modules/p': link('../store/two') }, 'store/two/index.js');
  assert.throws(() => resolve('@new/q'), { code: 'MODULE_NOT_FOUND' });
  change('./lib', { 'node_modules/@new/q/index.js': '' }, 'lib/index.js');
  assert.equal(resolve('@new/q'), 'node_modules/@new/q/index.js');
  assert.equal(read.filter((file) => file.includes('still')).length, 1);
});

test('a disk that ignores case is obeyed, and so is one that does not', (t) => {
  const app = project(t, { 'node_modules/p/lib/util.js': '' });
  const lower = (file) => app.dir + file.slice(app.dir.length).toLowerCase();
  const folded = (call) => (file, how) => call(file.startsWith(app.dir) ? lower(file) : file, how);
  const loose = { ...fs, lstatSync: folded(fs.lstatSync), readdirSync: folded(fs.readdirSync) };
  const from = app.path('main.js');
  assert.equal(createResolver({ fs: loose }).resolve('p/Lib/Util', from), app.path('node_modules/p/Lib/Util.js'));
  const strict = { ...fs, lstatSync: (file, how) => (/Lib/.test(file) ? undefined : fs.lstatSync(file, how)) };
  assert.throws(() => createResolver({ fs: strict }).resolve('p/Lib/Util', from), { code: 'MODULE_NOT_FOUND' });
});

test('Jest resolves through the adapter, with its own settings and conditions', (t) => {
  const app = project(t, {
    ...installed,
    'package.json': { imports: { '#own': './own.js' } },
    'jest.config.cjs': example('jest.config'),
    'own.js': 'module.exports = "own";',
    'view.jsx': 'module.exports = "view";',
    'shared/common.js': 'module.exports = "common";',
    'node_modules/p/package.json': { exports: { 'module-sync': './esm.mjs', browser: './b.js', node: './n.js' } },
    'node_modules/p/n.js': 'module.exports = "node";',
    'node_modules/p/b.js': 'module.exports = "browser";',
    'a.test.js': `jest.mock('./ghost', () => 'ghost', { virtual: true });
      test('resolves', () => {
        expect(['p', '#own', './view', 'common', './ghost'].map((id) => require(id))).toEqual(['node', 'own', 'view', 'common', 'ghost']);
        expect(() => require('./late')).toThrow("Cannot find module './late'");
        require('node:fs').writeFileSync(__dirname + '/late.js', 'module.exports = 1');
        expect(require('./late')).toBe(1);
      });`,
    'b.test.js': `/** @jest-environment-options {"customExportConditions": ["browser"]} */
      test('conditions', () => expect(require('p')).toBe('browser'));`,
  });
  const flags = [
    '-i',
    '--no-watchman',
    `--cacheDirectory=${app.cache}`,
    '--moduleDirectories',
    'node_modules',
    'shared',
  ];
  const { status, stderr } = app.node([join(tools, 'jest/bin/jest.js'), ...flags]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /Tests: +2 passed/);
});

const byName = (config) =>
  config.replace(
    "'import-x/resolver-next': [createImportResolver()]",
    "'import-x/resolver': 'corelode/eslint-resolver'",
  );

for (const [setting, adapt] of [
  ['resolver-next', String],
  ['resolver', byName],
]) {
  test(`eslint-plugin-import-x reports only what is missing, through import-x/${setting}`, (t) => {
    const app = project(t, {
      ...installed,
      'package.json': {},
      'node_modules/eslint-plugin-import-x': link(join(tools, 'eslint-plugin-import-x')),
      'node_modules/p/package.json': { exports: { '.': { import: './i.js' } } },
      'node_modules/p/i.js': '',
      'eslint.config.mjs': adapt(example('eslint.config')),
      'tsconfig.json': { compilerOptions: { paths: { '@/*': ['./src/*'] } } },
      'src/a.js': `import 'node:fs'; import 'p'; import 'p/i.js'; import './absent.js'; import '@/b';`,
      'src/b.ts': `import '@/a'; import './b.js'; import '@/absent';`,
    });
    const { stdout, stderr } = app.node([join(tools, 'eslint/bin/eslint.js'), '--format=json', 'src']);
    assert.notEqual(stdout, '', stderr);
    const missing = JSON.parse(stdout).map(({ messages }) =>
      messages.map(({ message }) => /'(.*)'/.exec(message)?.[1]),
    );
    assert.deepEqual(missing, [['p/i.js', './absent.js', '@/b'], ['@/absent']]);
  });
}
