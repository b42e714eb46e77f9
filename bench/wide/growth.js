import { join } from 'node:path';
import { age, cold, compare, corelode, editing, peakMemory, plain } from '../support/index.js';
import { generatedApp } from './generated-app.js';

async function measure(kind, count) {
  const dir = generatedApp(kind, count);
  await age();
  const args = [join(dir, 'main.js')];
  const [node, warm] = [plain(20, args), corelode(20, args)];
  const settings = { rounds: 3, warmUps: 1 };
  const timed = compare({ node, first: cold(corelode(20, args)), warm }, settings);
  const memory = { nodeMb: peakMemory(node), warmMb: peakMemory(warm) };
  const before = editing(join(dir, 'node_modules/package-1/lib/20.js'));
  return { kind, count, ...timed, ...memory, ...compare({ edited: { ...warm, before } }, settings) };
}

/** How time and memory grow from 2,000 modules to 20,000. */
export async function growth(out) {
  const pairs = [];
  for (const kind of ['cjs', 'esm']) pairs.push([await measure(kind, 2_000), await measure(kind, 20_000)]);
  out.table(
    'Generated apps on Node 20: load time in ms, peak memory in MB',
    ['App', 'Node', 'First run', 'Warm', 'One edit', 'Memory, Node', 'Memory, warm'],
    pairs
      .flat()
      .map((app) => [
        `${app.kind}, ${app.count} modules`,
        ...[app.node, app.first, app.warm, app.edited].map(({ loadMs }) => loadMs),
        app.nodeMb,
        app.warmMb,
      ]),
  );
  out.targets(
    pairs.flatMap(([small, large]) => [
      { measure: `${large.kind}: growth of a warm load`, value: large.warm.loadMs / small.warm.loadMs, atMost: 11 },
      { measure: `${large.kind}: growth of a first load`, value: large.first.loadMs / small.first.loadMs, atMost: 11 },
      { measure: `${large.kind}: growth of memory`, value: large.warmMb / small.warmMb, atMost: 11 },
      { measure: `${large.kind}: one edit / warm, large app`, value: large.edited.ms / large.warm.ms, atMost: 1.3 },
    ]),
  );
}
