import { type Imports, reach } from '../chains.js';
import { groupBy } from '../packages.js';
import { count, duration, list, shellWord } from '../words.js';
import type { Advice, ModuleProfile, Profile, Times } from './profile.js';

type Facts = Omit<Profile, 'advice'>;
/** How much sooner plain Node would start without something that took these times cold. */
type Worth = (times: Times) => number;

const MOST_CHANGES = 4;
/** A smaller share of start-up, or fewer milliseconds, is lost in the difference between one run and the next. */
const LEAST_SHARE = 0.03;
const LEAST_TIME = 2;
/** A module that asks for this many of its package's files, and does little itself, is an index of them. */
const INDEX_SIZE = 40;

/**
 * The few changes that would save most, after the one that was measured and needs no edit.
 * `modules` holds the built-in ones too, in the order that `imports` uses.
 */
export function advise(facts: Facts, modules: readonly ModuleProfile[], imports: Imports): Advice[] {
  const least = Math.max(LEAST_TIME, facts.startUp.cold * LEAST_SHARE);
  // A cold start also pays for making the image, which no edit would save. Running code costs the same everywhere.
  const { cold, plain = cold } = facts.startUp;
  const { execute, builtins, other, locate, compile } = facts.parts;
  const share = Math.min(1, Math.max(0, plain - execute - builtins - other) / (locate + compile || 1));
  const worth: Worth = (times) => times.execute + (times.locate + times.compile) * share;
  return [
    ...useAnImage(facts),
    ...loadLess(facts, modules, imports, least, worth),
    ...dedupe(facts, worth),
    ...lighten(facts),
  ]
    .filter(({ saves }) => saves >= least)
    .sort((a, b) => Number(b.kind === 'run') - Number(a.kind === 'run') || b.saves - a.saves)
    .slice(0, MOST_CHANGES)
    .map((advice) => ({ ...advice, saves: Math.round(advice.saves * 10) / 10 }));
}

function* useAnImage({ entry, startUp: { plain, warm } }: Facts): Generator<Advice> {
  if (plain === undefined || warm === undefined) return;
  yield {
    kind: 'run',
    change: `Start it with: corelode ${shellWord(entry)}`,
    reason: 'later starts load from an image, with no change to the app',
    saves: plain - warm,
  };
}

/**
 * For each package that the app's own files import: what would not load at all without those imports. That is less
 * than the package's total when something else needs the same modules.
 */
function* loadLess(
  facts: Facts,
  modules: readonly ModuleProfile[],
  imports: Imports,
  least: number,
  worth: Worth,
): Generator<Advice> {
  const at = (place: number): ModuleProfile => modules[place] as ModuleProfile;
  const home = modules[0]?.package;
  const starts = modules.filter(({ importer }) => importer === undefined).map(({ order }) => order);
  const waysOut = modules
    .filter((module) => module.package === home)
    .flatMap(({ order }) => (imports[order] ?? []).map((to) => ({ from: at(order), to: at(to) })));
  const byPackage = groupBy(waysOut, ({ to }) => to.package);

  for (const dependency of facts.packages) {
    const edges = byPackage.get(dependency.directory);
    if (edges === undefined || dependency.directory === home || dependency.total < least) continue;
    const kept = reach(
      imports,
      starts,
      (from, to) => at(from).package !== home || at(to).package !== dependency.directory,
    );
    const dropped = modules.filter(({ order }) => !kept.has(order));
    const saves = dropped.reduce((sum, module) => sum + worth(module), 0);
    const importers = list([...new Set(edges.map(({ from }) => from.file))], 2);
    const reason = `if start-up can do without it and its ${count(dropped.length, 'module')}`;
    const isIndex = ({ to }: (typeof edges)[number]): boolean =>
      to.execute < to.total / 10 &&
      (imports[to.order] ?? []).filter((place) => at(place).package === to.package).length >= INDEX_SIZE;
    yield edges.some(isIndex)
      ? {
          kind: 'narrow',
          change: `Import only the parts of ${dependency.name} that are used, in ${importers}`,
          reason: `its index brings in ${count(dropped.length, 'module')}`,
          saves,
        }
      : { kind: 'defer', change: `Load ${dependency.name} on first use, in ${importers}`, reason, saves };
  }
}

function* dedupe({ duplicates }: Facts, worth: Worth): Generator<Advice> {
  for (const { name, copies } of duplicates) {
    const versions = [...new Set(copies.map(({ version }) => version ?? 'no version'))];
    yield {
      kind: 'dedupe',
      change: `Keep one copy of ${name}`,
      reason: `${copies.length} are loaded (${list(versions, 4)}); npm explain ${shellWord(name)} shows who wants each`,
      // The copies come slowest first, and that one is taken to stay.
      saves: copies.slice(1).reduce((sum, copy) => sum + worth(copy), 0),
    };
  }
}

function* lighten({ modules }: Facts): Generator<Advice> {
  for (const { file, execute } of modules.filter((module) => module.package === modules[0]?.package)) {
    yield {
      kind: 'lighten',
      change: `Move work out of the top level of ${file}`,
      reason: `it runs for ${duration(execute)} as it loads, not counting what it imports`,
      saves: execute,
    };
  }
}
