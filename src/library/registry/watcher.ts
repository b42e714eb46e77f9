import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as timers from 'node:timers';
import { codeOf } from '../../host/errors.js';
import type { Instance } from './instance.js';
import type { Entry } from './ledger.js';
import { isInPackage } from './packages.js';
import type { Reloader } from './reloader.js';

// Taken once, since tests replace them.
const { setTimeout, clearTimeout } = timers;

/** One save is several events, and between two of them the file may be empty or gone. */
const QUIET_MS = 25;
const POLL_MS = 250;

interface Folder {
  readonly entries: Set<Entry>;
  /** Undefined while it cannot be watched: it is gone, or the system has no watches left. It is then polled. */
  watcher: FSWatcher | undefined;
}

/** Tells of changes to a registry's files. It watches their folders, because a save by rename makes a new file. */
export class Watcher {
  readonly #instance: Instance;
  readonly #reloader: Reloader;
  readonly #onChange: (entries: Entry[]) => Promise<void>;
  readonly #folders = new Map<string, Folder>();
  readonly #suspects = new Set<Entry>();
  readonly #add = (entry: Entry): void => this.#watch(entry);
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(instance: Instance, reloader: Reloader, onChange: (entries: Entry[]) => Promise<void>) {
    this.#instance = instance;
    this.#reloader = reloader;
    this.#onChange = onChange;
    instance.ledger.readers.add(this.#add);
    for (const entry of instance.ledger.entries.values()) if (entry.seen !== undefined) this.#watch(entry);
  }

  close(): void {
    this.#isClosed = true;
    this.#instance.ledger.readers.delete(this.#add);
    clearTimeout(this.#timer);
    for (const { watcher } of this.#folders.values()) watcher?.close();
  }

  #watch(entry: Entry): void {
    if (isInPackage(entry.id)) return;
    const path = dirname(entry.id);
    let folder = this.#folders.get(path);
    if (folder === undefined) {
      folder = { entries: new Set(), watcher: undefined };
      this.#folders.set(path, folder);
      this.#open(path, folder);
    }
    if (folder.entries.has(entry)) return;
    folder.entries.add(entry);
    // It may have changed since it was read.
    this.#suspect(entry);
  }

  #open(path: string, folder: Folder): void {
    const lose = (): void => {
      folder.watcher?.close();
      folder.watcher = undefined;
      this.#schedule(QUIET_MS);
    };
    try {
      folder.watcher = watch(path, (_, name) => {
        // The folder's own name comes when it is removed or moved, after which this watch hears nothing.
        if (name === null || name === basename(path)) return lose();
        const entry = this.#instance.ledger.entries.get(join(path, name));
        if (entry !== undefined && folder.entries.has(entry)) this.#suspect(entry);
      }).on('error', lose);
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
    }
  }

  #suspect(entry: Entry): void {
    this.#suspects.add(entry);
    this.#schedule(QUIET_MS);
  }

  #schedule(delay: number): void {
    clearTimeout(this.#timer);
    this.#timer = this.#isClosed ? undefined : setTimeout(() => void this.#look(), delay);
  }

  async #look(): Promise<void> {
    this.#timer = undefined;
    for (const [path, folder] of this.#folders) {
      if (folder.watcher !== undefined) continue;
      this.#open(path, folder);
      for (const entry of folder.entries) this.#suspects.add(entry);
    }
    this.#instance.system.image.sightings.nextStretch();
    const changed = [...[...this.#suspects].filter((entry) => this.#hasChanged(entry)), ...this.#reloader.mended()];
    this.#suspects.clear();
    if (changed.length > 0) await this.#onChange(changed);
    const isBlind = this.#reloader.awaitsFiles || [...this.#folders.values()].some(({ watcher }) => !watcher);
    if (isBlind && this.#timer === undefined) this.#schedule(POLL_MS);
  }

  #hasChanged(entry: Entry): boolean {
    const before = entry.seen;
    try {
      entry.seen = this.#instance.view.read(entry.id).digest;
    } catch {
      entry.seen = '';
    }
    return entry.seen !== before;
  }
}
