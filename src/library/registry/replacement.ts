import { program, programArray } from '../../host/realm.js';
import { parseJson } from '../../runtime/commonjs/compile.js';
import { unlowerable } from '../../runtime/esm/errors.js';
import { runInNode } from '../../runtime/node-loader.js';
import { type Acceptance, acceptancesOf, cleanUp } from './hot.js';
import { type Instance, optionsFor } from './instance.js';
import { type Detached, type Entry, REQUIRE, wasLoaded } from './ledger.js';

/** The changed modules and their importers, up to those that accept a change. */
export function reachOf({ ledger }: Instance, changed: Iterable<Entry>): Set<Entry> {
  return ledger.withImporters(
    changed,
    (importer, entry) =>
      acceptancesOf(entry.version, entry).length + acceptancesOf(importer.version, entry).length === 0,
  );
}

/** One attempt to put new versions in place of old ones. Either all are replaced, or the old code goes on serving. */
export class Replacement {
  /** The versions that are being replaced, nearest to the change first. */
  readonly old = new Map<Entry, Detached>();
  /** The modules that were read for the attempt. */
  readonly read = new Set<Entry>();
  isCommitted = false;
  readonly #instance: Instance;
  readonly #changed: ReadonlySet<Entry>;
  /** What is to be loaded, and how, importers first. */
  readonly #roots: [old: Detached, way: string][];
  /** The same for what had failed to load before. It has no old version to protect, and so holds nothing up. */
  readonly #retries: [old: Detached, way: string][];
  readonly #needed: ReadonlySet<Entry>;
  /** The calls of `accept` that are to hear of each module. */
  readonly #acceptances = new Map<Acceptance, Entry[]>();

  constructor(instance: Instance, changed: ReadonlySet<Entry>) {
    this.#instance = instance;
    this.#changed = changed;
    const reach = reachOf(instance, changed);
    const accepted = new Set<Entry>();
    for (const entry of reach) {
      const own = acceptancesOf(entry.version, entry);
      const staying = own.length > 0 ? [] : [...entry.importers].filter((importer) => !reach.has(importer));
      for (const acceptance of [...own, ...staying.flatMap(({ version }) => acceptancesOf(version, entry))]) {
        accepted.add(entry);
        this.#acceptances.set(acceptance, [...(this.#acceptances.get(acceptance) ?? []), entry]);
      }
    }
    // What a changed module used to import, it may import no longer.
    const needed = new Set([...reach].filter((entry) => entry.isRoot || accepted.has(entry)).reverse());
    for (const entry of needed) {
      if (!changed.has(entry)) for (const each of entry.version.imports) if (reach.has(each)) needed.add(each);
    }
    this.#needed = needed;
    for (const entry of reach) this.old.set(entry, instance.ledger.detach(entry));
    const all = [...needed].flatMap((entry) => {
      const old = this.old.get(entry) as Detached;
      const ways = old.version.ways ?? (accepted.has(entry) ? [wayTo(old)] : []);
      return Array.from(ways, (way): [Detached, string] => [old, way]);
    });
    this.#roots = all.filter(([old]) => hasServed(old));
    this.#retries = all.filter(([old]) => !hasServed(old) && old.entry.isRoot);
  }

