import { chainTo, cycles } from '../chains.js';
import { duplicatesAmong, groupBy, type Package, Packages, shown } from '../packages.js';
import { advise } from './advice.js';
import type { ModuleProfile, PackageProfile, Parts, Profile, Timed, Times } from './profile.js';
import type { Recording } from './recording.js';
import { type Loaded, replay } from './replay.js';

export interface Runs {
  readonly cold: Recording;
  readonly warm?: Recording;
  readonly plain?: Recording;
  readonly exitCode: number;
}

const NO_TIME: Times = { locate: 0, compile: 0, execute: 0, own: 0, total: 0 };

const isBuiltin = ({ id }: { id: string }): boolean => id.startsWith('node:');
const rounded = (time: number): number => Math.round(time * 1000) / 1000;

export function summarise(runs: Runs, entry: string, root: string): Profile {
  const catalogue = new Packages(root);
  const packageOf = (module: Loaded): Package | undefined => (isBuiltin(module) ? undefined : catalogue.of(module.id));
  const replayed = replay(runs.cold.events);
  const loaded = replayed.modules;
  const cold = measure(replayed, runs.cold.time, packageOf);
  const warm = runs.warm && measure(replay(runs.warm.events), runs.warm.time, packageOf);
  const timed = (key: string | Package): Timed<Times> => ({
    ...(cold.times.get(key) as Times),
    ...(warm && { warm: warm.times.get(key) ?? NO_TIME }),
  });

  const files = loaded.map(({ id }) => shown(id, root));
  const fileAt = (place: number): string => files[place] as string;
  const all = loaded.map((module, order): ModuleProfile => {
    const directory = packageOf(module)?.directory;
    return {
      file: fileAt(order),
      package: directory && shown(directory, root),
      importer: module.importer === undefined ? undefined : fileAt(module.importer),
      order,
      ...timed(module.id),
    };
  });

  const packages: PackageProfile[] = [];
  for (const [owner, places] of groupBy(loaded.keys(), (place) => packageOf(loaded[place] as Loaded))) {
    if (owner === undefined) continue;
    const chain = chainTo(places[0] as number, (place) => loaded[place]?.importer).map(fileAt);
    packages.push({
      ...owner,
      directory: shown(owner.directory, root),
      modules: places.length,
      ...timed(owner),
      chain,
    });
  }
  packages.sort((a, b) => b.own - a.own);

  const imports = loaded.map((module) => [...module.imports]);
  const facts = {
    entry: files[0] ?? entry,
    root,
    node: process.version,
    ending: runs.cold.ending,
    exitCode: runs.exitCode,
    handedOver: runs.cold.handedOver,
    startUp: {
      plain: runs.plain && rounded(runs.plain.time),
      cold: rounded(runs.cold.time),
      warm: runs.warm && rounded(runs.warm.time),
    },
    parts: { ...cold.parts, ...(warm && { warm: warm.parts }) },
    modules: all.filter((module) => module.package !== undefined),
    builtins: all.filter((module) => module.package === undefined),
    packages,
    cycles: cycles(imports, fileAt),
    duplicates: duplicatesAmong(packages),
  };
  return { ...facts, advice: advise(facts, all, imports) };
}

/** One run's times, by module id and by package. */
function measure(
  { modules: loaded, loader }: ReturnType<typeof replay>,
  whole: number,
  packageOf: (module: Loaded) => Package | undefined,
): { times: Map<string | Package, Times>; parts: Parts } {
  const times = new Map<string | Package, Times>();
  const parts: Parts = { locate: 0, compile: 0, execute: 0, builtins: 0, loader, other: whole - loader };
  const timesOf = (key: string | Package): Times =>
    times.get(key) ?? (times.set(key, { ...NO_TIME }).get(key) as Times);

  // Backwards, so that a module's total is complete before it is added to its importer's.
  for (const module of loaded.toReversed()) {
    const owner = packageOf(module);
    const sums = owner === undefined ? [timesOf(module.id)] : [timesOf(module.id), timesOf(owner)];
    for (const phase of ['locate', 'compile', 'execute'] as const) {
      for (const sum of sums) {
        sum[phase] += module[phase];
        sum.own += module[phase];
      }
      parts[owner === undefined ? 'builtins' : phase] += module[phase];
      parts.other -= module[phase];
    }
    const mine = timesOf(module.id);
    mine.total += mine.own;
    if (module.importer !== undefined) timesOf((loaded[module.importer] as Loaded).id).total += mine.total;
  }
  for (const [module, owner] of waysIn(loaded, packageOf)) timesOf(owner).total += timesOf(module.id).total;

  // Whole time leaves out waiting, which a span includes: a module that waits on a child process can outweigh it.
  parts.other = Math.max(0, parts.other);
  for (const figures of [parts, ...times.values()]) {
    for (const [name, time] of Object.entries(figures)) Object.assign(figures, { [name]: rounded(time) });
  }
  return { times, parts };
}

/** The modules with no other of their package above them, whose totals make up the package's without overlap. */
function* waysIn(
  loaded: readonly Loaded[],
  packageOf: (module: Loaded) => Package | undefined,
): Generator<[Loaded, Package]> {
  const above: ReadonlySet<Package>[] = [];
  for (const module of loaded) {
    const entered = (module.importer === undefined ? undefined : above[module.importer]) ?? new Set<Package>();
    const owner = packageOf(module);
    const isWayIn = owner !== undefined && !entered.has(owner);
    above.push(isWayIn ? new Set(entered).add(owner) : entered);
    if (isWayIn) yield [module, owner];
  }
}
