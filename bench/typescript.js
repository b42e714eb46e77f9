import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  age,
  cold,
  compare,
  corelode,
  editableCopy,
  editing,
  peers,
  picked,
  plain,
  report,
  scratch,
  workloads,
} from './support/index.js';

if (picked('nest')) {
  const out = report('typescript');
  const cwd = join(workloads(), 'ts');
  const packages = join(peers('start'), 'node_modules');
  const copy = editableCopy(join(cwd, 'nest.ts'));
  await age();

  const rival = (args, env) =>
    plain(20, [...args, 'nest.ts'], { cwd, env: { TMPDIR: scratch(), ...env }, optional: true });
  const rivals = {
    jiti: rival([join(packages, 'jiti/lib/jiti-cli.mjs')], { JITI_TSCONFIG_PATHS: 'true' }),
    tsx: rival(['--import', join(packages, 'tsx/dist/loader.mjs')]),
    '@swc-node/register': rival(['--require', join(packages, '@swc-node/register')]),
  };
  const timed = compare(
    {
      Corelode: corelode(20, ['nest.ts'], { cwd }),
      'Corelode, first run': cold(corelode(20, ['nest.ts'], { cwd })),
      'Corelode, one edit': corelode(20, [copy], { cwd, before: editing(copy) }),
      ...rivals,
    },
    { expected: readFileSync(join(cwd, 'nest.expected.txt'), 'utf8'), rounds: 9 },
  );

  out.data(timed);
  out.table(
    'nest.ts on Node 20, ms (n/a: cannot run it)',
    ['Runner', 'Load time', 'Whole process'],
    Object.entries(timed).map(([name, { loadMs, ms }]) => [name, loadMs, ms]),
  );
  const rivalTimes = Object.keys(rivals).map((name) => timed[name].loadMs);
  const fastest = Math.min(...rivalTimes.filter(Number.isFinite));
  out.targets([
    { measure: 'Load time against the fastest rival', value: fastest / timed.Corelode.loadMs, atLeast: 2.5 },
  ]);
}
