import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { disk } from '../files/disk.js';
import { placeOfPayload } from './container.js';
import { BUILD_LEFTOVER } from './installed.js';
import { commonFolder, isWithin } from './layout.js';
import { MOST_BYTES, MOST_FILES, tooLarge } from './limits.js';
import { hasSecretName, holdsPrivateKey } from './secrets.js';

/** A phrase such as "required by", and the file or package that completes it. */
export type Reason = readonly [how: string, by?: string];

export interface Shipped {
  readonly kind: 'file' | 'directory' | 'link';
  readonly size: number;
  readonly executable: boolean;
  readonly reason: Reason;
  /** The real path that a link leads to. */
  readonly target?: string;
}

export type Omission = 'secret' | 'link';

/** The user's word on a path. `names` is true only of a path that was asked for itself, not as part of a folder. */
export interface Wishes {
  excludes(path: string): boolean;
  names(path: string): boolean;
}

/** The files that are going into a pack. Every one comes through `add`, which is where secrets and limits are checked. */
export class Shipment {
  /** By real path, a link's last name excepted. */
  readonly files = new Map<string, Shipped>();
  readonly leftOut = new Map<string, Omission>();
  /** See `Layout`. */
  readonly spans = new Set<string>();
  readonly #wishes: Wishes;
  readonly #examined = new Set<string>();
  #bytes = 0;

  constructor(wishes: Wishes) {
    this.#wishes = wishes;
  }

  /**
   * Adds what code in the folder `from` finds at `path`, with each symlink on the way. A directory comes empty.
   * Returns the real path, unless it is missing or has to stay out.
   */
  add(path: string, from: string, reason: Reason): string | undefined {
    if (disk.kind(path) === 'missing') return undefined;
    const real = realpathSync.native(path);
    if (!this.files.has(real) && !this.#admit(real, path, reason)) return undefined;
    this.spans.add(commonFolder(from, path));
    this.spans.add(this.files.get(real)?.kind === 'directory' ? real : dirname(real));
    if (real !== path) this.#addLinks(path, reason);
    return real;
  }

  /** Adds one of the paths that `list` gave for a real folder which is already here. */
  addListed(path: string, reason: Reason): string | undefined {
    if (this.files.has(path) && this.files.get(path)?.kind !== 'link') return path;
    if (lstatSync(path).isSymbolicLink()) return this.add(path, dirname(path), reason);
    return this.#admit(path, path, reason) ? path : undefined;
  }

  /**
   * The files and empty folders under a real folder, sorted. A symlink is listed only if it leads to somewhere in
   * `bounds` that is not above it, and a linked folder's files come too.
   */
  list(folder: string, bounds: string, skips: (path: string) => boolean): string[] {
    const found: string[] = [];
    const folders = new Set([folder]);
    for (const directory of folders) {
      const entries = readdirSync(directory, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
      if (entries.length === 0) found.push(directory);
      for (const entry of entries) {
        const path = join(directory, entry.name);
        if (this.#wishes.excludes(path) || BUILD_LEFTOVER.test(path)) continue;
        if (hasSecretName(path) && !this.#wishes.names(path)) this.leftOut.set(path, 'secret');
        else if (skips(path)) continue;
        else if (entry.isDirectory()) folders.add(path);
        else if (entry.isFile()) found.push(path);
        else if (entry.isSymbolicLink() && disk.kind(path) !== 'missing') {
          const target = realpathSync.native(path);
          if (!isWithin(target, bounds) || isWithin(path, target)) this.leftOut.set(path, 'link');
          else if (found.push(path) && disk.kind(target) === 'directory' && !this.#inSecret(target))
            folders.add(target);
        }
      }
      if (found.length + folders.size > MOST_FILES) throw this.#tooMany(folder);
    }
    return found;
  }

  #admit(real: string, path: string, reason: Reason): boolean {
    const wishes = this.#wishes;
    if (wishes.excludes(real) || (path !== real && wishes.excludes(path))) return false;
    const stats = lstatSync(real);
    if (!stats.isFile() && !stats.isDirectory()) return false;
    const size = stats.isFile() ? stats.size : 0;
    const installed = real.includes(`${sep}node_modules${sep}`);
    const secret = hasSecretName(path) || this.#inSecret(real) || (size > 0 && holdsPrivateKey(real, size, installed));
    if (secret && !wishes.names(path) && !wishes.names(real)) {
      this.leftOut.set(path, 'secret');
      return false;
    }
    // An earlier output that lies among the app's files would otherwise be packed into the next.
    if (size > 0 && !installed && !wishes.names(path) && placeOfPayload(real)) return false;
    const kind = stats.isFile() ? 'file' : 'directory';
    this.files.set(real, { kind, size, executable: (stats.mode & 0o100) !== 0, reason });
    this.#bytes += size;
    if (this.files.size > MOST_FILES) throw this.#tooMany(dirname(real));
    if (this.#bytes > MOST_BYTES) {
      const [largest] = [...this.files].reduce((a, b) => (b[1].size > a[1].size ? b : a));
      throw tooLarge(
        `A pack holds at most 1 GiB, and this one would hold more. Its largest file is ${shown(largest)}.`,
      );
    }
    return true;
  }

  /** A secret folder above the app itself, such as `~/.aws`, says nothing about the app's files. */
  #inSecret(real: string): boolean {
    const [home = real] = this.spans;
    for (let path = real; !isWithin(home, path) || path === real; path = dirname(path)) {
      if (hasSecretName(path) && !(path !== real && this.#wishes.names(path))) return true;
      if (path === dirname(path)) break;
    }
    return false;
  }

  /** Each link is kept as one step to its real target, whatever chain of links it had. */
  #addLinks(path: string, reason: Reason): void {
    for (let step = path; step !== dirname(step) && !this.#examined.has(step); step = dirname(step)) {
      const place = join(realpathSync.native(dirname(step)), basename(step));
      this.#examined.add(step);
      if (!lstatSync(place).isSymbolicLink()) continue;
      const target = realpathSync.native(place);
      this.files.set(place, { kind: 'link', size: 0, executable: false, reason, target });
      this.spans.add(dirname(place));
      this.spans.add(disk.kind(target) === 'directory' ? target : dirname(target));
    }
  }

  #tooMany(folder: string): Error {
    return tooLarge(`A pack holds at most 250,000 files, and ${shown(folder)} takes this one past that.`);
  }
}

export function shown(path: string): string {
  return relative('.', path) || '.';
}
