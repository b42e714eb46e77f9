// Inputs far larger than real use: each must give Node's output in time and memory of the same order.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  age,
  cold,
  compare,
  corelode,
  editing,
  peakMemory,
  picked,
  plain,
  report,
  run,
  scratch,
} from './support/index.js';

const out = report('sizes');
const rows = [];
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));

async function measure(name, files, args) {
  const cwd = scratch(files);
  await age();
  const contenders = {
    node: plain(20, args, { cwd }),
    first: cold(corelode(20, args, { cwd })),
    warm: corelode(20, args, { cwd }),
  };
  const timed = compare(contenders, { rounds: 3, warmUps: 1 });
  rows.push([name, ...Object.values(timed).map(({ ms }) => ms), ...Object.values(contenders).map(peakMemory)]);
}

/** A function of 1,000 bytes. */
const filler = (id) => `function f${id}(a) { ${`a = (a * 31 + ${id}) % 9973; `.repeat(33)} return a; }`.padEnd(999);

if (picked('module')) {
  const body = `${repeat(50_000, filler).join('\n')} console.log(f49999(1));`;
  await measure('A CommonJS module of 50 MB', { 'main.cjs': body }, ['main.cjs']);
  await measure('An ES module of 50 MB', { 'main.mjs': `${body} export { f1 };` }, ['main.mjs']);
}

const LONGEST = 2 ** 14;
const CHAINS = {
  cjs: {
    link: (depth) => `exports.depth = require('./${depth - 1}.cjs').depth + 1;`,
    end: 'exports.depth = 0;',
  },
  mjs: {
    link: (depth) => `import { depth as below } from './${depth - 1}.mjs'; export const depth = below + 1;`,
    end: 'export const depth = 0;',
  },
};

/** The longest chain that loads, to the nearest 16. */
function deepest(contenderFor) {
  const loads = (depth) => {
    try {
      return run(contenderFor(depth)).stdout === `${depth}\n`;
    } catch {
      return false;
    }
  };
  let depth = 0;
  for (let step = LONGEST / 2; step >= 16; step /= 2) if (loads(depth + step)) depth += step;
  return depth;
}

const depths = [];
for (const [kind, { link, end }] of picked('chain') ? Object.entries(CHAINS) : []) {
  const files = Object.fromEntries(repeat(LONGEST, (depth) => [`${depth}.${kind}`, depth === 0 ? end : link(depth)]));
  files['main.cjs'] = `import('./' + process.argv[2] + '.${kind}').then(({ depth }) => console.log(depth));`;
  const cwd = scratch(files);
  const [node, ours] = [plain, corelode].map((make) => deepest((depth) => make(20, ['main.cjs', depth], { cwd })));
  depths.push({ measure: `Deepest chain of .${kind} files, against Node's`, value: ours, atLeast: node, unit: '' });
  const shared = Math.min(node, ours);
  await measure(`A chain of ${shared} .${kind} files`, files, ['main.cjs', shared]);
}

if (picked('folder')) {
  const files = Object.fromEntries(repeat(100_000, (id) => [`many/${id}.js`, `module.exports = ${id};`]));
  files['main.js'] = `let sum = 0;
    for (let id = 0; id < 100_000; id += 1000) sum += require('./many/' + id);
    console.log(sum);`;
  await measure('100 modules from a folder of 100,000', files, ['main.js']);
}

if (rows.length > 0) {
  const states = ['Node', 'First run', 'Warm'];
  const head = ['Input', ...['ms', 'MB'].flatMap((unit) => states.map((state) => `${state}, ${unit}`))];
  out.table('Whole process on Node 20', head, rows);
}
if (depths.length > 0) out.targets(depths);

if (picked('store')) {
  const cwd = scratch(Object.fromEntries(repeat(1001, (id) => [`${id}.js`, `console.log(${id});`])));
  const full = { cwd, env: { CORELODE_CACHE_DIR: scratch() } };
  for (let id = 1; id <= 1000; id++) run(corelode(20, [`${id}.js`], full));
  const bare = { cwd, env: { CORELODE_CACHE_DIR: scratch() } };
  const timed = [bare, full].map((store) => {
    const start = corelode(20, ['0.js'], store);
    const saving = corelode(20, ['1.js'], { ...store, before: editing(join(cwd, '1.js')) });
    const [warm, saved] = [start, saving].map((one) => compare({ one }, { rounds: 11 }).one);
    const { list } = compare({ list: corelode(20, ['cache', 'list'], store) }, { normalize: () => '' });
    return [`${readdirSync(store.env.CORELODE_CACHE_DIR).length} files`, warm.ms, saved.ms, list.ms];
  });
  out.table('By the size of the store, ms', ['Store', 'Warm start', 'Start that saves', 'cache list'], timed);
}
