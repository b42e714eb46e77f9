// Where a warm start's time goes, by V8's sampling profiler. What is not Corelode's is the floor for any loader.
import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { corelode, median, picked, report, roundsOr, run, scratch, workloads } from './support/index.js';

const PARTS = ['Corelode', 'Saved code', "Node's modules", 'Garbage collection', "The modules' code"];
const [OWN, SAVED_CODE, BUILT_IN, GARBAGE, MODULES] = PARTS;

/** The part that a sample belongs to, from its stack, innermost frame first. Undefined for Node's own start and idling. */
function partOf(stack) {
  if (stack[0].functionName === '(garbage collector)') return GARBAGE;
  for (const [depth, { url, functionName }] of stack.entries()) {
    if (functionName === 'compileForInternalLoader') return BUILT_IN;
    if (/^node:internal\/corelode|dist\/corelode\.cjs$/.test(url)) {
      if (functionName === 'parseJson') return MODULES;
      // No module runs inside either: a script is restored before it is called, and so is the index as it is opened.
      const callers = stack.slice(depth).flatMap((frame) => (frame.url === url ? frame.functionName : []));
      return callers.includes('restore') && !callers.includes('open') ? SAVED_CODE : OWN;
    }
    if (url !== '' && !url.startsWith('node:')) return MODULES;
  }
  // Callbacks that Node runs for the app, as against its own start.
  return stack.some(({ url }) => url.startsWith('node:')) &&
    !stack.some(({ url }) => url.startsWith('node:internal/main/'))
    ? MODULES
    : undefined;
}

function split({ nodes, samples, timeDeltas }) {
  const parents = new Map(nodes.flatMap((node) => (node.children ?? []).map((child) => [child, node])));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const totals = Object.fromEntries(PARTS.map((part) => [part, 0]));
  samples.forEach((id, index) => {
    const stack = [];
    for (let node = byId.get(id); node; node = parents.get(node.id)) stack.push(node.callFrame);
    const part = partOf(stack);
    if (part) totals[part] += timeDeltas[index + 1] ?? 0;
  });
  return totals;
}

const rows = [];
for (const folder of ['cjs', 'esm'].map((name) => join(workloads(), name))) {
  for (const file of readdirSync(folder).filter((name) => picked(parse(name).name))) {
    const profiles = scratch();
    const flags = ['--cpu-prof', '--cpu-prof-interval=250', `--cpu-prof-dir=${profiles}`, '--cpu-prof-name=it.json'];
    const {
      command: [node, ...args],
      ...rest
    } = corelode(20, [join(folder, file)]);
    const splits = Array.from({ length: 2 + roundsOr(7) }, () => {
      run({ ...rest, command: [node, ...flags, ...args] });
      return split(JSON.parse(readFileSync(join(profiles, 'it.json'), 'utf8')));
    }).slice(2);
    const medians = PARTS.map((part) => median(splits.map((totals) => totals[part])));
    const whole = medians.reduce((sum, time) => sum + time);
    rows.push([parse(file).name, ...medians.map((time) => (100 * time) / whole)]);
  }
}

const out = report('floor');
const means = PARTS.map((_, index) => rows.reduce((sum, row) => sum + row[index + 1], 0) / rows.length);
const percent = ([name, ...shares]) => [name, ...shares.map((share) => `${share.toFixed(0)}%`)];
out.table('Shares of warm load time on Node 20', ['App', ...PARTS], [...rows, ['Mean', ...means]].map(percent));
out.targets([{ measure: "Corelode's own work", value: means[0], atMost: 10, unit: '%' }]);
