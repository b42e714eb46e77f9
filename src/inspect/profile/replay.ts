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
  /** Whose time it is: a module's place, or the loader's own. */
  readonly owner: number | 'loader' | undefined;
  own: number;
}

/**
 * Charges each moment of a run to the innermost span open at the time. Locating is charged to the module found, the
 * first time; locating it again, or failing to, is the importer's cost. `loader` is Corelode loading its own code.
 */
export function replay(events: readonly LoadEvent[]): { modules: Loaded[]; loader: number } {
  const modules: Loaded[] = [];
  const places = new Map<string, number>();
  const open: Span[] = [{ phase: 'execute', owner: undefined, own: 0 }];
  let loader = 0;
  let located: Span | undefined;
  /** A module that has just been found. Until it is compiled, its importer's span is spent reading and transforming it. */
  let found: { place: number; span: Span; own: number } | undefined;
  let before = 0;

  const placeOf = (name: string, importer: number | undefined): number => {
    const id = name.startsWith('file:') ? fileURLToPath(name) : name;
    if (!places.has(id)) {
      places.set(id, modules.length);
      modules.push({ id, importer, imports: new Set(), locate: 0, compile: 0, execute: 0 });
    }
    return places.get(id) as number;
  };
  const charge = (owner: Span['owner'], phase: Phase, time: number): void => {
    if (owner === 'loader') loader += time;
    else if (owner !== undefined) (modules[owner] as Loaded)[phase] += time;
  };
  const move = (time: number, from: Span, place: number, phase: Phase): void => {
    charge(from.owner, from.phase, -time);
    charge(place, phase, time);
  };

  for (const event of events) {
    const inner = open.at(-1) as Span;
    inner.own += event[1] - before;
    charge(inner.owner, inner.phase, event[1] - before);
    before = event[1];

    const [type, , id, importerName] = event;
    if (type === 'leave') {
      if (open.length > 1) open.pop();
      located = inner.phase === 'locate' ? inner : undefined;
      continue;
    }
    if (type !== 'edge' && (id.startsWith('corelode:') || inner.owner === 'loader')) {
      open.push({ phase: 'execute', owner: 'loader', own: 0 });
      continue;
    }
    // An importer that was never loaded, such as the path given to `createRequire`, hangs from whatever is running.
    const running = typeof inner.owner === 'number' ? inner.owner : undefined;
    const importer = importerName ? placeOf(importerName, running) : running;
    const known = modules.length;
    const place = type === 'locate' ? importer : placeOf(id, importer);
    if (type === 'edge') {
      if (importer !== undefined) modules[importer]?.imports.add(place as number);
      if (place === known && located !== undefined) move(located.own, located, place, 'locate');
    } else {
      if (type === 'compile' && found?.span === inner && found.place === place)
        move(inner.own - found.own, inner, found.place, type);
      open.push({ phase: type, owner: place, own: 0 });
    }
    found = type === 'edge' && place === known ? { place, span: inner, own: inner.own } : undefined;
    located = undefined;
  }
  for (const [place, { importer }] of modules.entries())
    if (importer !== undefined) modules[importer]?.imports.add(place);
  return { modules, loader };
}
