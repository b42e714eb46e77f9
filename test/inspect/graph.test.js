import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { project } from '../support/project.js';

const installed = (name, version, files, manifest, at = `node_modules/${name}`) => ({
  [`${at}/package.json`]: { name, version, ...manifest },
  ...Object.fromEntries(Object.entries(files).map(([file, text]) => [`${at}/${file}`, text])),
});
const SHOP = {
  'main.js':
    "require('fs').writeFileSync('ran', '');\nrequire('./a');\nrequire('web');\nrequire(process.argv[2]);\nrequire('absent');",
  'a.js': "require('./b'); require('log');",
  'b.js': "require('./a');",
  ...installed('web', '1.0.0', { 'index.js': "require('./route')", 'route.js': "require('log'); require('./')" }),
  ...installed('log', '2.0.0', { 'index.js': '' }),
  ...installed('log', '1.0.0', { 'index.js': '' }, {}, 'node_modules/web/node_modules/log'),
};
const graph = (app, ...args) => JSON.parse(app.corelode(['graph', 'main.js', '--json', ...args]).stdout);

test('it finds importers, cycles, duplicates and dead ends without running the app', (t) => {
  const app = project(t, SHOP);
  const { modules, cycles, duplicates, unfollowed } = graph(app);
  assert.equal(existsSync(app.path('ran')), false);
  assert.deepEqual(
    modules[0].imports.map(({ file, line }) => [file, line]),
    [
      ['node:fs', 1],
      ['a.js', 2],
      ['node_modules/web/index.js', 3],
    ],
  );
  assert.deepEqual(cycles.map(({ loop, installed }) => [loop.join(' '), installed]).sort(), [
    ['a.js b.js a.js', false],
    ['node_modules/web/index.js node_modules/web/route.js node_modules/web/index.js', true],
  ]);
  assert.deepEqual(
    duplicates.map(({ name, reason, copies }) => [name, reason, ...copies.map(({ version }) => version)]),
    [['log', 'versions', '2.0.0', '1.0.0']],
  );
  assert.deepEqual(
    unfollowed.map(({ line, identifier, reason }) => [line, identifier, reason]),
    [
      [4, 'process.argv[2]', 'computed'],
      [5, 'absent', 'MODULE_NOT_FOUND'],
    ],
  );
});

test('a package counts as loaded twice only if Node really makes two of it', (t) => {
  const exports = { import: './index.mjs', require: './index.cjs' };
  const app = project(t, {
    'main.js': "import('./compare.mjs')",
    'held.cjs': "module.exports = [require('twice').state, require('wraps').state];",
    'compare.mjs':
      "import held from './held.cjs'; import { state as a } from 'twice'; import { state as b } from 'wraps'; console.log(held[0] === a, held[1] === b);",
    ...installed(
      'twice',
      '1.0.0',
      { 'index.cjs': 'exports.state = {};', 'index.mjs': 'export const state = {};' },
      { exports },
    ),
    ...installed(
      'wraps',
      '1.0.0',
      { 'index.cjs': 'exports.state = {};', 'index.mjs': "export { state } from './index.cjs';" },
      { exports },
    ),
  });
  assert.equal(app.node(['main.js']).stdout, 'false true\n');
  assert.deepEqual(
    graph(app).duplicates.map(({ name, reason, copies }) => [name, reason, ...copies.map(({ kind }) => kind)]),
    [['twice', 'formats', 'commonjs', 'module']],
  );
});

test('--to gives the shortest chains to a package, a core module or a file', (t) => {
  const app = project(t, SHOP);
  assert.deepEqual(graph(app, '--to', 'log').chains, [
    ['main.js', 'a.js', 'node_modules/log/index.js'],
    ['main.js', 'node_modules/web/index.js', 'node_modules/web/route.js', 'node_modules/web/node_modules/log/index.js'],
  ]);
  assert.deepEqual(graph(app, '--to', 'fs').chains, [['main.js', 'node:fs']]);
  assert.deepEqual(graph(app, '--to', './b.js').chains, [['main.js', 'a.js', 'b.js']]);
  const { stdout, status } = app.corelode(['graph', 'main.js', '--to', 'nothing']);
  assert.deepEqual([stdout, status], ['main.js does not reach nothing.\n', 1]);
});

test('--fail-on fails for what was asked, and for no cycle that the author cannot mend', (t) => {
  const app = project(t, SHOP);
  const run = (...args) => {
    const { stderr, status } = app.corelode(['graph', 'main.js', ...args]);
    return [stderr, status];
  };
  assert.deepEqual(run(), ['', 0]);
  assert.deepEqual(run('--fail-on', 'cycles,duplicates'), ['corelode: found 1 cycle and 1 duplicate\n', 1]);
  app.write({ 'b.js': "exports.later = () => import('./a.js');" });
  assert.deepEqual(run('--fail-on', 'cycles'), ['', 0]);
  assert.match(run('--fail-on', 'cycle')[0], /takes cycles and duplicates, not 'cycle'/);
});

test('--dot keeps any file name inside its quotes', (t) => {
  const entry = 'a"\\&.js';
  const app = project(t, { [entry]: "import('./b.js')", 'b.js': "require('./b')" });
  const { stdout } = app.corelode(['graph', entry, '--dot']);
  assert.deepEqual(
    stdout.split('\n').filter((line) => line.includes('->')),
    [String.raw`  "a\"\\&amp;.js" -> "b.js" [style=dashed];`, '  "b.js" -> "b.js" [color=red];'],
  );
});

test('a file that does not parse is reported, and a missing entry is refused', (t) => {
  const app = project(t, { 'main.js': "require('./bad')", 'bad.js': '\nlet = = 1' });
  assert.match(app.corelode(['graph', 'main.js']).stdout, /bad.js {2}line 2: /);
  const { stderr, status } = app.corelode(['graph', 'absent.js']);
  assert.match(stderr, /^corelode: there is no module at absent.js\n$/);
  assert.equal(status, 1);
});
