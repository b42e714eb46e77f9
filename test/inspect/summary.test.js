import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { summarise } from '../../build/inspect/profile/summary.js';
import { view } from '../../build/inspect/profile/view.js';
import { paint } from '../../build/inspect/terminal.js';
import { project } from '../support/project.js';
import { recordingOf } from '../support/recordings.js';

const SHOP = {
  'main.js': { locate: 1, compile: 2, execute: 4, imports: ['node_modules/web/index.js', 'node_modules/pdf/index.js'] },
  'node_modules/web/index.js': {
    locate: 1,
    compile: 3,
    execute: 6,
    imports: ['node:http', 'node_modules/@x/log/index.js'],
  },
  'node:http': { execute: 5 },
  'node_modules/@x/log/index.js': { locate: 2, compile: 8, execute: 10, imports: ['node_modules/web/dist/util.js'] },
  'node_modules/web/dist/util.js': { execute: 7, imports: ['node_modules/web/index.js'] },
  'node_modules/pdf/index.js': {
    compile: 40,
    imports: ['node_modules/@x/log/index.js', 'node_modules/pdf/node_modules/web/index.js'],
  },
  'node_modules/pdf/node_modules/web/index.js': { execute: 9 },
};
const MANIFESTS = {
  'package.json': { name: 'shop' },
  'node_modules/web/package.json': { name: 'web', version: '2.0.0' },
  'node_modules/web/dist/package.json': { name: 'web-dist' },
  'node_modules/pdf/node_modules/web/package.json': { name: 'web', version: '1.0.0' },
};

function profileOf(t, modules, runs = () => ({})) {
  const { dir } = project(t, MANIFESTS);
  return summarise({ cold: recordingOf(dir, modules, 3), exitCode: 0, ...runs(dir) }, 'main.js', dir);
}
const times = ({ locate, compile, execute, own, total }) => [locate, compile, execute, own, total];

test('own time leaves out imports, and total time counts each module under its first importer', (t) => {
  const { modules, builtins, parts, startUp } = profileOf(t, SHOP);
  assert.deepEqual(Object.fromEntries(modules.map((module) => [module.file, times(module)])), {
    'main.js': [1, 2, 4, 7, 101],
    'node_modules/web/index.js': [1, 3, 6, 10, 43],
    'node_modules/@x/log/index.js': [2, 8, 10, 20, 28],
    // These two pay for locating a module that was already loaded.
    'node_modules/web/dist/util.js': [1, 0, 7, 8, 8],
    'node_modules/pdf/index.js': [2, 40, 0, 42, 51],
    'node_modules/pdf/node_modules/web/index.js': [0, 0, 9, 9, 9],
  });
  assert.deepEqual(
    builtins.map(({ file, own, importer }) => [file, own, importer]),
    [['node:http', 5, 'node_modules/web/index.js']],
  );
  assert.deepEqual(parts, { locate: 7, compile: 53, execute: 36, builtins: 5, loader: 0, other: 3 });
  assert.equal(startUp.cold, 104);
});

test("a package's total counts nothing twice when another package leads back into it", (t) => {
  const { packages, cycles, duplicates } = profileOf(t, SHOP);
  assert.deepEqual(
    packages.map(({ name, modules, own, total }) => [name, modules, own, total]),
    [
      ['pdf', 1, 42, 51],
      ['@x/log', 1, 20, 28],
      ['web', 2, 18, 43],
      ['web', 1, 9, 9],
      ['shop', 1, 7, 101],
    ],
  );
  assert.deepEqual(packages[1].chain, ['main.js', 'node_modules/web/index.js', 'node_modules/@x/log/index.js']);
  assert.deepEqual(
    cycles.map(({ modules }) => modules.length),
    [3],
  );
  assert.deepEqual(
    duplicates.map(({ copies }) => copies.map(({ version }) => version)),
    [['2.0.0', '1.0.0']],
  );
});

