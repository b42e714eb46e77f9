import assert from 'node:assert/strict';
import { isBuiltin } from 'node:module';
import { test } from 'node:test';
import { MemoryFiles } from '../../build/files/memory.js';
import { FilesProbe } from '../../build/files/probe.js';
import { Resolver } from '../../build/resolve/resolver.js';
import { compilerOptionsFor } from '../../build/resolve/tsconfig.js';
import { resolveTypeScript } from '../../build/resolve/typescript.js';

/** Nothing here is on the disk, so a read that went around the probe would fail. */
function inMemory(tree) {
  const files = new MemoryFiles();
  for (const [name, content] of Object.entries(tree)) {
    files.write(`/app/${name}`, typeof content === 'string' || content.link ? content : JSON.stringify(content));
  }
  const probe = new FilesProbe(files);
  const resolver = new Resolver({ probe, isCore: isBuiltin });
  const resolve = (specifier, kind, from = 'main.ts') =>
    resolveTypeScript(resolver, probe, specifier, `/app/${from}`, kind)?.replace(
      kind === 'import' ? 'file:///app/' : '/app/',
      '',
    );
  return { files, resolve, optionsFor: (name) => compilerOptionsFor(`/app/${name}`, probe) };
}

const empty = (names) => Object.fromEntries(names.split(' ').map((name) => [name, '']));

for (const kind of ['require', 'import']) {
  test(`${kind} in TypeScript finds sources, folders, aliases and package targets`, () => {
    const { resolve } = inMemory({
      ...empty(
        'a.ts b.tsx c.mts d.cts both.js both.ts data.json data.ts dir/index.ts dir.v2/index.tsx user.service.ts',
      ),
      ...empty('src/util.ts src/fs.ts src/shadow.ts lib/two.ts types/typed.d.ts only.d.ts'),
      ...empty('node_modules/shadow/index.js node_modules/typed/index.js node_modules/old/fp.js packages/ws/src/x.ts'),
      ...empty('node_modules/source/src/start.ts node_modules/modern/m.js'),
      'package.json': { imports: { '#own/*': './src/*.js', '#bare/*': './src/*' } },
      'tsconfig.json': {
        compilerOptions: { baseUrl: 'src', paths: { '@/*': ['*', '../lib/*'], typed: ['../types/typed.d.ts'] } },
      },
      'packages/ws/package.json': { exports: { './*': './src/*.js' } },
      'node_modules/ws': { link: '../packages/ws' },
      'node_modules/source/package.json': { main: 'src/start' },
      'node_modules/modern/package.json': { exports: { import: './m.js' } },
    });
    const expected = {
      './a': 'a.ts',
      './a.js': 'a.ts',
      './a.ts': 'a.ts',
      './b.js': 'b.tsx',
      './b.jsx': 'b.tsx',
      './c.mjs': 'c.mts',
      './d.cjs': 'd.cts',
      './both.js': 'both.js',
      './both': 'both.ts',
      './data': 'data.ts',
      './dir': 'dir/index.ts',
      './dir/': 'dir/index.ts',
      './dir.v2': 'dir.v2/index.tsx',
      './user.service': 'user.service.ts',
      './only': undefined,
      './a/': undefined,
      '@/util': 'src/util.ts',
      '@/two.js': 'lib/two.ts',
      '@/none': undefined,
      fs: undefined,
      shadow: 'src/shadow.ts',
      typed: 'node_modules/typed/index.js',
      'old/fp': 'node_modules/old/fp.js',
      'ws/x': 'packages/ws/src/x.ts',
      source: 'node_modules/source/src/start.ts',
      modern: 'node_modules/modern/m.js',
      '#own/util': 'src/util.ts',
      '#bare/util': 'src/util.ts',
      absent: undefined,
    };
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, resolve(name, kind)])), expected);
    assert.equal(resolve('..', kind, 'dir/deep/x.ts'), 'dir/index.ts');
    assert.equal(resolve('@/util', kind, 'node_modules/source/src/start.ts'), undefined);
  });
}

test('import keeps a query, and decodes the path', () => {
  assert.equal(inMemory({ 'a b.ts': '' }).resolve('./a%20b.js?v=1', 'import'), 'a%20b.ts?v=1');
});

test('a tsconfig is read with its comments, byte order mark and extends, and again once any of them changes', () => {
  const { files, optionsFor, resolve } = inMemory({
    'tsconfig.json': '\uFEFF{\r\n // note\r\n "extends": ["@org/config/base", "./config/paths"],\r\n}',
    'config/paths.json': { compilerOptions: { paths: { '~/*': ['../src/*'] } } },
    'node_modules/@org/config/package.json': { exports: { './base': './real.json' } },
    'node_modules/@org/config/real.json': { compilerOptions: { jsx: 'react' } },
    'src/a.ts': '',
  });
  assert.equal(optionsFor('src/a.ts').jsx, 'react');
  assert.equal(resolve('~/a', 'require'), 'src/a.ts');
  files.write('/app/node_modules/@org/config/real.json', '{ "compilerOptions": { "jsx": "react-jsx" } }');
  assert.equal(optionsFor('src/a.ts').jsx, 'react-jsx');
  files.remove('/app/config/paths.json');
  assert.throws(() => optionsFor('src/a.ts'), {
    code: 'ERR_INVALID_TSCONFIG',
    message: "Cannot use /app/tsconfig.json: File './config/paths' not found.",
  });
});

test('a tsconfig with references leaves a file to the project that includes it', () => {
  const { optionsFor } = inMemory({
    'tsconfig.json': {
      files: [],
      compilerOptions: { jsx: 'preserve' },
      references: [{ path: './app.json' }, { path: '.' }],
    },
    'app.json': { include: ['src'], compilerOptions: { jsx: 'react' } },
  });
  assert.deepEqual([optionsFor('src/a.ts').jsx, optionsFor('scripts/a.ts').jsx], ['react', 'preserve']);
});
