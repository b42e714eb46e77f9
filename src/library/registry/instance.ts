import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { setOwn } from '../../host/realm.js';
import type { Content } from '../../image/content.js';
import { withoutScheme } from '../../runtime/core-modules.js';
import type { Embedder } from '../../runtime/embedder.js';
import type { Importer } from '../../runtime/esm/graph.js';
import { filenameOf } from '../../runtime/esm/kinds.js';
import type { EsModule } from '../../runtime/esm/module.js';
import type { CommonJsModule, Parent } from '../../runtime/node-loader.js';
import { System } from '../../runtime/system.js';
import { disposed } from '../arguments.js';
import { guess } from './guess.js';
import { HotContext } from './hot.js';
import { type Entry, Ledger, REQUIRE } from './ledger.js';
import { Mocks } from './mocks.js';
import { compileApart, equip, moduleAt, newModuleClass } from './module-class.js';
import { isInPackage } from './packages.js';
import type { View } from './pool.js';
import { surroundSteps } from './steps.js';

/** Makes requests from outside the registry's modules. */
export interface Caller extends Importer {
  readonly module: CommonJsModule;
}

/** One registry's module system, and what it notes and changes of the requests made there. */
export class Instance implements Embedder {
  readonly system: System;
  readonly view: View;
  readonly ledger: Ledger;
  readonly mocks: Mocks;
  /** The registry's user, and the registry itself. */
  readonly user: Caller;
  readonly self: Caller;
  mainModule: unknown;
  /** Texts that count instead of what their files hold now. */
  readonly pinned = new Map<string, Content>();
  isDisposed = false;
  onHotInvalidate: ((entry: Entry) => void) | undefined;
  #isLinking = false;

  constructor(view: View, from: string, sample: object) {
    const Module = newModuleClass();
    this.view = view;
    this.system = new System(Module, view.shared, sample, this);
    this.ledger = new Ledger(this.system);
    surroundSteps(this);
    equip(this.system);
    this.user = this.#callerAt(from);
    this.self = this.#callerAt(from);
    this.ledger.parents.push(this.user.module, this.self.module);
    this.mocks = new Mocks({
      ledger: this.ledger,
      from,
      idsOf: (identifier) => this.idsOf(identifier, from),
      require: (identifier) => this.self.module.require(identifier),
      import: (identifier) => this.system.esm.import(identifier, optionsFor(identifier), this.self),
    });
    this.ledger.onDetach = ({ id }): void => this.mocks.reset(id);
    this.#offerHot();
    // A copy, so that `require.main.require` stays inside.
    const main = process.mainModule;
    if (main?.filename) this.mainModule = Object.assign(moduleAt(Module, main.filename), { id: '.', loaded: true });
  }

  read(filename: string): Content {
    const entry = this.ledger.entry(filename);
    let content = this.pinned.get(filename);
    if (content === undefined) {
      content = this.view.read(filename);
      entry.seen = content.digest;
    }
    entry.version.content = content;
    for (const reader of this.ledger.readers) reader(entry);
    return content;
  }

