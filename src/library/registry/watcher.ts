import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as timers from 'node:timers';
import { codeOf } from '../../host/errors.js';
import { digestOf } from '../../image/content.js';
import type { Instance } from './instance.js';
import type { Entry } from './ledger.js';
import { isInPackage } from './packages.js';
import type { Reloader } from './reloader.js';

// Taken once, since tests replace them.
const { setTimeout, clearTimeout } = timers;

/**
 * One save is several steps, and between two of them the file may be partly written, empty or gone. So a change counts
 * once it has looked the same twice in a row, and an empty or missing file once it has for half a second.
 */
const QUIET_MS = 25;
const STEADY_LOOKS = 2;
const STEADY_LOOKS_IF_BLANK = 20;
const POLL_MS = 250;
const GONE = '';

/** How a file that may have changed last looked, and how many times in a row. */
interface Glimpse {
  readonly digest: string;
  readonly looks: number;
}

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
  readonly #suspects = new Map<Entry, Glimpse | undefined>();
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
    this.#suspects.set(entry, undefined);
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
      for (const entry of folder.entries) this.#suspects.set(entry, this.#suspects.get(entry));
    }
    this.#instance.system.image.sightings.nextStretch();
    // A reload for one file may read another that is still being saved.
    const unsteady = [...this.#suspects].filter(([entry, last]) => !this.#isSteady(entry, last));
    if (unsteady.length > 0) return this.#schedule(QUIET_MS);
    for (const [entry, glimpse] of this.#suspects) entry.seen = glimpse?.digest;
    const changed = [...this.#suspects.keys(), ...this.#reloader.mended()];
    this.#suspects.clear();
    if (changed.length > 0) await this.#onChange(changed);
    const isBlind = this.#reloader.awaitsFiles || [...this.#folders.values()].some(({ watcher }) => !watcher);
    if (isBlind && this.#timer === undefined) this.#schedule(POLL_MS);
  }

  /** Takes another look. A file that turns out unchanged is a suspect no longer. */
  #isSteady(entry: Entry, last: Glimpse | undefined): boolean {
    const digest = this.#digestOf(entry);
    if (digest === entry.seen) return this.#suspects.delete(entry);
    const looks = digest === last?.digest ? last.looks + 1 : 1;
    this.#suspects.set(entry, { digest, looks });
    return looks >= (digest === GONE || digest === digestOf('') ? STEADY_LOOKS_IF_BLANK : STEADY_LOOKS);
  }

  #digestOf({ id }: Entry): string {
    try {
      return this.#instance.view.read(id).digest;
    } catch {
      return GONE;
    }
  }
}