  /** Throws what went wrong. `isCommitted` then tells whether the new versions are in place all the same. */
  async run(): Promise<void> {
    const { ledger } = this.#instance;
    const old = [...this.old.values()];
    const note = (entry: Entry): void => void this.read.add(entry);
    const errors: unknown[] = [];
    let isCleanedUp = false;
    ledger.readers.add(note);
    try {
      this.#instance.forget();
      await this.#check();
      isCleanedUp = old.some(({ version }) => version.hots?.some(({ disposers }) => disposers.length > 0));
      errors.push(...(await settled(cleanUp(old))));
      await this.#load(this.#roots);
    } catch (error) {
      await this.#goBack(isCleanedUp);
      throw error;
    } finally {
      ledger.readers.delete(note);
    }
    this.isCommitted = true;
    ledger.release(old);
    errors.push(...(await this.#prune(old)));
    await this.#load(this.#retries);
    for (const [acceptance, entries] of this.#acceptances) await this.#tell(acceptance, entries);
    if (errors.length > 0) throw errors[0];
  }

  /** Finds what can be found without running anything, while the old versions are still whole. */
  async #check(): Promise<void> {
    const instance = this.#instance;
    const { esm, image } = instance.system;
    const urls = this.#roots.map(([, way]) => way).filter((way) => way !== REQUIRE);
    for (const entry of this.#changed) {
      const { id } = entry;
      const old = this.old.get(entry) as Detached;
      if (!this.#needed.has(entry) || !hasServed(old) || image.sightings.kind(id) !== 'file') continue;
      const esModule = old.esModules.find(({ content }) => content !== undefined);
      if (esModule !== undefined && old.version.urls !== undefined) urls.push(esModule.url);
      else this.#checkSyntax(id, esModule?.url);
    }
    for (const url of urls) {
      await instance.import(() => new program.Promise((resolve) => resolve(void esm.link(url, optionsFor(url)?.with))));
    }
  }

  /** For a file that is required. `url` is given if it was an ES module. */
  #checkSyntax(file: string, url: string | undefined): void {
    const { Module, steps, compiler, typeScript } = this.#instance.system;
    // A file that a hook transforms need not be JavaScript.
    if (Module._extensions['.js'] !== steps['.js'] || Module.prototype._compile !== steps._compile) return;
    const content = this.#instance.read(file);
    if (file.endsWith('.json')) return void parseJson(content.text(), file);
    if (typeScript.is(file)) return void typeScript.javaScript(file, content);
    if (!/\.[cm]?js$/.test(file) || typeof compiler.commonJs(content, file, () => async () => {}) === 'function')
      return;
    if (url === undefined && !compiler.isModule(content, file)) runInNode(content.text(), file, 'commonjs');
    else if (!compiler.record(content, file) || compiler.hasSyntaxError(content, file))
      throw unlowerable(content.text(), url ?? file, file);
  }

  async #load(roots: readonly [Detached, string][]): Promise<void> {
    for (const [old, way] of roots) await this.#exportsOf(old, way);
  }

  /** In an array, since exports may have a `then`. */
  async #exportsOf({ entry }: Detached, way: string): Promise<[unknown]> {
    const { system, self } = this.#instance;
    return [way === REQUIRE ? self.module.require(entry.id) : await system.esm.import(way, optionsFor(way), self)];
  }

  async #tell({ entries, isList, callback }: Acceptance, replaced: readonly Entry[]): Promise<void> {
    const values: unknown[] = [];
    for (const entry of entries) {
      const old = replaced.includes(entry) ? this.old.get(entry) : undefined;
      values.push(old && (await this.#exportsOf(old, wayTo(old)))[0]);
    }
    await callback?.(isList ? programArray(values) : values[0]);
  }

  /** Modules that have cleaned up cannot serve again, so then their old texts are run anew. */
  async #goBack(isCleanedUp: boolean): Promise<void> {
    const { ledger, pinned } = this.#instance;
    const old = [...this.old.values()];
    await this.#dropNew();
    if (isCleanedUp) {
      for (const { entry, version } of old) if (version.content) pinned.set(entry.id, version.content);
      try {
        await this.#load(this.#roots);
        ledger.release(old);
        for (const [acceptance, entries] of this.#acceptances) await this.#tell(acceptance, entries);
        return;
      } catch {
        // The first error is the one to report.
        await this.#dropNew();
      } finally {
        pinned.clear();
      }
    }
    if (this.#instance.isDisposed) cleanUp(old);
    else for (const each of old) ledger.attach(each);
  }

  async #dropNew(): Promise<void> {
    const { ledger } = this.#instance;
    const entries = ledger.withImporters(this.old.keys(), (importer) => this.read.has(importer));
    const dropped = Array.from(entries, (entry) => ledger.detach(entry));
    ledger.release(dropped);
    this.#instance.forget();
    await settled(cleanUp(dropped));
  }

  /** Drops the modules that have lost their last importer and have asked to hear of that. */
  async #prune(replaced: readonly Detached[]): Promise<unknown[]> {
    const { ledger } = this.#instance;
    const pruned: Detached[] = [];
    const candidates = replaced.flatMap(({ version }) => version.imports);
    for (const entry of candidates) {
      const { ways, hots, imports } = entry.version;
      if (entry.importers.size > 0 || ways || !hots?.some(({ pruners }) => pruners.length > 0)) continue;
      pruned.push(ledger.detach(entry));
      candidates.push(...imports);
    }
    ledger.release(pruned);
    return [...(await settled(cleanUp(pruned))), ...(await settled(cleanUp(pruned, 'pruners')))];
  }
}

/** Whether the version had loaded to its end. */
export function hasServed(old: Detached): boolean {
  return wasLoaded(old) && old.esModules.every(({ status, failure }) => status !== 'linked' && failure === undefined);
}

function wayTo({ version }: Detached): string {
  return version.urls?.values().next().value ?? REQUIRE;
}

/** Waits for clean-ups, and gives their errors. */
async function settled({ results, errors }: ReturnType<typeof cleanUp>): Promise<unknown[]> {
  const outcomes = await Promise.allSettled(results);
  return [...errors, ...outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason] : []))];
}
