import { join } from 'node:path';
import { age, compare, picked, plain, preloaded, report, scratch, workloads } from './support/index.js';
import { mean, measureApps, printApps, ratios } from './support/start-up.js';

const out = report('cjs');
const folder = join(workloads(), 'cjs');
const empty = join(scratch({ 'empty.js': '' }), 'empty.js');
await age();

const apps = await measureApps(folder);
if (apps.length > 0) {
  out.data(apps);
  printApps(out, 'CommonJS', apps);
  out.targets([
    { measure: 'Load time against Node 20', value: mean(apps, ratios.node), atLeast: 2.3 },
    { measure: 'The same, stretch', value: mean(apps, ratios.node), atLeast: 3.5 },
    { measure: 'The same, worst app', value: Math.min(...apps.map(ratios.node)), atLeast: 1.5 },
    { measure: 'Load time against the compile cache', value: mean(apps, ratios.cache), atLeast: 1.75 },
    { measure: 'The same, stretch', value: mean(apps, ratios.cache), atLeast: 2.5 },
    { measure: 'Load time against a bundle with the cache', value: mean(apps, ratios.bundle), atLeast: 1.6 },
    { measure: 'Whole process against bun run', value: mean(apps, ratios.bun), atLeast: 1.5 },
    { measure: 'First run / Node 20', value: mean(apps, ratios.first), atMost: 1.4 },
    { measure: 'Start after one edit / warm start', value: mean(apps, ratios.edited), atMost: 1.3 },
    { measure: 'Peak memory / Node 20', value: mean(apps, ratios.memory), atMost: 1.15 },
  ]);
}

if (picked('empty')) {
  const targets = [20, 26].map((major) => {
    const { node, ours } = compare({ node: plain(major, [empty]), ours: preloaded(major, [empty]) }, { rounds: 41 });
    return { measure: `Empty script with the preload / Node ${major}`, value: ours.ms / node.ms, atMost: 1.2 };
  });
  out.targets(targets);
}
