import { program, programArray } from '../../host/realm.js';
import type { Failure } from '../../runtime/system.js';
import type { Reload } from '../registry.js';
import type { Instance } from './instance.js';
import { type Detached, type Entry, wasLoaded } from './ledger.js';
import { type Place, placeOf, syntaxErrorIn } from './place.js';
import { hasServed, Replacement, reachOf } from './replacement.js';

/** Changes that failed to load. They are tried again with the next change that concerns them. */
interface Setback {
  readonly changed: ReadonlySet<Entry>;
  readonly concerns: ReadonlySet<Entry>;
  readonly missing: Failure | undefined;
}

/** Runs one replacement at a time, and says what came of each. */
export class Reloader {
  readonly #instance: Instance;
  readonly #setbacks = new Set<Setback>();
  readonly #missing = new WeakMap<object, Failure>();
  #queue: Promise<unknown> = Promise.resolve();
  #current: Replacement | undefined;

  constructor(instance: Instance) {
    this.#instance = instance;
    instance.system.onFailure = (error, failure): void => void this.#missing.set(error, failure);
  }

  reload(changed: readonly Entry[]): Promise<Reload> {
    const result = this.#queue.then(() => this.#reload(changed));
    this.#queue = result.catch(() => {});
    return result;
  }

  /** While a module is being replaced, the version that is still to be served. */
  serving(identifier: string): Detached | undefined {
    const { user } = this.#instance;
    if (this.#current === undefined || this.#current.isCommitted) return undefined;
    const entries = this.#instance.entriesOf(identifier, user.filename as string);
    return entries.map((entry) => this.#current?.old.get(entry)).find((old) => old && hasServed(old));
  }

  get awaitsFiles(): boolean {
    return [...this.#setbacks].some(({ missing }) => missing !== undefined);
  }

  /** The changes that had failed for want of a module that is there now. */
  mended(): Entry[] {
    return [...this.#setbacks].flatMap(({ changed, missing }) =>
      missing && this.#isFound(missing) ? [...changed] : [],
    );
  }

  #isFound({ identifier, from, kind }: Failure): boolean {
    const instance = this.#instance;
    instance.view.packages.refresh();
    try {
      instance.idOf(identifier, from ?? (instance.user.filename as string), kind);
      return true;
    } catch {
      return false;
    }
  }

  async #reload(news: readonly Entry[]): Promise<Reload> {
    const changed = new Set(news);
    const reach = [...reachOf(this.#instance, news)];
    for (const setback of this.#setbacks) {
      if (!reach.some((entry) => setback.concerns.has(entry))) continue;
      this.#setbacks.delete(setback);
      for (const entry of setback.changed) changed.add(entry);
    }
    const replacement = new Replacement(this.#instance, changed);
    const { old, read } = replacement;
    let failure: Reload['failure'];
    this.#current = replacement;
    try {
      await replacement.run();
    } catch (error) {
      const missing = this.#missing.get(error as object);
      const place = this.#placeOf(error, missing, read) ?? { file: news[0]?.id ?? '', line: undefined };
      failure = Object.assign(new program.Object(), { error }, place);
      const concerns = new Set([...old.keys(), ...read]);
      if (!replacement.isCommitted || missing) this.#setbacks.add({ changed, concerns, missing });
    } finally {
      this.#current = undefined;
    }
    const replaced = [...old.values()].filter((each) => wasLoaded(each) || each.entry.version.content !== undefined);
    return Object.assign(
      new program.Object(),
      {
        changed: programArray(Array.from(changed, ({ id }) => id)),
        reloaded: programArray(replacement.isCommitted ? replaced.map(({ entry }) => entry.id) : []),
      },
      failure && { failure },
    );
  }

  #placeOf(error: unknown, missing: Failure | undefined, read: ReadonlySet<Entry>): Place | undefined {
    const isUnplaced = error instanceof program.SyntaxError && error.stack?.startsWith('SyntaxError');
    let placed: Error | undefined;
    for (const { id } of isUnplaced ? [...read].reverse() : []) {
      placed ??= syntaxErrorIn(id, this.#textOf(id) ?? '', this.#instance.view.parse);
    }
    return placeOf(placed ?? error, missing, (file) => this.#textOf(file));
  }

  #textOf(file: string): string | undefined {
    if (this.#instance.ledger.entries.get(file)?.seen === undefined) return undefined;
    try {
      return this.#instance.view.read(file).text();
    } catch {
      return '';
    }
  }
}
