// `why` against an empty script, `graph` against madge and dependency-cruiser, and what profiling costs and misses.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import {
  bin,
  cold,
  compare,
  corelode,
  geomean,
  median,
  peers,
  picked,
  plain,
  preload,
  preloaded,
  report,
  root,
  roundsOr,
  run,
  scratch,
  times,
  workloads,
} from './support/index.js';

const NODE = 24;
const out = report('explain');
const apps = workloads();
const unchecked = { normalize: () => '' };

function why() {
  const cases = {
    'a package': [['express'], /Resolves to node_modules\/express\/index.js/],
    'an export, by import': [['date-fns/format', '--import'], /Resolves to node_modules\/date-fns\/format.js/],
    'a 9 MB file': [['typescript'], /CommonJS/],
    'a wrong letter case': [['lodash-es/Map'], /Write 'lodash-es\/map'/],
    'a package that is absent': [['left-pad'], /npm install left-pad/],
    'a misspelt package': [['exprss'], /Write 'express'/],
  };
  const rows = [20, NODE].flatMap((major) =>
    Object.entries(cases).map(([name, [args, says]]) => {
      // Exit code 1 is one of the answers. Both contenders start through the same shell.
      const anyExit = ({ command }) => ({ command: ['sh', '-c', '"$@"; exit 0', 'sh', ...command], cwd: apps });
      const ours = anyExit(plain(major, [bin, 'why', ...args]));
      if (!says.test(run(ours).stdout)) throw new Error(`why ${args[0]} gave the wrong answer`);
      const empty = anyExit(plain(major, [join(scratch({ 'empty.js': '' }), 'empty.js')]));
      const time = compare({ ours, empty }, { ...unchecked, rounds: 11 });
      return [`${name}, Node ${major}`, time.empty.ms, time.ours.ms, time.ours.ms / time.empty.ms];
    }),
  );
  out.table('why, ms', ['Question', 'Empty script', 'why', 'Ratio'], rows);
  return Math.max(...rows.map((row) => row[3]));
}

function graph() {
  const tool = (path) => join(peers('explain'), 'node_modules', path);
  // madge does not enter node_modules, so each package is copied out, and all three must list the same files.
  const copied = (folder) => {
    const copy = scratch();
    cpSync(join(apps, 'node_modules', folder), copy, { recursive: true });
    return copy;
  };
  const sources = {
    'three files': [scratch({ 'a.js': "require('./b')", 'b.js': "require('./c')", 'c.js': "require('./a')" }), 'a.js'],
    rxjs: [copied('rxjs/dist/cjs'), 'index.js'],
    'lodash-es': [copied('lodash-es'), 'lodash.js'],
  };
  const normalize = (stdout) => {
    const json = JSON.parse(stdout);
    const files = json.modules?.map((module) => module.file ?? module.source) ?? Object.keys(json);
    return files
      .filter((file) => file.endsWith('.js'))
      .sort()
      .join('\n');
  };
  const rows = Object.entries(sources).map(([name, [cwd, entry]]) => {
    const ours = plain(NODE, [bin, 'graph', entry, '--json'], { cwd });
    const madge = plain(NODE, [tool('madge/bin/cli.js'), entry, '--json'], { cwd });
    const cruiser = plain(NODE, [tool('.bin/depcruise'), entry, '--no-config', '--output-type', 'json'], { cwd });
    const time = compare({ ours, madge, cruiser }, { normalize, rounds: 3, warmUps: 1 });
    const files = String(JSON.parse(run(ours).stdout).modules.length);
    return [
      name,
      files,
      time.ours.ms,
      time.madge.ms,
      time.cruiser.ms,
      Math.min(time.madge.ms, time.cruiser.ms) / time.ours.ms,
    ];
  });
  out.table(
    'graph, ms',
    ['Source', 'Files', 'Corelode', 'madge', 'dependency-cruiser', 'Lead'],
    rows.map((row) => row.with(5, times(row[5]))),
  );
  return Math.min(...rows.map((row) => row[5]));
}

function profile() {
  const entries = ['cjs/express.js', 'cjs/nest.js', 'cjs/jsdom.js', 'esm/lodash-es.mjs'].filter((entry) =>
    picked(entry.match(/\/(.*)\./)[1]),
  );
  const rows = entries.map((name) => {
    const entry = join(apps, name);
    const instructions = JSON.stringify({ output: join(scratch(), 'run.json'), loader: preload, settle: 1000 });
    const recorded = () =>
      plain(NODE, ['-r', join(root, 'dist/inspect/recorder.cjs'), entry], {
        env: { CORELODE_RECORDER: instructions, CORELODE_CACHE_DIR: scratch() },
      });
    const time = compare(
      {
        cold: cold(preloaded(NODE, [entry])),
        coldRecorded: cold(recorded()),
        warm: preloaded(NODE, [entry]),
        warmRecorded: recorded(),
      },
      { warmUps: 1 },
    );

    // The whole is read from a clock of its own, and "other" is whatever the spans missed, so it is left out.
    const shares = Array.from({ length: roundsOr(3) }, () => {
      const loadOnly = scratch({ 'load.mjs': `import ${JSON.stringify(entry)}; process.exit();` });
      const { parts, startUp } = JSON.parse(
        run(corelode(NODE, ['profile', join(loadOnly, 'load.mjs'), '--once', '--json'])).stdout,
      );
      return (parts.locate + parts.compile + parts.execute + parts.builtins + parts.loader) / startUp.cold;
    });
    const added = (start) => 100 * (time[`${start}Recorded`].loadMs / time[start].loadMs - 1);
    return [name, time.cold.loadMs, added('cold'), time.warm.loadMs, added('warm'), 100 * median(shares)];
  });
  out.table(
    'profile',
    ['App', 'Cold load, ms', 'Added, %', 'Warm load, ms', 'Added, %', 'Parts, % of the whole'],
    rows,
  );
  const meanAdded = (column) => 100 * (geomean(rows.map((row) => 1 + row[column] / 100)) - 1);
  return { cold: meanAdded(2), warm: meanAdded(4), missed: Math.max(...rows.map((row) => Math.abs(100 - row[5]))) };
}

const [slowestWhy, leastLead, profiling] = [why(), graph(), profile()];
out.targets([
  { measure: 'why against an empty script, at worst', value: slowestWhy, atMost: 2 },
  { measure: 'graph against the faster peer, at worst', value: leastLead, atLeast: 2 },
  { measure: 'Added to a cold load by profiling', value: profiling.cold, atMost: 10, unit: '%' },
  { measure: 'Added to a warm load by profiling', value: profiling.warm, atMost: 10, unit: '%' },
  { measure: "A profile's parts against the whole, at worst", value: profiling.missed, atMost: 10, unit: '%' },
]);
