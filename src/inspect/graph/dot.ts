import { printable } from '../terminal.js';
import type { Graph } from './graph.js';

/** Graphviz reads backslashes and HTML entities in a name, as well as quotes. */
function quoted(name: string): string {
  return `"${printable(name).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;')}"`;
}

/** The files for Graphviz, with cycles in red and requests that do not hold up a load dashed. With `chains`, only those. */
export function dot({ modules, cycles }: Graph, chains?: readonly string[][]): string {
  const cycleOf = new Map(cycles.flatMap((cycle) => cycle.modules.map((file) => [file, cycle])));
  const edge = (from: string, to: string, isLazy = false): string => {
    const isInCycle = cycleOf.has(from) && cycleOf.get(from) === cycleOf.get(to);
    return `${quoted(from)} -> ${quoted(to)}${isLazy ? ' [style=dashed]' : isInCycle ? ' [color=red]' : ''}`;
  };
  const statements =
    chains?.flatMap((chain) =>
      chain.map((file, at) => (at === 0 ? quoted(file) : edge(chain[at - 1] as string, file))),
    ) ??
    modules.flatMap(({ file, imports }) => [
      quoted(file),
      ...imports
        .filter((request) => !request.file.startsWith('node:'))
        .map((request) => edge(file, request.file, request.kind === 'dynamic import' || request.kind === 'resolve')),
    ]);
  const lines = ['rankdir=LR', 'node [shape=box]', ...new Set(statements)].map((line) => `  ${line};\n`);
  return `digraph modules {\n${lines.join('')}}`;
}
