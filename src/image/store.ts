import {
  closeSync,
  constants,
  fstatSync,
  futimesSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  type Stats,
  statSync,
  unlinkSync,
  writeSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { attempt } from '../host/attempt.js';
import { builtin } from '../host/builtin.js';
import { debug } from '../host/debug.js';
import { codeOf } from '../host/errors.js';

// Taken once, so that a program that replaces them neither sees nor breaks the store's own reads and writes.
const fs = {
  closeSync,
  fstatSync,
  futimesSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  statSync,
  unlinkSync,
  writeSync,
};

/** The folder in the store where packs put the files that must be on disk. */
export const EXTRACTED = 'corelode-extracted';

/** An open file of the store. It stays readable after another process has replaced or removed its name. */
export class StoredFile {
  readonly #descriptor: number;
  size: number;
  /** No process had used it since it was written, and this use is on record. */
  wasUnused = false;

  constructor(descriptor: number, size: number) {
    this.#descriptor = descriptor;
    this.size = size;
  }

  /** Fills the first `length` bytes of `target`. False if the file does not have them. */
  read(target: Uint8Array, length: number, position: number): boolean {
    try {
      return fs.readSync(this.#descriptor, target, 0, length, position) === length;
    } catch {
      return false;
    }
  }

  append(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; ) {
      done += fs.writeSync(this.#descriptor, bytes, done, bytes.length - done, this.size + done);
    }
    this.size += bytes.length;
  }

  close(): void {
    attempt(() => fs.closeSync(this.#descriptor));
  }
}

/** The folder of images. What it holds is code, so only a file that the user or root alone could write is opened. */
export class Store {
  readonly folder: string;
  #isSafe = false;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** `CORELODE_CACHE_DIR`, or the platform's usual place. Undefined for a user with no home. */
  static usual(): Store | undefined {
    const { env, platform } = process;
    try {
      if (env.CORELODE_CACHE_DIR) return new Store(resolve(env.CORELODE_CACHE_DIR));
      if (platform === 'win32' && env.LOCALAPPDATA) return new Store(join(env.LOCALAPPDATA, 'corelode', 'Cache'));
      if (env.XDG_CACHE_HOME?.startsWith('/')) return new Store(join(env.XDG_CACHE_HOME, 'corelode'));
      const home = env.HOME || builtin('node:os').userInfo().homedir;
      return new Store(resolve(home, platform === 'darwin' ? 'Library/Caches' : '.cache', 'corelode'));
    } catch {
      return undefined;
    }
  }

  open(name: string, isUse = true): StoredFile | undefined {
    let descriptor: number;
    try {
      if (!this.#checkFolder()) return undefined;
      // Without O_NONBLOCK, a pipe under this name would hang the start.
      descriptor = fs.openSync(join(this.folder, name), constants.O_NOFOLLOW | constants.O_NONBLOCK);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') debug?.(`ignoring ${name}: ${(error as Error).message}`);
      return undefined;
    }
    const stats = fs.fstatSync(descriptor);
    if (isOurs(stats) && (stats.mode & othersWrite) === 0) {
      const file = new StoredFile(descriptor, stats.size);
      // The store is trimmed by time of last use, which few file systems keep up by themselves.
      const recordUse = (): void => {
        fs.futimesSync(descriptor, Date.now() / 1000, stats.mtimeMs / 1000);
        file.wasUnused = stats.atimeMs <= stats.mtimeMs;
      };
      if (isUse) attempt(recordUse);
      return file;
    }
    debug?.(`ignoring ${name}: another user could have written it`);
    fs.closeSync(descriptor);
    return undefined;
  }

  /** Writes a file under a temporary name and then renames it, so that no reader sees a part. Throws if it cannot. */
  replace(name: string, write: (file: StoredFile) => void): StoredFile {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    if (!this.#checkFolder()) throw new Error('its folder is open to other users');
    const path = join(this.folder, name);
    const temporary = `${path}.${Math.random().toString(36).slice(2)}.tmp`;
    const file = new StoredFile(fs.openSync(temporary, 'wx+', 0o600), 0);
    try {
      write(file);
      fs.renameSync(temporary, path);
      return file;
    } catch (error) {
      file.close();
      attempt(() => fs.unlinkSync(temporary));
      throw error;
    }
  }

  #checkFolder(): boolean {
    if (this.#isSafe) return true;
    const stats = fs.statSync(this.folder, { throwIfNoEntry: false });
    if (stats === undefined) return false;
    // In a sticky folder such as /tmp nobody can replace another's file. A user's own group is commonly theirs alone.
    const open = stats.mode & 0o1000 ? 0 : stats.mode & othersWrite & (stats.gid === process.getegid?.() ? 0o2 : 0o22);
    this.#isSafe = isOurs(stats) && open === 0;
    if (!this.#isSafe) debug?.(`ignoring ${this.folder}: another user could write in it`);
    return this.#isSafe;
  }
}

// Windows has no such modes; there the profile folder's access list does this job.
const othersWrite = process.platform === 'win32' ? 0 : 0o22;

function isOurs({ uid }: Stats): boolean {
  return uid === 0 || uid === process.geteuid?.();
}

/** A short name for `text`. Whatever is stored under it also holds `text`, so a collision only costs a rebuild. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}

/** Names the exact Node build, since V8's own check of saved code does not tell two builds of one version apart. */
export function nodeBuild(): string {
  let size = 0;
  attempt(() => {
    size = fs.statSync(process.execPath).size;
  });
  return `${process.version} ${process.arch} ${process.versions.v8} ${size}`;
}
