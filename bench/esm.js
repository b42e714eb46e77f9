import { join } from 'node:path';
import { age, corelode, peers, picked, plain, report, run, sample, scratch, workloads } from './support/index.js';
import { mean, measureApps, printApps, ratios } from './support/start-up.js';

const out = report('esm');
const folders = [join(workloads(), 'esm'), peers('start')];
await age();

const apps = await measureApps(folders[0]);
const untuned = await measureApps(folders[1]);
out.data([...apps, ...untuned]);
if (untuned.length > 0) printApps(out, 'ES modules not tuned on', untuned);
if (apps.length > 0) {
  printApps(out, 'ES modules', apps);
  out.targets([
    { measure: 'Load time against Node 20', value: mean(apps, ratios.node), atLeast: 3.5 },
    { measure: 'The same, stretch', value: mean(apps, ratios.node), atLeast: 8 },
    { measure: 'Load time against the compile cache', value: mean(apps, ratios.cache), atLeast: 2.5 },
    { measure: 'The same, stretch', value: mean(apps, ratios.cache), atLeast: 8 },
    { measure: 'Whole process / a bundle with the cache', value: mean(apps, ratios.bundleProcess), atMost: 1.15 },
    { measure: 'Whole process against bun run', value: mean(apps, ratios.bun), atLeast: 1 },
    { measure: 'First run / Node 20', value: mean(apps, ratios.first), atMost: 2 },
    { measure: 'Start after one edit / warm start', value: mean(apps, ratios.edited), atMost: 1.3 },
  ]);
}

const LIBRARY = `
export const factor = 31;
export let offset = 1;
export function mix(a, b) { return (Math.imul(a, factor) + b) | 0; }
export function shift() { offset++; }`;

/** A loop over imported names, which prints its answer, then its own time on standard error. */
const hotLoop = (imports, prefix = '') => `${imports}
export function loop(count) {
  let hash = 0;
  for (let i = 0; i < count; i++) hash = ${prefix}mix(hash, i) + ${prefix}offset + ${prefix}factor | 0;
  return hash;
}
for (let i = 0; i < 50; i++) { ${prefix}shift(); loop(1e4); }
const started = performance.now();
console.log(loop(1e8));
console.error(performance.now() - started);`;

const named = "import { factor, mix, offset, shift } from './library.mjs';";
const loops = {
  'named imports': { 'library.mjs': LIBRARY, 'main.mjs': hotLoop(named) },
  'a namespace': { 'library.mjs': LIBRARY, 'main.mjs': hotLoop("import * as all from './library.mjs';", 'all.') },
  'a cycle': { 'library.mjs': `import './main.mjs';${LIBRARY}`, 'main.mjs': hotLoop(named) },
};

function hotLoopTarget(major, [shape, files]) {
  const args = [join(scratch(files), 'main.mjs')];
  const contenders = [plain(major, args), corelode(major, args)];
  const [expected, actual] = contenders.map((contender) => run(contender).stdout);
  if (actual !== expected) throw new Error(`The loop over ${shape} gave ${actual} in place of ${expected}`);
  const [node, ours] = contenders.map((contender) => () => Number.parseFloat(run(contender).stderr));
  const ms = sample({ node, ours }, { rounds: 7 });
  return { measure: `Hot loop over ${shape} / Node ${major}`, value: ms.ours / ms.node, atMost: 1.05 };
}

if (picked('hot-loop')) {
  out.targets([20, 26].flatMap((major) => Object.entries(loops).map((loop) => hotLoopTarget(major, loop))));
}
