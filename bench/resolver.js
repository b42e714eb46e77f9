// Every request that the workloads make, resolved in a new process and then again.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { median, node, peers, plain, report, run, sample, scratch, workloads } from './support/index.js';

const NAMES = ['node', 'corelode', 'oxc-resolver', 'enhanced-resolve'];
const folder = peers('resolver');
const requests = join(scratch(), 'requests.jsonl');
for (const kind of ['cjs', 'esm']) {
  for (const app of readdirSync(join(workloads(), kind))) {
    const args = ['-r', join(folder, 'record.cjs'), join(workloads(), kind, app)];
    run(plain(26, args, { cwd: workloads(), env: { REQUESTS: requests } }));
  }
}

const out = report('resolver');
for (const major of [20, 26]) {
  const command = [node(major), '--experimental-import-meta-resolve', join(folder, 'pass.mjs')];
  const passes = Object.fromEntries(NAMES.map((name) => [name, []]));
  const sampler = (name) => () => {
    passes[name].push(JSON.parse(run({ command: [...command, name, requests] }).stdout));
    return passes[name].at(-1).firstMs;
  };
  const first = sample(Object.fromEntries(NAMES.map((name) => [name, sampler(name)])));
  const [{ answers: expected }] = passes.node;
  const repeat = (name) => (median(passes[name].map(({ repeatMs }) => repeatMs)) * 1000) / expected.length;
  const wrong = (name) => passes[name][0].answers.filter((answer, index) => answer !== expected[index]).length;

  out.table(
    `${expected.length} requests on Node ${major}`,
    ['Resolver', 'First pass, ms', 'Repeated, µs each', "Answers unlike Node's"],
    NAMES.map((name) => [name, first[name], repeat(name), String(wrong(name))]),
  );
  out.targets([
    {
      measure: `First pass against oxc-resolver, Node ${major}`,
      value: first['oxc-resolver'] / first.corelode,
      atLeast: 0.8,
    },
    {
      measure: `Repeated against oxc-resolver, Node ${major}`,
      value: repeat('oxc-resolver') / repeat('corelode'),
      atLeast: 4,
    },
    { measure: `Answers unlike those of Node ${major}`, value: wrong('corelode'), atMost: 0, unit: '' },
  ]);
}
