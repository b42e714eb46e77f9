import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Content } from '../../image/content.js';
import type { EsModule } from '../../runtime/esm/module.js';
import type { CommonJsModule } from '../../runtime/node-loader.js';
import type { System } from '../../runtime/system.js';
import type { HotContext } from './hot.js';

/** Among the ways to a module, the one that is not a URL to import. */
export const REQUIRE = '';

/** What one loading of a module has done. */
export class Version {
  content: Content | undefined = undefined;
  readonly imports: Entry[] = [];
  /** The URLs under which it has been imported. */
  urls: Set<string> | undefined = undefined;
  /** How it has been asked for by code that had finished loading, and that a reload will not run again. */
  ways: Set<string> | undefined = undefined;
  hots: HotContext[] | undefined = undefined;
}

/** A module through all its versions, whether required or imported. `id` is its file name, or else its URL. */
export class Entry {
  readonly id: string;
  readonly importers = new Set<Entry>();
  version = new Version();
  /** The registry's user has asked for it. */
  isRoot = false;
  /** The digest of what the file last held, whether that loaded or not. */
  seen: string | undefined = undefined;
  data: object | undefined = undefined;

  constructor(id: string) {
    this.id = id;
  }
}

/** A version that has been taken out of the caches, and can still be put back. */
export interface Detached {
  readonly entry: Entry;
  readonly version: Version;
  readonly commonJs: CommonJsModule | undefined;
  readonly esModules: readonly EsModule[];
}

export const wasLoaded = ({ commonJs, esModules }: Detached): boolean => commonJs !== undefined || esModules.length > 0;

/** Who imports whom in one registry. */
export class Ledger {
  readonly entries = new Map<string, Entry>();
  /** Each is given the entries whose files are read. */
  readonly readers = new Set<(entry: Entry) => void>();
  /** The modules that make requests for the registry's user. */
  readonly parents: CommonJsModule[] = [];
  onDetach: ((entry: Entry) => void) | undefined;
  readonly #system: System;

  constructor(system: System) {
    this.#system = system;
  }

  entry(id: string): Entry {
    let entry = this.entries.get(id);
    if (entry === undefined) {
      entry = new Entry(id);
      this.entries.set(id, entry);
    }
    return entry;
  }

  connect(importer: Entry, entry: Entry): void {
    const { size } = entry.importers;
    if (entry.importers.add(importer).size > size) importer.version.imports.push(entry);
  }

  /** The entries, and their importers at any remove, nearest first. `follows` may refuse a step. */
  withImporters(entries: Iterable<Entry>, follows?: (importer: Entry, entry: Entry) => boolean): Set<Entry> {
    const all = new Set(entries);
    for (const entry of all) {
      for (const importer of entry.importers) if (follows?.(importer, entry) !== false) all.add(importer);
    }
    return all;
  }

  detach(entry: Entry): Detached {
    const { Module, esm } = this.#system;
    const { id, version } = entry;
    const commonJs = Module._cache[id];
    delete Module._cache[id];
    const urls = new Set(version.urls);
    // `require` of an ES module goes to its URL unannounced.
    if (version.content !== undefined && isAbsolute(id)) urls.add(pathToFileURL(id).href);
    const esModules = [...urls].flatMap((url) => esm.graph.modules.get(url) ?? []);
    for (const url of urls) esm.graph.modules.delete(url);
    for (const imported of version.imports) imported.importers.delete(entry);
    entry.version = new Version();
    this.onDetach?.(entry);
    return { entry, version, commonJs, esModules };
  }

  /** The entry must be detached. */
  attach({ entry, version, commonJs, esModules }: Detached): void {
    const { Module, esm } = this.#system;
    if (commonJs !== undefined) Module._cache[entry.id] = commonJs;
    for (const module of esModules) esm.graph.modules.set(module.url, module);
    for (const imported of version.imports) imported.importers.add(entry);
    entry.version = version;
  }

  /** Cuts the last references that the modules which stay have to these. */
  release(all: readonly Detached[]): void {
    const gone = new Set<unknown>(all.map(({ commonJs }) => commonJs));
    const holders = new Set<CommonJsModule | undefined>(this.parents);
    for (const { entry, esModules } of all) {
      for (const importer of entry.importers) holders.add(this.#system.Module._cache[importer.id]);
      for (const module of esModules) for (const release of module.releases ?? []) release();
      for (const { cycleRoot } of esModules.flatMap(({ dependencies }) => dependencies)) {
        // Only a module that is still waiting has a use for the list.
        if (cycleRoot.status === 'evaluated') cycleRoot.asyncParents = undefined;
      }
    }
    for (const holder of holders) {
      const children = holder?.children ?? [];
      let kept = 0;
      for (let index = 0; index < children.length; index++)
        if (!gone.has(children[index])) children[kept++] = children[index] as CommonJsModule;
      children.length = kept;
    }
  }
}
