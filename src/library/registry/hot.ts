import { program } from '../../host/realm.js';
import { wrongType } from '../arguments.js';
import type { Hot } from '../registry.js';
import type { Detached, Entry, Version } from './ledger.js';

type Callback = (value: unknown) => unknown;

export interface Acceptance {
  readonly entries: readonly Entry[];
  /** Whether the callback takes an array. */
  readonly isList: boolean;
  readonly callback: Callback | undefined;
}

export interface HotHost {
  /** What the identifier means in the module, to `require` and to `import`. */
  entriesOf(identifier: string, from: Entry): Entry[];
  reloadImporters(entry: Entry): void;
  isDisposed(): boolean;
}

/** What one instance of a module has registered through `import.meta.hot` or `module.hot`. */
export class HotContext {
  readonly api: Hot;
  readonly acceptances: Acceptance[] = [];
  readonly pruners: Callback[] = [];
  readonly disposers: Callback[] = [];

  constructor(entry: Entry, host: HotHost) {
    entry.data ??= new program.Object();
    entry.version.hots = [...(entry.version.hots ?? []), this];
    const dependency = (identifier: string): Entry => {
      const found = host.entriesOf(identifier, entry);
      return found.find((each) => each.importers.has(entry)) ?? (found[0] as Entry);
    };
    this.api = Object.assign(new program.Object(), {
      data: entry.data,
      dispose: (callback: Callback): void => {
        checked(callback);
        // An import that was under way when the registry was disposed runs to its end.
        if (host.isDisposed()) void Promise.resolve(entry.data).then(callback);
        else this.disposers.push(callback);
      },
      prune: (callback: Callback): void => void this.pruners.push(checked(callback)),
      accept: (first?: string | readonly string[] | Callback, second?: Callback): void => {
        const isSelf = first === undefined || typeof first === 'function';
        const callback = isSelf ? first : second;
        this.acceptances.push({
          entries: isSelf ? [entry] : [first].flat().map(dependency),
          isList: Array.isArray(first),
          callback: callback && checked(callback),
        });
      },
      invalidate: (): void => host.reloadImporters(entry),
    }) as Hot;
  }
}

/** Those of a version's calls of `accept` that name `entry`. */
export function acceptancesOf({ hots }: Version, entry: Entry): Acceptance[] {
  return hots?.flatMap(({ acceptances }) => acceptances.filter(({ entries }) => entries.includes(entry))) ?? [];
}

/**
 * Calls each clean-up once, those of importers first. One that throws does not stop the rest.
 * `results` holds what they returned, which may be promises.
 */
export function cleanUp(
  all: readonly Pick<Detached, 'entry' | 'version'>[],
  kind: 'disposers' | 'pruners' = 'disposers',
): { results: unknown[]; errors: unknown[] } {
  const results: unknown[] = [];
  const errors: unknown[] = [];
  for (const { entry, version } of all.toReversed()) {
    for (const callback of version.hots?.flatMap((hot) => hot[kind].splice(0)) ?? []) {
      try {
        results.push(callback(entry.data));
      } catch (error) {
        errors.push(error);
      }
    }
  }
  return { results, errors };
}

function checked(callback: Callback): Callback {
  if (typeof callback !== 'function') throw wrongType('The callback', 'a function');
  return callback;
}
