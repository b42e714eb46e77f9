import { types } from 'node:util';
import { codedError, codeOf } from '../../host/errors.js';
import { program, programFunction } from '../../host/realm.js';
import { alreadyRun } from '../../runtime/esm/kinds.js';
import { EsModule, recordOfNames } from '../../runtime/esm/module.js';
import type { Mock, Real } from '../mock.js';
import { guess, spelledPath } from './guess.js';
import type { Entry, Ledger } from './ledger.js';

const SCHEME = 'corelode-mock:';

export interface MockHost {
  readonly ledger: Ledger;
  /** The file that mocks are named from. */
  readonly from: string;
  /** What the identifier means there, to `require` and to `import`. Throws if neither finds it. */
  idsOf(identifier: string): string[];
  require(identifier: string): unknown;
  import(identifier: string): Promise<unknown>;
}

/** One mock in one registry. */
export class StandIn {
  readonly identifier: string;
  readonly mock: Mock;
  made: { readonly value: unknown; readonly exports: unknown } | undefined;
  /** An `async` factory's work. */
  pending: Promise<void> | undefined;
  /** While its factory runs, or loads the real module, requests get the real one. These have made one. */
  sawReal: Set<Entry> | undefined;

  constructor(identifier: string, mock: Mock) {
    this.identifier = identifier;
    this.mock = mock;
    if (mock.factory === undefined) this.made = made(mock.exports);
  }
}

/** Ends a link that has met a mock whose factory must run first. */
class Unmade {
  readonly standIn: StandIn;

  constructor(standIn: StandIn) {
    this.standIn = standIn;
  }
}

/** A registry's mocks, by the id of the module that each replaces. */
export class Mocks {
  readonly #byId = new Map<string, StandIn>();
  readonly #virtual = new Set<string>();
  /** The errors that only say to wait for an `async` factory. */
  readonly #waits = new WeakMap<object, Promise<void>>();
  readonly #specifiers = new Set<string>();
  readonly #host: MockHost;

  constructor(host: MockHost) {
    this.#host = host;
  }