  required(parent: Parent, filename: string): { readonly exports: unknown } | undefined {
    // This is how an `import` runs a CommonJS module, and that request has been seen to.
    if (!parent && isAbsolute(filename)) return undefined;
    const entry = this.ledger.entry(this.#idOfFile(filename));
    const isOutside = parent === this.user.module || parent === this.self.module;
    const importer = this.#connect(isOutside ? undefined : parent?.filename, entry);
    const standIn = this.mocks.serving(entry.id, importer);
    if (standIn !== undefined) return this.mocks.required(standIn);
    if (parent?.loaded) noteWay(entry, REQUIRE, parent === this.user.module);
    return undefined;
  }

  locate(specifier: string, from: Importer): string {
    if (this.isDisposed) throw disposed();
    const virtual = this.mocks.virtual(specifier, from.filename);
    let url = virtual ?? this.#resolve(specifier, from);
    const entry = this.ledger.entry(virtual ?? idOfUrl(url));
    const importer = this.#connect(
      from === this.user || from === this.self ? undefined : (from.filename ?? from.url),
      entry,
    );
    if (this.mocks.serving(entry.id, importer)) url = this.mocks.urlOf(entry.id, specifier);
    else if (!this.#isLinking) noteWay(entry, url, from === this.user);
    entry.version.urls ??= new Set();
    entry.version.urls.add(url);
    return url;
  }

  moduleAt(url: string): EsModule | undefined {
    return this.mocks.moduleAt(url);
  }

  link(attempt: () => EsModule): EsModule {
    return this.mocks.link(() => {
      this.#isLinking = true;
      try {
        return attempt();
      } finally {
        this.#isLinking = false;
      }
    });
  }

  import(attempt: () => Promise<unknown>): Promise<unknown> {
    return this.mocks.import(attempt);
  }

  compile(module: CommonJsModule, source: string, filename: string, format: string | undefined): unknown {
    const { esm, image } = this.system;
    if (format !== 'module') return compileApart(this.system, module, source, filename);
    return void esm.require(module, filename, image.contents.ofText(filename, source));
  }

  /** The module that an identifier means in a file. */
  idOf(identifier: string, from: string, kind: 'require' | 'import'): string {
    const { Module, esm, image } = this.system;
    const caller = this.#callerAt(from);
    image.sightings.nextStretch();
    // To `import`, any name after `node:` resolves.
    if (kind === 'import' && !identifier.startsWith('node:')) return idOfUrl(esm.graph.resolve(identifier, caller));
    return this.#idOfFile(Module._resolveFilename(identifier, caller.module));
  }

  /** The same for both kinds, which may differ. Throws if neither finds one. */
  idsOf(identifier: string, from: string): string[] {
    let failure: unknown;
    const ids = (['require', 'import'] as const).flatMap((kind) => {
      try {
        return [this.idOf(identifier, from, kind)];
      } catch (error) {
        failure ??= error;
        return [];
      }
    });
    if (ids.length === 0) throw failure;
    return ids;
  }

  /** The same as entries. A file that has been deleted since it was loaded is found too. */
  entriesOf(identifier: string, from: string): Entry[] {
    const { ledger } = this;
    const spelled = guess(identifier, from, ledger.entries);
    try {
      return [...new Set([...this.idsOf(identifier, from), spelled ?? []].flat())].map((id) => ledger.entry(id));
    } catch (error) {
      if (spelled === undefined) throw error;
      return [ledger.entry(spelled)];
    }
  }

  /** Has manifests, symlinks and failed links looked at again. */
  forget(): void {
    this.view.packages.refresh();
    this.system.esm.graph.forgetFailures();
  }

  #resolve(specifier: string, from: Importer): string {
    const { packages } = this.view;
    const { core, esm } = this.system;
    const known = from.filename && !core.isAdded(specifier) && packages.recall('import', from.filename, specifier);
    if (known) return known;
    const url = esm.graph.resolve(specifier, from);
    if (url.startsWith('file:') && !url.includes('?'))
      packages.note('import', from.filename, specifier, url, filenameOf(url));
    return url;
  }

  #callerAt(filename: string): Caller {
    const module = Object.assign(moduleAt(this.system.Module, filename), { loaded: true });
    return { module, filename, url: pathToFileURL(filename).href, folder: this.system.locator.folderOf(filename) };
  }

  #idOfFile(filename: string): string {
    return !isAbsolute(filename) && this.system.core.has(filename) ? `node:${withoutScheme(filename)}` : filename;
  }

  #connect(importerId: string | null | undefined, entry: Entry): Entry | undefined {
    if (typeof importerId !== 'string') return undefined;
    const importer = this.ledger.entry(importerId);
    this.ledger.connect(importer, entry);
    return importer;
  }

  /** Packages get none: to them `module.hot` means webpack. */
  #offerHot(): void {
    const hotFor = (id: unknown): unknown => {
      if (typeof id !== 'string' || isInPackage(id)) return undefined;
      const host = {
        entriesOf: (identifier: string, from: Entry): Entry[] => this.entriesOf(identifier, from.id),
        isDisposed: (): boolean => this.isDisposed,
        reloadImporters: (entry: Entry): void => this.onHotInvalidate?.(entry),
      };
      return new HotContext(this.ledger.entry(id), host).api;
    };
    this.system.esm.onMeta = (meta, { filename }): void => {
      const hot = hotFor(filename);
      if (hot !== undefined) Object.defineProperty(meta, 'hot', { value: hot, writable: true, configurable: true });
    };
    Object.defineProperty(this.system.Module.prototype, 'hot', {
      configurable: true,
      get(this: CommonJsModule): unknown {
        const value = hotFor(this.filename);
        if (value !== undefined) Object.defineProperty(this, 'hot', { value, writable: true, configurable: true });
        return value;
      },
      set(this: CommonJsModule, value: unknown): void {
        setOwn(this, 'hot', value);
      },
    });
  }
}

/** The second argument that `import()` needs for this URL. */
export function optionsFor(url: string): { with: { type: 'json' } } | undefined {
  return /\.json($|[?#])/.test(url) ? { with: { type: 'json' } } : undefined;
}

function idOfUrl(url: string): string {
  return url.startsWith('file:') ? filenameOf(url) : url;
}

function noteWay(entry: Entry, way: string, isRoot: boolean): void {
  entry.isRoot ||= isRoot;
  entry.version.ways ??= new Set();
  entry.version.ways.add(way);
}
