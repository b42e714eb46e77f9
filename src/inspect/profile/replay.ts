import { fileURLToPath } from 'node:url';
import type { LoadEvent, Phase } from './recording.js';

/** One module of one run. */
export interface Loaded extends Record<Phase, number> {
  /** A path, `node:name`, or the URL of a module that is no file. */
  readonly id: string;
  /** Places in the list that `replay` returns. The importer's is always lower than the module's own. */
  readonly importer: number | undefined;
  readonly imports: Set<number>;
}

interface Span {
  readonly phase: Phase;
  /** Undefined while nobody in the app is to be charged. */
  readonly module: number | undefined;
  own: number;
}

/**
 * Charges each moment of a run to the innermost span open at the time. Locating is charged to the module found, the
 * first time; locating it again, or failing to, is the importer's cost.
 */
export function replay(events: readonly LoadEvent[]): Loaded[] {
  const modules: Loaded[] = [];
  const places = new Map<string, number>();
  const open: Span[] = [];
  let located: Span | undefined;
  let before = 0;

  const placeOf = (name: string, importer: number | undefined): number => {
    const id = name.startsWith('file:') ? fileURLToPath(name) : name;
    if (!places.has(id)) {
      places.set(id, modules.length);
      modules.push({ id, importer, imports: new Set(), locate: 0, compile: 0, execute: 0 });
    }
    return places.get(id) as number;
  };
  // An importer that was never loaded, such as the path given to `createRequire`, hangs from whatever is running.
  const importerOf = (name: string | null | undefined): number | undefined =>
    name ? placeOf(name, open.at(-1)?.module) : open.at(-1)?.module;
  const charge = (place: number | undefined, phase: Phase, time: number): void => {
    if (place !== undefined) (modules[place] as Loaded)[phase] += time;
  };

  for (const event of events) {
    const inner = open.at(-1);
    if (inner !== undefined) {
      inner.own += event[1] - before;
      charge(inner.module, inner.phase, event[1] - before);
    }
    before = event[1];

    if (event[0] === 'leave') {
      located = open.pop()?.phase === 'locate' ? inner : undefined;
      continue;
    }
    const [type, , id, importerName] = event;
    const importer = importerOf(importerName);
    if (type === 'edge') {
      const known = modules.length;
      const place = placeOf(id, importer);
      if (importer !== undefined) modules[importer]?.imports.add(place);
      if (place >= known && located !== undefined) {
        charge(located.module, 'locate', -located.own);
        charge(place, 'locate', located.own);
      }
    } else if (id.startsWith('corelode:')) open.push({ phase: type, module: undefined, own: 0 });
    else open.push({ phase: type, module: type === 'locate' ? importer : placeOf(id, importer), own: 0 });
    located = undefined;
  }
  for (const [place, { importer }] of modules.entries())
    if (importer !== undefined) modules[importer]?.imports.add(place);
  return modules;
}