  add(identifier: string, mock: Mock): void {
    const standIn = new StandIn(identifier, mock);
    for (const id of this.#idsOf(identifier, mock)) this.#byId.set(id, standIn);
  }

  /** The mock that serves this request of `importer`'s, if any. */
  serving(id: string, importer: Entry | undefined): StandIn | undefined {
    const standIn = this.#byId.size === 0 ? undefined : this.#byId.get(id);
    if (standIn?.sawReal === undefined) return standIn;
    if (importer !== undefined) standIn.sawReal.add(importer);
    return undefined;
  }

  /** The id of the virtual mock that a request means, if any. */
  virtual(identifier: string, from: string | null | undefined): string | undefined {
    const id = this.#virtual.size === 0 ? undefined : guess(identifier, from, this.#virtual);
    return id !== undefined && this.serving(id, undefined) ? id : undefined;
  }

  /** Has the factory run again at the next request. */
  reset(id: string): void {
    const standIn = this.#byId.get(id);
    if (standIn?.mock.factory) standIn.made = undefined;
  }

  clear(): void {
    this.#byId.clear();
    this.#virtual.clear();
  }

  required(standIn: StandIn): { readonly exports: unknown } {
    this.#make(standIn);
    if (standIn.made === undefined) throw stillAsync(standIn);
    return standIn.made;
  }

  /** `specifier` has led to the mock of `id`. */
  urlOf(id: string, specifier: string): string {
    this.#specifiers.add(specifier);
    return SCHEME + id;
  }

  moduleAt(url: string): EsModule | undefined {
    const standIn = url.startsWith(SCHEME) ? this.#byId.get(url.slice(SCHEME.length)) : undefined;
    if (standIn === undefined) return undefined;
    if (standIn.made === undefined) throw new Unmade(standIn);
    const { value } = standIn.made;
    const exports = Object(value) as Record<string, unknown>;
    const names = (typeof value === 'string' ? [] : Object.keys(exports)).filter(
      (name) => name !== 'default' && name !== '__esModule',
    );
    const module = new EsModule(url, recordOfNames([...names, 'default']));
    if (url.endsWith('.json')) module.kind = 'json';
    module.produce = (): unknown[] => [
      ...names.map((name) => exports[name]),
      Object.hasOwn(exports, 'default') ? exports.default : value,
    ];
    return alreadyRun(module);
  }

  /** A factory may load modules, which it must not do in the middle of a link. So it runs between two attempts. */
  link(attempt: () => EsModule): EsModule {
    for (;;) {
      try {
        return attempt();
      } catch (error) {
        if (!(error instanceof Unmade)) throw this.#explained(error);
        const { standIn } = error;
        this.#make(standIn);
        if (standIn.made !== undefined) continue;
        const wait = stillAsync(standIn);
        this.#waits.set(wait, standIn.pending as Promise<void>);
        throw wait;
      }
    }
  }

  /** `attempt` gives one of the program's promises, and so does this. */
  import(attempt: () => Promise<unknown>): Promise<unknown> {
    if (this.#byId.size === 0) return attempt();
    return new program.Promise((resolve, reject) => {
      const failed = (error: object): void => {
        const wait = this.#waits.get(error);
        this.#waits.delete(error);
        if (wait === undefined) reject(error);
        else wait.then(() => resolve(this.import(attempt)), reject);
      };
      Reflect.apply(Promise.prototype.then, attempt(), [resolve, failed]);
    });
  }

  #idsOf(identifier: string, { isVirtual }: Mock): string[] {
    const { from } = this.#host;
    try {
      return this.#host.idsOf(identifier);
    } catch (cause) {
      if (!isVirtual) {
        const message =
          `Cannot mock '${identifier}': it is not found from ${from} (${codeOf(cause)}). ` +
          'Correct it, or wrap the mock in virtualMock() if there is no such module.';
        throw codedError('ERR_CORELODE_MOCK_NOT_FOUND', message, 'Error', { cause });
      }
      const id = spelledPath(identifier, from) ?? identifier;
      this.#virtual.add(id);
      return [id];
    }
  }

  #make(standIn: StandIn): void {
    if (standIn.made !== undefined || standIn.pending !== undefined) return;
    const { identifier, mock } = standIn;
    const real = Object.assign(
      programFunction(() => this.#unmocked(standIn, () => this.#host.require(identifier))),
      { import: programFunction(() => this.#unmocked(standIn, () => this.#host.import(identifier))) },
    );
    const value = this.#unmocked(standIn, () => mock.factory?.(real as Real));
    if (!types.isPromise(value)) {
      standIn.made = made(value);
      return;
    }
    standIn.pending = (async (): Promise<void> => {
      try {
        standIn.made = made(await value);
      } finally {
        standIn.pending = undefined;
      }
    })();
    // Whoever waits for it is told. A `require` does not wait.
    standIn.pending.catch(() => {});
  }

  #unmocked<T>(standIn: StandIn, work: () => T): T {
    if (standIn.sawReal !== undefined) return work();
    const { ledger } = this.#host;
    const sawReal = new Set<Entry>();
    const loaded = new Set<Entry>();
    const note = (entry: Entry): void => void (this.#byId.get(entry.id) !== standIn && loaded.add(entry));
    standIn.sawReal = sawReal;
    ledger.readers.add(note);
    try {
      return work();
    } finally {
      standIn.sawReal = undefined;
      ledger.readers.delete(note);
      // Modules in a cycle with the real one are bound to it. It keeps those copies, and others get new ones.
      const bound = [...sawReal].filter((entry) => loaded.has(entry));
      for (const entry of ledger.withImporters(bound, (importer) => loaded.has(importer))) ledger.detach(entry);
    }
  }

  #explained(error: unknown): unknown {
    if (!(error instanceof program.SyntaxError)) return error;
    const { message, stack } = error;
    const specifier = /^The requested module '(.*)' does not provide an export named '.*'$/.exec(message)?.[1];
    if (specifier === undefined || !this.#specifiers.has(specifier)) return error;
    error.message = `${message}. It is mocked, so add that name to the mock.`;
    error.stack = stack?.replace(message, () => error.message);
    return error;
  }
}

/** As with `require` of an ES module, `__esModule` tells compiled code that `default` is the default export. */
function made(value: unknown): StandIn['made'] {
  const isEsModule = typeof value === 'object' && value && Object.hasOwn(value, 'default') && !('__esModule' in value);
  const get = (target: object, name: string | symbol): unknown => name === '__esModule' || Reflect.get(target, name);
  return { value, exports: isEsModule ? new Proxy(value, { get }) : value };
}

function stillAsync({ identifier }: StandIn): Error {
  return codedError(
    'ERR_CORELODE_ASYNC_MOCK',
    `The factory for '${identifier}' is async, and require() cannot wait for it. Import it first, or drop the async.`,
  );
}
