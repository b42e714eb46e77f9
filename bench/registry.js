// What a fresh registry and a reload cost, and whether they leave anything behind.
import { join } from 'node:path';
import { geomean, node, peers, picked, report, roundsOr, run, scratch, times, workloads } from './support/index.js';

const PACKAGES = [
  '@aws-sdk/client-s3',
  '@babel/preset-env',
  'eslint',
  'express',
  'fastify',
  'jsdom',
  'mongoose',
  '@nestjs/core',
  'typeorm',
  'typescript',
];
const SYNTAXES = { cjs: 'CommonJS', mjs: 'ES' };
const FAN_OUT = 10;

const folder = peers('registry');
const out = report('registry');
const json = (command, options) => JSON.parse(run({ command, ...options }).stdout);

function again(major) {
  const env = { ROUNDS: String(roundsOr(5)), WORKLOADS: workloads() };
  const config = JSON.stringify({ rootDir: folder, testRegex: 'isolate\\.jest\\.cjs$', transform: {} });
  const jest = [node(major), join(folder, 'node_modules/jest/bin/jest.js'), '--runInBand', '--config', config];
  const rows = PACKAGES.filter(picked).map((name) => {
    const load = (way) => json([node(major), join(folder, 'again.cjs'), way, name], { cwd: workloads(), env });
    const [cache, registry, floor] = ['cache', 'registry', 'floor'].map(load);
    if (cache.keys !== registry.keys) throw new Error(`${name} has other exports in a registry`);
    let isolated = Number.NaN;
    try {
      isolated = json(jest, { cwd: folder, env: { ...env, PACKAGE: name } }).ms;
    } catch {
      // Jest cannot load every package: not one that requires an ES module, for instance.
    }
    return { name, cache: cache.ms, registry: registry.ms, floor: floor.ms, isolated };
  });
  out.table(
    `Loading a package again on Node ${major}, ms`,
    [
      'Package',
      'Clearing require.cache',
      'jest.isolateModules',
      'Fresh registry',
      'Against the cache',
      'Against Jest',
      'With no loader at all',
    ],
    rows.map(({ name, cache, isolated, registry, floor }) => [
      name,
      cache,
      isolated,
      registry,
      times(cache / registry),
      times(isolated / registry),
      times(cache / floor),
    ]),
  );
  const gains = rows.map(({ cache, registry }) => cache / registry);
  return [
    { measure: `Fresh registry against clearing require.cache, Node ${major}`, value: geomean(gains), atLeast: 3 },
    { measure: `The same for the worst package, Node ${major}`, value: Math.min(...gains), atLeast: 3 },
  ];
}

function growth(major) {
  const ways = { reload: 'reloads', dispose: 'disposed registries' };
  return Object.entries(ways).flatMap(([way, what]) =>
    Object.entries(SYNTAXES).map(([extension, syntax]) => ({
      measure: `Heap growth over 500 ${what}, ${syntax}, Node ${major}`,
      value: json([node(major), '--expose-gc', join(folder, 'growth.cjs'), way, extension], { cwd: scratch() }),
      atMost: 5,
      unit: ' MB',
    })),
  );
}

/** A tree in which module n imports the ten from 10n + 1 on. */
function leaf(major, size, extension) {
  const name = (n) => `d${Math.floor(n / 100)}/m${n}.${extension}`;
  const statement = extension === 'mjs' ? 'export const total =' : 'exports.total =';
  const request = (n) =>
    extension === 'mjs'
      ? `import { total as t${n} } from '../${name(n)}';`
      : `const t${n} = require('../${name(n)}').total;`;
  const files = Array.from({ length: size }, (_, n) => {
    const children = Array.from({ length: FAN_OUT }, (_, at) => n * FAN_OUT + at + 1).filter((child) => child < size);
    const sum = children.map((child) => ` + t${child}`).join('');
    return [name(n), `${children.map(request).join('\n')}\nglobalThis.runs++; ${statement} 1${sum};`];
  });
  let importers = 0;
  for (let n = size - 1; n > 0; n = Math.floor((n - 1) / FAN_OUT)) importers++;
  const args = [join(folder, 'leaf.cjs'), `./${name(0)}`, `./${name(size - 1)}`, statement];
  return {
    size,
    importers,
    syntax: SYNTAXES[extension],
    ...json([node(major), ...args], { cwd: scratch(Object.fromEntries(files)) }),
  };
}

function leaves(major) {
  const rows = Object.keys(SYNTAXES).flatMap((extension) => [500, 5000].map((size) => leaf(major, size, extension)));
  out.table(
    `Reloading one leaf on Node ${major}`,
    ['Graph', 'First load, ms', 'Reload, ms', 'Modules run'],
    rows.map(({ size, syntax, whole, reload }) => [
      `${size} ${syntax} modules`,
      whole.ms,
      reload.ms,
      String(reload.runs),
    ]),
  );
  const extra = Math.max(...rows.map(({ reload, importers }) => reload.runs - importers - 1));
  return [
    { measure: `Modules run besides a leaf and its importers, Node ${major}`, value: extra, atMost: 0, unit: '' },
  ];
}

const targets = [20, 26].flatMap((major) => [
  ...(PACKAGES.some(picked) ? again(major) : []),
  ...(picked('growth') ? growth(major) : []),
  ...(picked('leaf') ? leaves(major) : []),
]);
out.targets(targets);
