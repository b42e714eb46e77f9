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
export type LoadEvent =
  | readonly [type: Phase, time: number, id: string, importer: string | null | undefined]
  | readonly [type: 'edge', time: number, id: string, importer: string | null | undefined]
  | readonly [type: 'leave', time: number];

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
