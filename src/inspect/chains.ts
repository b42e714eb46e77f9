/** Who imports whom: `imports[n]` lists the modules that module `n` asks for. Nothing here recurses, so depth is no limit. */
export type Imports = readonly (readonly number[])[];

/**
 * Each module that can be reached from `starts`, nearest first, with the importer on a shortest chain to it.
 * Only the edges that `follows` accepts are used.
 */
export function reach(
  imports: Imports,
  starts: readonly number[],
  follows: (from: number, to: number) => boolean = () => true,
): Map<number, number | undefined> {
  const importers = new Map<number, number | undefined>(starts.map((start) => [start, undefined]));
  for (const from of importers.keys()) {
    for (const to of imports[from] ?? []) if (!importers.has(to) && follows(from, to)) importers.set(to, from);
  }
  return importers;
}

/** From the module that has no importer down to `last`. */
export function chainTo<T>(last: T, importerOf: (module: T) => T | undefined): T[] {
  const chain: T[] = [];
  for (let module: T | undefined = last; module !== undefined; module = importerOf(module)) chain.push(module);
  return chain.reverse();
}

export interface Cycle<T> {
  /** Modules that can all reach each other. */
  readonly modules: T[];
  /** The shortest way from the first of them back to itself, which is named at both ends. */
  readonly loop: T[];
}

/** The cycles, largest first, with modules given by `nameOf`. */
export function cycles<T>(imports: Imports, nameOf: (module: number) => T): Cycle<T>[] {
  return components(imports)
    .filter((members) => members.length > 1 || members.some((member) => imports[member]?.includes(member)))
    .map((members) => members.sort((a, b) => a - b))
    .sort((a, b) => b.length - a.length)
    .map((members) => ({ modules: members.map(nameOf), loop: shortestLoop(imports, members).map(nameOf) }));
}

function shortestLoop(imports: Imports, members: readonly number[]): number[] {
  const first = members[0] as number;
  const inside = new Set(members);
  const importers = reach(imports, [first], (_, to) => inside.has(to));
  const last = [...importers.keys()].find((module) => imports[module]?.includes(first)) as number;
  return [...chainTo(last, (module) => importers.get(module)), first];
}

/** Strongly connected components, by Kosaraju's two passes. */
function components(imports: Imports): number[][] {
  const importers = imports.map((): number[] => []);
  for (const [from, targets] of imports.entries()) for (const to of targets) importers[to]?.push(from);

  const placed = new Set<number>();
  const found: number[][] = [];
  for (const start of finishingOrder(imports).reverse()) {
    if (placed.has(start)) continue;
    const members = [...reach(importers, [start], (_, to) => !placed.has(to)).keys()];
    for (const member of members) placed.add(member);
    found.push(members);
  }
  return found;
}

function finishingOrder(imports: Imports): number[] {
  const order: number[] = [];
  const seen = new Set<number>();
  const stack: [module: number, rest: Iterator<number, undefined>][] = [[-1, imports.keys()]];
  for (let top = stack.at(-1); top !== undefined; top = stack.at(-1)) {
    const next = top[1].next().value;
    if (next === undefined) {
      stack.pop();
      if (stack.length > 0) order.push(top[0]);
    } else if (!seen.has(next)) {
      seen.add(next);
      stack.push([next, (imports[next] ?? []).values()]);
    }
  }
  return order;
}
