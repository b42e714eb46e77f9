import type { Import } from '../../compile/esm/record.js';
import { type Binding, type EsModule, NAMESPACE } from './module.js';

export type Resolution = Binding | null | 'ambiguous';

/** Below this many exports, a search costs less than building a table. */
const FEW = 8;
const tables = new WeakMap<readonly string[], Map<string, number>>();

function indexOfName(names: readonly string[], name: string): number {
  if (names.length <= FEW) return names.indexOf(name);
  let table = tables.get(names);
  if (table === undefined) {
    table = new Map();
    for (let index = 0; index < names.length; index++) table.set(names[index] as string, index);
    tables.set(names, table);
  }
  return table.get(name) ?? -1;
}

/** The specification's ResolveExport, without recursion, since chains of re-exports can be thousands long. */
export function resolveExport(module: EsModule, name: string): Resolution {
  const target = module.record.targets[indexOfName(module.record.names, name)];
  if (typeof target === 'number') return { module, slot: target };
  module.resolved ??= new Map();
  let resolution = module.resolved.get(name);
  if (resolution === undefined) {
    resolution = search(module, name);
    module.resolved.set(name, resolution);
  }
  return resolution;
}

function search(start: EsModule, startName: string): Resolution {
  const seen = new Map<EsModule, string[]>();
  const queue: [EsModule, string][] = [[start, startName]];
  let found: Binding | null = null;
  for (let at = 0; at < queue.length; at++) {
    const { 0: module, 1: name } = queue[at] as [EsModule, string];
    const names = seen.get(module);
    if (names?.includes(name)) continue;
    seen.set(module, names === undefined ? [name] : [...names, name]);
    let next = module.resolved?.get(name);
    if (next === undefined) {
      const target = module.record.targets[indexOfName(module.record.names, name)];
      if (typeof target === 'number') next = { module, slot: target };
      else if (target?.length === 1) next = { module: dependencyOf(module, target), slot: NAMESPACE };
      else if (target !== undefined) queue.push([dependencyOf(module, target), target[1] as string]);
      else if (name !== 'default') for (const source of starSources(module, name)) queue.push([source, name]);
    }
    if (next === 'ambiguous' || (next && found && (next.module !== found.module || next.slot !== found.slot)))
      return 'ambiguous';
    found ??= next ?? null;
  }
  return found;
}

export function dependencyOf(module: EsModule, entry: Import): EsModule {
  return module.dependencies[entry[0]] as EsModule;
}

/** Those of the module's `export *` requests that may have this name. An index may have hundreds. */
function starSources(module: EsModule, name: string): readonly EsModule[] {
  if (module.record.stars.length === 0) return [];
  if (module.starred === undefined) {
    const starred = new Map<string, EsModule[]>();
    const deeper: EsModule[] = [];
    for (const request of module.record.stars) {
      const source = module.dependencies[request] as EsModule;
      if (source.record.stars.length > 0) deeper.push(source);
      else for (const each of source.record.names) starred.get(each)?.push(source) ?? starred.set(each, [source]);
    }
    // `default` is never asked of a star, so its key is free to hold the sources that have stars of their own.
    module.starred = starred.set('default', deeper);
  }
  return [...(module.starred.get(name) ?? []), ...(module.starred.get('default') ?? [])];
}

/** The names of the module's namespace, sorted as there, with where each leads. */
export function namespaceEntries(start: EsModule): [string, Binding][] {
  const names = new Set(start.record.names);
  const modules = new Set([start]);
  for (const module of modules) {
    for (const name of module.record.names) if (name !== 'default') names.add(name);
    for (const request of module.record.stars) modules.add(module.dependencies[request] as EsModule);
  }
  return [...names].sort().flatMap((name): [string, Binding][] => {
    const binding = resolveExport(start, name);
    return binding === null || binding === 'ambiguous' ? [] : [[name, binding]];
  });
}