test('ES modules, which run one after another, still add up under their importers', (t) => {
  const { dir, path } = project(t);
  const [main, lib] = ['main.mjs', 'a b.mjs'].map((name) => pathToFileURL(path(name)).href);
  const events = [
    ['compile', 0, main],
    ['execute', 1, 'corelode:tools'],
    ['leave', 21],
    ['leave', 22],
    ['locate', 22, './a b.mjs', main],
    ['leave', 23],
    ['edge', 23, lib, main],
    ['locate', 23, './absent.mjs', main],
    ['leave', 26],
    ['execute', 30, lib],
    ['leave', 40],
    ['execute', 40, main],
    ['leave', 45],
  ];
  const { modules } = summarise({ cold: { ending: 'exited', time: 45, events }, exitCode: 0 }, 'main.mjs', dir);
  assert.deepEqual(
    modules.map((module) => [module.file, ...times(module)]),
    [
      ['main.mjs', 3, 2, 5, 10, 21],
      ['a b.mjs', 1, 0, 10, 11, 11],
    ],
  );
});

test("reading a file and the loader's own tools are not the importer's time", (t) => {
  const { dir, path } = project(t);
  const [main, lib] = [path('main.js'), path('lib.ts')];
  const events = [
    ['execute', 0, main],
    ['edge', 1, lib, main],
    ['execute', 3, 'corelode:tools'],
    ['leave', 23],
    ['compile', 27, lib],
    ['leave', 28],
    ['leave', 30],
  ];
  const { modules, parts } = summarise({ cold: { ending: 'exited', time: 30, events }, exitCode: 0 }, 'main.js', dir);
  assert.deepEqual(modules.map(times), [
    [0, 0, 3, 3, 10],
    [0, 7, 0, 7, 7],
  ]);
  assert.deepEqual([parts.loader, parts.other], [20, 0]);
});

test('advice counts only what nothing else needs, and puts the largest saving first', (t) => {
  const { advice } = profileOf(t, SHOP, (dir) => ({
    plain: { time: 74 },
    warm: recordingOf(dir, { 'main.js': { execute: 30 } }),
  }));
  // Locating and compiling take half as long on plain Node as cold.
  // web is left out: pdf needs the same files through @x/log.
  assert.deepEqual(
    advice.map(({ kind, change, saves }) => [kind, change, saves]),
    [
      ['run', 'Start it with: corelode main.js', 44],
      ['defer', 'Load pdf on first use, in main.js', 30],
      ['dedupe', 'Keep one copy of web', 9],
      ['lighten', 'Move work out of the top level of main.js', 4],
    ],
  );
});

const parts = Array.from({ length: 60 }, (_, at) => `node_modules/kit/${'long-name-'.repeat(12)}\x1b[2J${at}.js`);
const KIT = {
  'main.js': { imports: ['node_modules/kit/index.js'] },
  'node_modules/kit/index.js': { imports: parts },
  ...Object.fromEntries(parts.map((name) => [name, { compile: 1 }])),
};

test('an index of many files is advised against by name', (t) => {
  assert.deepEqual(
    profileOf(t, KIT).advice.map(({ change, saves }) => [change, saves]),
    [['Import only the parts of kit that are used, in main.js', 60]],
  );
});

test('the terminal view fits the screen, and no name can move the cursor', (t) => {
  const modules = {
    ...SHOP,
    ...KIT,
    'main.js': { execute: 9, imports: [...SHOP['main.js'].imports, 'node_modules/kit/index.js'] },
  };
  const profile = profileOf(t, modules, (dir) => ({ plain: { time: 12_000 }, warm: recordingOf(dir, modules) }));
  for (const screen of [
    { columns: 80, rows: 24 },
    { columns: 200, rows: 60 },
  ]) {
    const text = view(profile, screen, paint({}));
    const lines = text.split('\n');
    assert.ok(lines.length < screen.rows, text);
    assert.deepEqual(
      lines.filter((line) => line.length > screen.columns || line.includes('\x1b')),
      [],
    );
    assert.match(text, /^kit +60\.0 +0\.0 +60\.0 +0\.0 +60\.0 +60\.0$/m);
  }
});
