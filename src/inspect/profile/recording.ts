/** What the recorder, inside the app's process, is told by `corelode profile`, and what it hands back. */

export const INSTRUCTIONS_VARIABLE = 'CORELODE_RECORDER';

export interface Instructions {
  /** The file to write the recording to. */
  readonly output: string;
  /** Corelode's preload, or nothing for a run on Node's own loader. */
  readonly loader: string | undefined;
  /** How many quiet milliseconds end start-up. */
  readonly settle: number;
}

export type Phase = 'locate' | 'compile' | 'execute';

/** One call that the loader made to its observer. Times are in milliseconds. */
export type LoadEvent = readonly [type: Phase | 'edge' | 'leave', time: number, id: string, importer?: string];

/** The app exited, went quiet, or stopped loading modules without ever going quiet. */
export type Ending = 'exited' | 'settled' | 'busy';

export interface Recording {
  readonly ending: Ending;
  /** Whether Node's own loader took over ES modules, which from then on go unreported. */
  readonly handedOver: boolean;
  /** How long the main thread worked between Node's own start-up and the ending. Waiting does not count. */
  readonly time: number;
  readonly events: readonly LoadEvent[];
}

export const TYPE_CODES = { locate: 0, compile: 1, execute: 2, edge: 3, leave: 4 } as const;

/**
 * A recording in the form that is cheapest to keep and write. The log has four numbers for each event: its type, its
 * time in microseconds, and the places in `names` of its id and its importer.
 */
export interface Packed extends Omit<Recording, 'events'> {
  readonly names: readonly string[];
  readonly log: readonly number[];
}

export function unpack({ names, log, ...rest }: Packed): Recording {
  const types = Object.keys(TYPE_CODES);
  const events = Array.from({ length: log.length / 4 }, (_, index) => {
    const [type, time, id, importer] = log.slice(index * 4, index * 4 + 4) as [number, number, number, number];
    return [types[type], time / 1000, names[id], names[importer]] as LoadEvent;
  });
  return { ...rest, events };
}
