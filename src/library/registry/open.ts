import { dirname, join, resolve, sep } from 'node:path';
import { codedError } from '../../host/errors.js';
import { programArray } from '../../host/realm.js';
import { NODES_COMPILE, NodeModule, node } from '../../runtime/node-loader.js';
import type { Mock } from '../mock.js';
import type { Reload } from '../registry.js';
import { add } from './additions.js';
import { cleanUp } from './hot.js';
import { Instance } from './instance.js';
import { type Entry, wasLoaded } from './ledger.js';
import { Pool } from './pool.js';
import { Reloader } from './reloader.js';
import { Watcher } from './watcher.js';

type Entries<T> = readonly (readonly [string, T])[];

/** A registry's options, checked. `from` is absolute, and the paths are relative to it. */
export interface Setup {
  readonly from: string;
  readonly mocks: Entries<Mock>;
  readonly files: Entries<string>;
  readonly core: Entries<string>;
  readonly bindings: Entries<string>;
}

export type Open = (setup: Setup) => Opened;

/**
 * The entry of the registries' bundle. `sample` is a module that Node has loaded, and `addonFor` gives the `.node`
 * file for a binding, building it if need be.
 */
export function opener(dist: string, sample: object, addonFor: (name: string, path: string) => string): Open {
  Reflect.set(node, '_compile', Reflect.get(NodeModule, NODES_COMPILE) ?? node._compile);
  const pool = new Pool(dist);
  const built = new Map<string, string>();
  return (setup) => {
    pool.tidy();
    const isFolder = setup.from.endsWith(sep) || pool.files.kind(setup.from) === 'directory';
    const given = isFolder ? join(setup.from, '[registry]') : setup.from;
    const view = pool.view(Array.from(setup.files, ([path, text]) => [resolve(dirname(given), path), text]));
    const { sightings } = view.shared.image;
    // Unlike a process, a new registry sees manifests and symlinks as they are now.
    view.packages.refresh();
    const from = view.shared.flags.state('preserve-symlinks') ? given : sightings.realPath(given);
    const located = (
      entries: Entries<string>,
      finish: (name: string, path: string) => string,
    ): Record<string, string> =>
      Object.fromEntries(
        Array.from(entries, ([name, path]) => [name, finish(name, sightings.realPath(resolve(dirname(given), path)))]),
      );
    const core = located(setup.core, (name, path) => {
      if (sightings.kind(path) === 'file') return path;
      throw codedError('ERR_MODULE_NOT_FOUND', `Cannot find ${path}, the file given for the core module '${name}'.`);
    });
    const bindings = located(setup.bindings, (name, path) => {
      if (!built.has(path)) built.set(path, addonFor(name, path));
      return built.get(path) as string;
    });
    const instance = new Instance(view, from, sample);
    const opened = new Opened(instance, add(instance.system, core, bindings));
    try {
      for (const [identifier, mock] of setup.mocks) instance.mocks.add(identifier, mock);
    } catch (error) {
      opened.dispose();
      throw error;
    }
    return opened;
  };
}

/** What a registry's methods do. */
export class Opened {
  readonly #instance: Instance;
  readonly #reloader: Reloader;
  readonly #takeOffProcess: () => void;
  readonly #listeners = new Map<symbol, (reload: Reload) => void>();
  #watcher: Watcher | undefined;
  /** The clean-ups that `invalidate` could not wait for. */
  #cleaning: Promise<unknown> | undefined;

  constructor(instance: Instance, takeOffProcess: () => void) {
    this.#instance = instance;
    this.#reloader = new Reloader(instance);
    this.#takeOffProcess = takeOffProcess;
    instance.onHotInvalidate = ({ importers }): void => void this.#reloadAndTell([...importers]);
  }

  require(identifier: string): unknown {
    const old = this.#reloader.serving(identifier)?.commonJs;
    return old ? old.exports : this.#instance.user.module.require(identifier);
  }

  async import(identifier: string, options: unknown): Promise<unknown> {
    const { system, user } = this.#instance;
    const cleaning = this.#cleaning;
    if (cleaning !== undefined) await cleaning;
    const old = this.#reloader.serving(identifier)?.esModules;
    const url = old && system.esm.graph.resolve(identifier, user);
    const module = old?.find((each) => each.url === url);
    return module ? system.esm.namespaces.of(module) : await system.esm.import(identifier, options, user);
  }

  invalidate(identifier: string): string[] {
    const { ledger } = this.#instance;
    const dropped = Array.from(ledger.withImporters(this.#entriesOf(identifier)), (entry) => ledger.detach(entry));
    const { results, errors } = cleanUp(dropped);
    ledger.release(dropped);
    if (results.length > 0) {
      const cleaning = Promise.all([this.#cleaning, ...results]).then(() => {});
      this.#cleaning = cleaning;
      // A clean-up that fails is an unhandled rejection, and holds up no later import.
      void cleaning.finally(() => {
        if (this.#cleaning === cleaning) this.#cleaning = undefined;
      });
    }
    if (errors.length > 0) throw errors[0];
    return programArray(dropped.filter(wasLoaded).map(({ entry }) => entry.id));
  }

  reload(identifiers: readonly string[]): Promise<Reload> {
    return this.#reloader.reload(Array.from(identifiers).flatMap((identifier) => this.#entriesOf(identifier)));
  }

  watch(listener: (reload: Reload) => void): symbol {
    const key = Symbol();
    this.#listeners.set(key, listener);
    this.#watcher ??= new Watcher(this.#instance, this.#reloader, (changed) => this.#reloadAndTell(changed));
    return key;
  }

  unwatch(key: symbol): void {
    this.#listeners.delete(key);
    if (this.#listeners.size > 0) return;
    this.#watcher?.close();
    this.#watcher = undefined;
  }

  dispose(): void {
    const instance = this.#instance;
    const { ledger, mocks, system } = instance;
    for (const key of this.#listeners.keys()) this.unwatch(key);
    // Entries are in the order of first request, in which importers come first.
    const withHot = [...ledger.entries.values()].filter(({ version }) => version.hots).reverse();
    const { errors } = cleanUp(withHot.map((entry) => ({ entry, version: entry.version })));
    instance.isDisposed = true;
    this.#takeOffProcess();
    // Whatever the program still holds of one module must not keep all the others.
    const { _cache: cache } = system.Module;
    for (const filename of Object.keys(cache)) {
      const module = cache[filename];
      if (module?.children?.length) module.children = programArray([]);
      delete cache[filename];
    }
    for (const { children } of ledger.parents) children.length = 0;
    system.esm.graph.modules.clear();
    ledger.entries.clear();
    mocks.clear();
    if (errors.length > 0) throw errors[0];
  }

  #entriesOf(identifier: string): Entry[] {
    this.#instance.forget();
    return this.#instance.entriesOf(identifier, this.#instance.user.filename as string);
  }

  async #reloadAndTell(changed: readonly Entry[]): Promise<void> {
    const reload = await this.#reloader.reload(changed);
    if (reload.reloaded.length === 0 && reload.failure === undefined) return;
    // Each in a tick of its own, where an error is uncaught, as from any listener.
    for (const key of this.#listeners.keys()) process.nextTick(() => this.#listeners.get(key)?.(reload));
  }
}
