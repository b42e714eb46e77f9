// Packs every workload and ten more real packages, checks what the packs print, and times them beside pkg and Bun.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, parse } from 'node:path';
import {
  bin,
  compare,
  corelode,
  geomean,
  node,
  peers,
  picked,
  plain,
  report,
  run,
  scratch,
  times,
  workloads,
} from './support/index.js';

const NODE = 26;
const folder = peers('pack');
const out = scratch();
const programsIn = (path) =>
  readdirSync(path)
    .filter((name) => /\.m?[jt]s$/.test(name) && picked(parse(name).name))
    .map((name) => join(path, name));

/** Packs with default settings, and returns a contender that runs from another folder. */
function packed(entry, ...flags) {
  const file = join(out, flags.includes('--exe') ? 'app' : 'app.cjs');
  const { ms } = run(plain(NODE, [bin, 'pack', entry, '-o', file, ...flags]));
  const command = flags.includes('--exe') ? [file] : [node(NODE), file];
  const env = { CORELODE_CACHE_DIR: scratch() };
  return { command, env, cwd: out, baseline: node(NODE), seconds: ms / 1000, megabytes: statSync(file).size / 1e6 };
}

/** A rival that cannot build the app leaves no file, and so cannot run it either. */
function rival(name, command) {
  const file = join(out, name);
  rmSync(file, { force: true });
  try {
    if (command) run({ command: command(file), cwd: out });
  } catch {}
  return { command: [file], cwd: out, optional: true };
}

const bun = join(folder, 'node_modules/@oven/bun-linux-x64/bin/bun');
const pkg = join(folder, 'node_modules/@yao-pkg/pkg/lib-es5/bin.js');
// pkg needs its own patched Node, which is not on npm. Fetch it once with `npx pkg-fetch -n node24` in bench/peers/pack.
const hasPkgNode = existsSync(process.env.PKG_CACHE_PATH ?? join(homedir(), '.pkg-cache'));

function measure(entry) {
  const isTypeScript = entry.endsWith('.ts');
  const contenders = {
    ...(!isTypeScript && { node: plain(NODE, [entry]) }),
    warm: corelode(NODE, [entry]),
    script: packed(entry),
    exe: packed(entry, '--exe', '--train'),
    bun: rival('bun', (file) => [bun, 'build', '--compile', '--bytecode', entry, '--outfile', file]),
    pkg: rival('pkg', hasPkgNode && ((file) => [node(24), pkg, entry, '-t', 'node24', '-o', file])),
  };
  const expected = isTypeScript ? readFileSync(entry.replace(/ts$/, 'expected.txt'), 'utf8') : undefined;
  const time = compare(contenders, { expected, rounds: 3 });
  return { name: parse(entry).base, ...contenders, time, gain: time.node?.loadMs / time.script.loadMs };
}

const rows = ['cjs', 'esm', 'real', 'ts'].flatMap((kind) => programsIn(join(workloads(), kind))).map(measure);
const others = programsIn(join(folder, 'apps')).map((entry) => {
  const { stdout } = run(plain(NODE, [entry]));
  const packs = [packed(entry), packed(entry, '--exe')];
  const works = (pack) => {
    try {
      return run(pack).stdout === stdout;
    } catch {
      return false;
    }
  };
  return { name: parse(entry).name, packs, works: packs.map(works) };
});

const results = report('pack');
results.table(
  `Packed script on Node ${NODE}`,
  ['App', 'Packing, s', 'Size, MB', 'Node, load ms', 'Script, load ms', 'Gain'],
  rows.map(({ name, script, time, gain }) => [
    name,
    script.seconds,
    script.megabytes,
    time.node?.loadMs,
    time.script.loadMs,
    times(gain),
  ]),
);
results.table(
  'Trained executable, whole process',
  ['App', 'Packing, s', 'Size, MB', 'Warm corelode, ms', 'Executable, ms', 'Bun, ms', 'pkg, ms'],
  rows.map(({ name, exe, time }) => [
    name,
    exe.seconds,
    exe.megabytes,
    time.warm.ms,
    time.exe.ms,
    time.bun.ms,
    time.pkg.ms,
  ]),
);
results.table(
  'Ten more packages, with no flags',
  ['Package', 'Size, MB', 'Script', 'Executable'],
  others.map(({ name, packs, works }) => [name, packs[0].megabytes, ...works.map((ok) => (ok ? 'runs' : 'fails'))]),
);
const working = others.filter(({ works }) => works.every(Boolean)).length;
const slowest = Math.max(...rows.flatMap(({ script, exe }) => [script.seconds, exe.seconds]));
results.targets([
  { measure: 'More packages that run', value: working, atLeast: others.length, unit: '' },
  {
    measure: 'Trained executable against warm corelode',
    value: geomean(rows.map(({ time }) => time.warm.ms / time.exe.ms)),
    atLeast: 1,
  },
  { measure: 'Script against Node, load time', value: geomean(rows.map(({ gain }) => gain)), atLeast: 1.5 },
  { measure: 'Longest packing time', value: slowest, atMost: 5, unit: ' s' },
  {
    measure: 'Size of the express script',
    value: rows.find(({ name }) => name === 'express.js')?.script.megabytes,
    atMost: 2,
    unit: ' MB',
  },
]);
