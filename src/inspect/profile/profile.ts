import type { Cycle } from '../chains.js';
import type { Ending } from './recording.js';

/** A profile is what `--json` prints and what both views draw. Times are milliseconds; files are relative to `root`. */
export interface Profile {
  readonly entry: string;
  readonly root: string;
  readonly node: string;
  readonly ending: Ending;
  readonly exitCode: number;
  /** Node's own loader took over ES modules, and those that it loaded are not listed. */
  readonly handedOver: boolean;
  /** The main thread's working time on Node's own loader, on Corelode with no image, and on Corelode with one. */
  readonly startUp: { readonly plain?: number; readonly cold: number; readonly warm?: number };
  readonly parts: Timed<Parts>;
  /** In the order in which they were first asked for, so an importer comes before what it brought in. */
  readonly modules: ModuleProfile[];
  readonly builtins: ModuleProfile[];
  /** The most own time first. */
  readonly packages: PackageProfile[];
  readonly cycles: Cycle<string>[];
  readonly duplicates: { readonly name: string; readonly copies: PackageProfile[] }[];
  readonly advice: Advice[];
}

/** What the HTML report holds. It is made to be passed on, so it does not say where the app is kept. */
export type Shared = Omit<Profile, 'root'>;

/** The cold run's figures, and beside them the warm run's if there was one. */
export type Timed<T> = T & { readonly warm?: T };

export interface Parts {
  /** These three are for file modules. */
  locate: number;
  compile: number;
  execute: number;
  builtins: number;
  /** Corelode loading its own code. */
  loader: number;
  /** The rest of start-up, which is mostly callbacks that ran after their module had loaded. */
  other: number;
}

export interface Times {
  locate: number;
  compile: number;
  execute: number;
  /** The sum of the three. */
  own: number;
  /** Own time and that of every module which this one was the first to bring in. */
  total: number;
}

export type ModuleProfile = Timed<Times> & {
  readonly file: string;
  /** The `directory` of its package; a built-in module has none. */
  readonly package: string | undefined;
  /** The module that asked for it first. Following these gives the chain of importers. */
  readonly importer: string | undefined;
  /** Its place among all modules, built-in ones included. */
  readonly order: number;
};

export type PackageProfile = Timed<Times> & {
  readonly name: string;
  readonly version: string | undefined;
  readonly directory: string;
  readonly modules: number;
  /** From the entry to the first of its files that was loaded. */
  readonly chain: string[];
};

export interface Advice {
  readonly kind: 'run' | 'defer' | 'narrow' | 'dedupe' | 'lighten';
  readonly change: string;
  readonly reason: string;
  /** At most this much of a start on plain Node; without a plain run, of a cold start. */
  readonly saves: number;
}
