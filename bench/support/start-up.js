// What the cjs and esm suites measure for each app, and the tables that they share.
import { readdirSync } from 'node:fs';
import { extname, join, parse } from 'node:path';
import { build } from 'esbuild';
import { cold, compileCache, corelode, plain } from './contenders.js';
import { editableCopy, editing } from './edits.js';
import { compare, peakMemory } from './measure.js';
import { picked } from './options.js';
import { peers, scratch } from './places.js';
import { times } from './report.js';
import { geomean } from './statistics.js';

/** Bundles an app as its author would, leaving out optional packages that are not installed. */
async function bundled(entry, external = []) {
  const format = extname(entry) === '.mjs' ? 'esm' : 'cjs';
  const outfile = join(scratch(), `bundle${extname(entry)}`);
  try {
    await build({
      entryPoints: [entry],
      outfile,
      format,
      external,
      bundle: true,
      platform: 'node',
      logLevel: 'silent',
    });
    return outfile;
  } catch (error) {
    const missing = error.errors.flatMap(({ text }) => /^Could not resolve "(.*)"/.exec(text)?.[1] ?? []);
    if (missing.length === 0) throw error;
    return bundled(entry, [...external, ...missing]);
  }
}

async function measureApp(entry) {
  const copy = editableCopy(entry);
  const bun = join(peers('start'), 'node_modules/@oven/bun-linux-x64/bin/bun');
  const contenders = {
    node20: plain(20, [entry]),
    warm20: corelode(20, [entry]),
    first20: cold(corelode(20, [entry])),
    edited20: corelode(20, [copy], { before: editing(copy) }),
    node26: plain(26, [entry]),
    cache26: compileCache(26, [entry]),
    bundle26: compileCache(26, [await bundled(entry)], { optional: true }),
    warm26: corelode(26, [entry]),
    bun: {
      command: [bun, 'run', '--no-install', entry],
      env: { BUN_RUNTIME_TRANSPILER_CACHE_PATH: scratch(), DO_NOT_TRACK: '1' },
      // Bun lays objects out in its own way.
      comparable: (output) => output.replace(/[\s,'"]/g, ''),
      optional: true,
    },
  };
  const timed = compare(contenders, { rounds: 9 });
  return { ...timed, nodeMb: peakMemory(contenders.node20), warmMb: peakMemory(contenders.warm20) };
}

/** Measures each script in a folder that `--apps` leaves in. */
export async function measureApps(folder) {
  const apps = [];
  for (const file of readdirSync(folder).filter((name) => /^[\w-]+\.m?js$/.test(name))) {
    const { name } = parse(file);
    if (picked(name)) apps.push({ name, ...(await measureApp(join(folder, file))) });
  }
  return apps;
}

export const ratios = {
  node: (app) => app.node20.loadMs / app.warm20.loadMs,
  cache: (app) => app.cache26.loadMs / app.warm26.loadMs,
  bundle: (app) => app.bundle26.loadMs / app.warm26.loadMs,
  bundleProcess: (app) => app.warm26.ms / app.bundle26.ms,
  bun: (app) => app.bun.ms / app.warm26.ms,
  first: (app) => app.first20.ms / app.node20.ms,
  edited: (app) => app.edited20.ms / app.warm20.ms,
  memory: (app) => app.warmMb / app.nodeMb,
};

export const mean = (apps, ratio) => geomean(apps.map(ratio));

/** Prints the tables of one group of apps. A column of ratios ends with their geometric mean. */
export function printApps(out, group, apps) {
  const table = (title, figures, gains) =>
    out.table(
      `${group}: ${title}`,
      ['App', ...Object.keys(figures), ...Object.keys(gains)],
      [
        ...apps.map((app) => [
          app.name,
          ...Object.values(figures).map((figure) => figure(app)),
          ...Object.values(gains).map((ratio) => times(ratio(app))),
        ]),
        [
          'Geometric mean',
          ...Object.keys(figures).map(() => ''),
          ...Object.values(gains).map((ratio) => times(mean(apps, ratio))),
        ],
      ],
    );
  const load = (name) => (app) => app[name].loadMs;
  const whole = (name) => (app) => app[name].ms;

  table('load time on Node 20, ms', { Node: load('node20'), Corelode: load('warm20') }, { Gain: ratios.node });
  table(
    'load time on Node 26, ms',
    {
      Node: load('node26'),
      'Compile cache': load('cache26'),
      'Bundle and cache': load('bundle26'),
      Corelode: load('warm26'),
    },
    { 'Gain on cache': ratios.cache, 'Gain on bundle': ratios.bundle },
  );
  table(
    'whole process against Bun, ms',
    { 'bun run': whole('bun'), 'Corelode on Node 26': whole('warm26') },
    { Gain: ratios.bun },
  );
  table(
    'whole process on Node 20, ms',
    { Node: whole('node20'), 'First run': whole('first20'), Warm: whole('warm20'), 'One edit': whole('edited20') },
    { 'First / Node': ratios.first, 'Edit / warm': ratios.edited },
  );
  table(
    'peak memory on Node 20, MB',
    { Node: (app) => app.nodeMb, Corelode: (app) => app.warmMb },
    { Ratio: ratios.memory },
  );
}
