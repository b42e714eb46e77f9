import { lstatSync, readdirSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { debug } from '../host/debug.js';
import type { Store } from './store.js';

const fs = { lstatSync, readdirSync, unlinkSync };

const MEGABYTE = 2 ** 20;
const DEFAULT_MEGABYTES = 1024;
const MOST_FILES = 2000;
/** A temporary file this old was left by a process that was killed. */
const ABANDONED_AFTER = 10 * 60_000;
/** `CORELODE_CACHE_DIR` may name a folder that holds other things. Only these are ever removed. */
const OUR_NAME = /-[0-9a-f]{8}\.(image|code)(\.\w+\.tmp)?$/;

export interface StoreEntry {
  readonly name: string;
  readonly size: number;
  readonly used: number;
}

/** The most that the store may hold, in bytes. */
export function storeBound(): number {
  const megabytes = Number(process.env.CORELODE_CACHE_SIZE || Number.NaN);
  return (megabytes >= 0 ? megabytes : DEFAULT_MEGABYTES) * MEGABYTE;
}

/** The store's files, the most recently used first. */
export function listStore({ folder }: Store): StoreEntry[] {
  const names = fs.lstatSync(folder, { throwIfNoEntry: false }) ? Array.from(fs.readdirSync(folder)) : [];
  return names
    .flatMap((name) => {
      const stats = OUR_NAME.test(name) ? fs.lstatSync(join(folder, name), { throwIfNoEntry: false }) : undefined;
      return stats ? [{ name, size: stats.size, used: Math.max(stats.atimeMs, stats.mtimeMs) }] : [];
    })
    .sort((a, b) => b.used - a.used);
}

export function removeFromStore({ folder }: Store, name: string): void {
  try {
    fs.unlinkSync(join(folder, name));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
}

/** Removes the least recently used files until the store is within its bounds. */
export function trimStore(store: Store): void {
  let room = storeBound();
  let files = MOST_FILES;
  for (const { name, size, used } of listStore(store)) {
    if (name.endsWith('.tmp')) {
      if (Date.now() - used > ABANDONED_AFTER) removeFromStore(store, name);
      continue;
    }
    room -= size;
    if (room >= 0 && --files >= 0) continue;
    debug?.(`removing ${name}: the store is full`);
    removeFromStore(store, name);
  }
}
