import assert from 'node:assert/strict';
import { test } from 'node:test';
import { link, project } from '../support/project.js';

const kit = (manifest, files = {}) => ({
  'node_modules/kit/package.json': { name: 'kit', ...manifest },
  ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`node_modules/kit/${name}`, text])),
});
const WORKSPACES = { 'package.json': { workspaces: ['packages/*'] }, 'packages/api/package.json': { name: 'api' } };

// The cause, what is asked, the files, what the diagnosis says, and the file that asks if it is not main.js.
const FAILURES = [
  ['wrong-case', 'require ./Lib/Util', { 'lib/util.js': '' }, /Write '\.\/lib\/util'/],
  ['wrong-case', 'import ./Util.js', { 'util.js': '' }, /it is 'util.js', not 'Util.js'/],
  ['wrong-case', 'import ./Routes', { 'routes/index.js': '' }, /Write '\.\/routes\/index.js'/],
  ['wrong-case', 'require Kit/a', kit({}, { 'a.js': '' }), /Write 'kit\/a'/],
  ['wrong-case', 'require kit/A', kit({ exports: { './*': './lib/*.js' } }, { 'lib/a.js': '' }), /Write 'kit\/a'/],
  [
    'wrong-case',
    'import kit/Sub/a',
    kit({ exports: { './*': './lib/*/i.js' } }, { 'lib/sub/a/i.js': '' }),
    /Write 'kit\/sub\/a'/,
  ],
  ['misspelt', 'require ./conifg', { 'config.json': {} }, /Write '\.\/config'/],
  ['misspelt', 'import ./util.js', { 'util.mjs': '' }, /Write '\.\/util.mjs'/],
  ['misspelt', 'require @acme/loger', { 'node_modules/@acme/logger/index.js': '' }, /Write '@acme\/logger'/],
  ['misspelt', 'require child-process', {}, /Write 'child_process'/],
  ['misspelt', 'import node:fs/promise', {}, /Write 'node:fs\/promises'/],
  ['missing-extension', 'import ./util', { 'util.js': '' }, /Write '\.\/util.js'/],
  ['missing-extension', 'require ./util', { 'util.cjs': '' }, /tries only .* Write '\.\/util.cjs'/],
  ['missing-extension', 'require kit/a', kit({ exports: { './*': './*' } }, { 'a.js': '' }), /Write 'kit\/a.js'/],
  ['folder-import', 'import ./routes', { 'routes/index.js': '' }, /Write '\.\/routes\/index.js'/],
  [
    'folder-import',
    'import kit/fp/',
    kit({}, { 'fp/package.json': { main: 'x/y' }, 'fp/x/y.js': '' }),
    /'kit\/fp\/x\/y.js'/,
  ],
  ['folder-import', 'import ./routes/', { 'routes/index.js': '' }, /Write '\.\/routes\/index.js'/],
  ['folder-import', 'import ..', { 'index.js': '' }, /Write '\.\.\/index.js'/, 'src/main.js'],
  ['no-entry', 'import .', {}, /working folder has no index.js/],
  ['misspelt', 'import ./util.js/', { 'util.js': '' }, /Write '\.\/util.js'/],
  ['misspelt', 'require fs/promise', {}, /Write 'fs\/promises'/],
  ['no-such-core-module', 'import fs/nothing', {}, /no core module called 'fs\/nothing'/],
  ['missing-dot', 'require helpers', { 'helpers.js': '' }, /Write '\.\/helpers'/],
  ['missing-prefix', 'require test', {}, /Write 'node:test'/],
  ['wrong-folder', 'require ./lib/db', { 'lib/db.js': '' }, /Write '\.\.\/lib\/db'/, 'src/main.js'],
  ['no-such-file', 'require ./lib/nothing', { 'lib/a.js': '', 'lib/b.js': '' }, /lib holds a.js and b.js/],
  ['no-entry', 'require kit', kit({}, { 'kit.css': '' }), /no index.js and no "main"/],
  ['no-entry', 'import kit', kit({}), /no index.js and no "main"/],
  ['no-such-core-module', 'require node:kit', kit({}, { 'index.js': '' }), /Write 'kit'/],
  ['invalid-identifier', 'import ./a#1.js', { 'a#1.js': '' }, /Write '\.\/a%231.js'/],
  ['invalid-identifier', 'require .\\lib\\db', { 'lib/db.js': '' }, /Write '\.\/lib\/db'/],
  ['invalid-identifier', 'require @/db', {}, /bundler's aliases/],
  ['not-installed', 'import absent-kit/sub', { 'package.json': {}, 'yarn.lock': '' }, /`yarn add absent-kit`/],
  [
    'not-installed',
    'require #db',
    { 'package.json': { imports: { '#db': 'absent-kit' } } },
    /`npm install absent-kit`/,
  ],
  [
    'declared-not-installed',
    'require kit',
    { 'package.json': { devDependencies: { kit: '1' } } },
    /"devDependencies".*`npm install`/,
  ],
  [
    'declared-not-installed',
    'import peer',
    kit({ peerDependencies: { peer: '1' } }),
    /`npm install peer`\./,
    'node_modules/kit/index.js',
  ],
  [
    'installed-elsewhere',
    'require inner',
    kit({}, { 'node_modules/inner/index.js': '' }),
    /only for kit.*`npm install inner`/,
  ],
  [
    'installed-elsewhere',
    'require inner',
    {
      'pnpm-lock.yaml': '',
      'package.json': {},
      'node_modules/.pnpm/inner@1.0.0/node_modules/inner/index.js': '',
      'node_modules/.pnpm/kit@2.0.0/node_modules/inner': link('../../inner@1.0.0/node_modules/inner'),
    },
    /only for kit@2.0.0.*`pnpm add inner`/,
  ],
  [
    'installed-elsewhere',
    'import kit',
    {
      ...WORKSPACES,
      'packages/web.app/package.json': { name: 'web' },
      'packages/web.app/node_modules/kit/index.js': '',
    },
    /only for web.*`npm install kit` in packages\/api/,
    'packages/api/main.js',
  ],
  ['workspace-not-linked', 'require api', WORKSPACES, /workspace package in packages\/api/],
  ['self-without-exports', 'require shop', { 'package.json': { name: 'shop' }, 'index.js': '' }, /Add "exports"/],
  [
    'not-exported',
    'require kit/secret',
    kit({ exports: { '.': './a.js', './b': './b.js', './c': null } }),
    /offers "\." and "\.\/b"\./,
  ],
  [
    'not-exported',
    'import kit/dist/b.js',
    kit({ exports: { './b': './dist/b.js' } }, { 'dist/b.js': '' }),
    /Write 'kit\/b'/,
  ],
  ['not-exported', 'require kit/c', kit({ exports: { './*': './*.js', './c': null } }), /to null/],
  ['import-only', 'require kit', kit({ exports: { import: './a.mjs' } }, { 'a.mjs': '' }), /await import\('kit'\)/],
  ['import-only', 'require kit', kit({ exports: { import: './unbuilt.mjs' } }), /await import\('kit'\)/],
  ['require-only', 'import kit', kit({ exports: { require: './a.js' } }, { 'a.js': '' }), /createRequire/],
  [
    'no-condition',
    'import kit',
    kit({ exports: { types: './a.js', browser: './a.js' } }, { 'a.js': '' }),
    /--conditions=browser/,
  ],
  ['not-in-imports', 'import #dbs', { 'package.json': { imports: { '#db': './db.js' } }, 'db.js': '' }, /Write '#db'/],
  ['not-in-imports', 'require #db', { 'package.json': {} }, /Add "imports"/],
  [
    'not-built',
    'require ui',
    {
      'node_modules/ui': link('../packages/ui'),
      'packages/ui/package.json': { main: 'dist/index.js', scripts: { build: 'tsc' } },
    },
    /"main".*dist\/index.js.*`npm run build` in packages\/ui/,
  ],
  ['not-built', 'import kit', kit({ exports: './dist/a.js' }), /"exports".*incomplete/],
  ['not-built', 'require ./dist/app', { 'package.json': { scripts: { build: 'tsc' } } }, /`npm run build`\./],
  ['wrong-target', 'import kit', kit({ main: 'Kit.js' }, { 'kit.js': '' }), /called kit.js/],
  [
    'dangling-symlink',
    'require kit/a',
    { 'node_modules/kit': link('../gone') },
    /node_modules\/kit .* points to \.\.\/gone/,
  ],
  ['dangling-symlink', 'require ./config', { 'config.js': link('gone.js') }, /config.js .* points to gone.js/],
  ['dangling-symlink', 'import kit', { node_modules: link('gone') }, /points to gone/],
  [
    'broken-manifest',
    'require kit',
    { 'node_modules/kit/package.json': '\uFEFF{\r\n  "name": "kit",\r\n}\r\n' },
    /line 3, column 1.*Remove the comma/,
  ],
  [
    'broken-manifest',
    'import kit',
    { 'node_modules/kit/package.json': '{\n  "name": "kit"\n  "main": "a.js"\n}' },
    /line 3, column 3.*a comma/,
  ],
  [
    'broken-manifest',
    'import kit',
    { 'node_modules/kit/package.json': '{\n\n\n  "name": kit\n}' },
    /line 4, column 11/,
  ],
  [
    'broken-manifest',
    'require kit',
    { 'node_modules/kit/package.json': '{\n  "name": "kit"' },
    /line 2.*ends too soon/,
  ],
  [
    'broken-manifest',
    'require ./lib/a.js',
    { 'lib/package.json': '{\n// note\n}', 'lib/a.js': '' },
    /lib\/package.json .* line 2.*comment/,
  ],
  [
    'broken-manifest',
    'require kit',
    { 'node_modules/kit/package.json': Buffer.from('\uFEFF{}', 'utf16le') },
    /as UTF-8/,
  ],
  ['invalid-manifest', 'require kit', kit({ exports: 'a.js' }), /must start with "\.\/"/],
];

function ask(app, kind, identifier, from) {
  const { stdout, stderr, status } = app.corelode([
    'why',
    identifier,
    '--from',
    from,
    '--json',
    ...(kind === 'import' ? ['--import'] : []),
  ]);
  assert.equal(stderr, '');
  return { ...JSON.parse(stdout), status };
}

/** The code with which plain Node fails to load it, or `loads`. */
function underNode(app, kind, identifier, from) {
  const load = `(async () => ${kind}(${JSON.stringify(identifier)}))()`;
  app.write({ [`${from}.cjs`]: `${load}.then(() => 'loads', (error) => error.code).then(console.log)` });
  return app.node([`${from}.cjs`]).stdout.trim();
}

for (const [cause, request, tree, says, from = 'main.js'] of FAILURES) {
  test(`${cause}: ${request}`, (t) => {
    const app = project(t, { ...tree, [from]: '' });
    const [kind, identifier] = request.split(' ');
    const { diagnosis, error, status } = ask(app, kind, identifier, from);
    assert.match(`${diagnosis.problem} ${diagnosis.fix}`, says);
    assert.deepEqual([diagnosis.cause, status], [cause, 1]);
    assert.equal(String(error.code), underNode(app, kind, identifier, from));
    const meant = /^Write '(.*?)'/.exec(diagnosis.fix)?.[1];
    if (meant !== undefined) assert.equal(underNode(app, kind, meant, from), 'loads');
  });
}

test("the module's kind is the one that Node gives it", (t) => {
  const app = project(t, {
    'plain.js': '// export default is not used here\nconst text = `\nimport x from "y"`;',
    'detected.js': 'const a=1;export{a}',
    'shadows.js': 'const require = 1;',
    'waits.js': 'await 1;',
    'huge.js': `${'void 0;\n'.repeat(50_000)}export default 1;`,
    'bad.js': 'async function f() { await 1 }\nlet let;',
    'typed/package.json': { type: 'module' },
    'typed/a.js': '',
    'typed/b.cjs': '',
    'data.json': {},
  });
  const kinds = {
    './plain': 'commonjs',
    './detected': 'module',
    './shadows': 'module',
    './waits': 'module',
    './huge': 'module',
    './bad': 'commonjs',
    './typed/a': 'module',
    './typed/b.cjs': 'commonjs',
    './data': 'json',
    fs: 'builtin',
  };
  for (const [identifier, format] of Object.entries(kinds)) {
    const { module, status } = ask(app, 'require', identifier, '.');
    assert.deepEqual([identifier, module.format, status], [identifier, format, 0]);
  }
  assert.equal(ask(app, 'import', './data.json', '.').diagnosis.cause, 'needs-attribute');
});

test('a request starts from the real path of the file that asks, with the conditions given', (t) => {
  const app = project(t, {
    'link.js': link('store/tool.js'),
    'store/tool.js': '',
    'store/node_modules/kit/package.json': { exports: { development: './dev.js' } },
    'store/node_modules/kit/dev.js': '',
  });
  const { stdout, status } = app.corelode(['why', 'kit', '--from', 'link.js', '-C', 'development']);
  assert.deepEqual([stdout.split('\n').at(-2), status], ['Resolves to store/node_modules/kit/dev.js', 0]);
});

test("a TypeScript file asks by its tsconfig's rules", (t) => {
  const app = project(t, {
    'tsconfig.json': '{ /* aliases */ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    'src/db.ts': '',
  });
  const outcome = (identifier) => {
    const { resolved, diagnosis } = ask(app, 'import', identifier, 'main.ts');
    return [resolved, diagnosis?.cause];
  };
  assert.deepEqual(outcome('@/db'), [app.path('src/db.ts'), 'typescript-only']);
  assert.deepEqual(outcome('./src/db.ts'), [app.path('src/db.ts'), undefined]);
  assert.deepEqual(outcome('@/absent'), [undefined, 'alias-leads-nowhere']);
  app.write({ 'tsconfig.json': { extends: './absent.json' } });
  assert.deepEqual(outcome('@/db'), [undefined, 'invalid-tsconfig']);
});

test('a name cannot act on the terminal, and a pipe gets no colour unless it is forced', (t) => {
  const app = project(t, { 'a\x1b[2J.js': '' });
  const run = (env) => app.corelode(['why', './nothing'], { env: { FORCE_COLOR: undefined, ...env } }).stdout;
  assert.ok(run().includes('a\\u001b[2J.js') && !run().includes('\x1b'));
  assert.ok(run({ FORCE_COLOR: '1' }).includes('\x1b[31mFails'));
});

test('an identifier longer than any path is refused without a search', (t) => {
  assert.equal(ask(project(t), 'require', 'a/'.repeat(30_000), '.').diagnosis.cause, 'invalid-identifier');
});

test('a mistaken command line is refused in one line', (t) => {
  const app = project(t);
  for (const args of [[], ['a', 'b'], ['a', '--from', 'no/such/file.js'], ['a', '--frm']]) {
    const { stderr, status } = app.corelode(['why', ...args]);
    assert.match(stderr, /^corelode: .+\n$/);
    assert.notEqual(status, 0);
  }
});
