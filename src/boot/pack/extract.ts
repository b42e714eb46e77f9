import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { type Entry, TYPE_BITS } from '../../files/archive.js';
import { type ArchiveFiles, inodeOf } from '../../files/archive-files.js';
import { codedError } from '../../host/errors.js';

// Taken before the overlay or a program's mocks replace them.
const { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, renameSync, rmSync } = fs;
const { symlinkSync, utimesSync, writeFileSync } = fs;

const QUIET = { throwIfNoEntry: false } as const;
const WHOLE = { recursive: true, force: true } as const;
const UNUSED_FOR = 30 * 24 * 3600 * 1000;

// Comparing a file this large with the archive takes too long to do at each start, so its stamp may vouch for it.
const LARGE = 256 * 1024;
// Given to each extracted file, so that any later write changes its stamp however coarse the clock is.
const LONG_AGO = 1_000_000_000;

/** Gives packed files real paths, for what only the operating system can open. The copies keep the pack's layout. */
export class Extractor {
  readonly #files: ArchiveFiles;
  readonly #id: string;
  readonly #places: () => Iterable<string>;

  /** `places` gives the folders to try, in order. */
  constructor(files: ArchiveFiles, id: string, places: () => Iterable<string>) {
    this.#files = files;
    this.#id = id;
    this.#places = places;
  }

  /** The real path of a file or a whole directory. */
  extract(path: string): string {
    return this.extractAll([path]) + path.slice(this.#files.root.length);
  }

  /** Extracts files and whole directories, and returns the real directory that stands for the pack's root. */
  extractAll(paths: readonly string[]): string {
    const failures: string[] = [];
    for (const place of this.#places()) {
      try {
        const copy = new Copy(this.#files, claim(place, this.#id));
        for (const path of paths) copy.add(path);
        return copy.root;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).syscall === undefined) throw error;
        failures.push(`  ${(error as Error).message}`);
      }
    }
    throw codedError(
      'ERR_CORELODE_PACK_EXTRACT',
      `${paths[0]} has to be a real file, and no folder could take it:\n${failures.join('\n')}\n` +
        'Set CORELODE_CACHE_DIR or TMPDIR to a writable folder.',
    );
  }
}

/** This pack's folder in `place`, which nobody else may be able to write to, since code is run from it. */
function claim(place: string, id: string): string {
  mkdirSync(place, { recursive: true, mode: 0o700 });
  const stats = lstatSync(place);
  const user = process.geteuid?.();
  if (!stats.isDirectory() || (user !== undefined && (stats.uid !== user || (stats.mode & 0o077) !== 0))) {
    throw Object.assign(new Error(`${place} is not private to this user`), { syscall: 'lstat' });
  }
  const folder = join(place, id);
  const now = Date.now();
  const used = lstatSync(folder, QUIET)?.mtimeMs;
  if (used === undefined) {
    for (const other of readdirSync(place).map((name) => join(place, name))) {
      if (now - (lstatSync(other, QUIET)?.mtimeMs ?? now) > UNUSED_FOR) rmSync(other, WHOLE);
    }
  } else if (now - used > UNUSED_FOR / 30) utimesSync(folder, now / 1000, now / 1000);
  mkdirSync(join(folder, 'work'), { recursive: true, mode: 0o700 });
  return folder;
}

/** One pass over a pack's folder. Whatever is already there is checked, and replaced whole if it differs. */
class Copy {
  readonly root: string;
  readonly #files: ArchiveFiles;
  readonly #work: string;
  readonly #placed = new Set<string>();
  readonly #filled = new Set<string>();

  constructor(files: ArchiveFiles, folder: string) {
    this.root = join(folder, 'files');
    this.#files = files;
    this.#work = join(folder, 'work');
  }

  add(path: string): void {
    const found = this.#reach(path);
    if (found === undefined || this.#filled.has(found)) return;
    this.#filled.add(found);
    if (this.#files.kind(found) !== 'directory') return;
    for (const name of this.#files.readDirectory(found)) this.add(join(found, name));
  }

  /** Places each directory and link on the way to `path`, then its own entry. Returns its real path in the pack. */
  #reach(path: string): string | undefined {
    const found = this.#files.find(path);
    if (typeof found === 'string') return undefined;
    if (this.#placed.has(path)) return found.path;
    this.#placed.add(path);
    if (path !== this.#files.root) this.#reach(dirname(path));
    const own = this.#files.get(path, 'lstat', false);
    const target = this.#realPathOf(own.path);
    if (own.entry.kind === 'file') this.#placeFile(target, own.entry);
    else if (own.entry.kind === 'directory') placeDirectory(target);
    else {
      this.#reach(found.path);
      this.#placeLink(target, relative(dirname(own.path), found.path) || '.');
    }
    return found.path;
  }

  #realPathOf(path: string): string {
    return this.root + path.slice(this.#files.root.length);
  }

  #placeFile(target: string, entry: Entry): void {
    const receipt = entry.size >= LARGE ? join(this.#work, `${inodeOf(entry)}.checked`) : undefined;
    const mode = entry.mode & 0o755;
    const stats = lstatSync(target, QUIET);
    const sameMode = process.platform === 'win32' || stats?.mode === (TYPE_BITS.file | mode);
    const fits = stats?.size === entry.size && sameMode;
    if (fits && receipt && lstatSync(receipt, QUIET) && readFileSync(receipt, 'utf8') === stampOf(stats)) return;
    const bytes = this.#files.archive.bytes(entry);
    if (!fits || stats.mtimeMs !== LONG_AGO * 1000 || !readFileSync(target).equals(bytes)) {
      this.#replace(target, (draft) => {
        writeFileSync(draft, bytes, { flag: 'wx' });
        chmodSync(draft, mode);
        utimesSync(draft, LONG_AGO, LONG_AGO);
      });
    }
    if (receipt) writeFileSync(receipt, stampOf(lstatSync(target)));
  }

  #placeLink(target: string, text: string): void {
    if (lstatSync(target, QUIET)?.isSymbolicLink() && readlinkSync(target) === text) return;
    this.#replace(target, (draft) => symlinkSync(text, draft));
  }

  /** A rename is atomic, so a process that is killed or raced leaves the old file or the new one, never a part. */
  #replace(target: string, write: (draft: string) => void): void {
    const draft = join(this.#work, `${process.pid}-${Math.random().toString(36).slice(2)}`);
    try {
      write(draft);
      if (lstatSync(target, QUIET)?.isDirectory()) rmSync(target, WHOLE);
      renameSync(draft, target);
    } catch (error) {
      rmSync(draft, WHOLE);
      throw error;
    }
  }
}

function placeDirectory(target: string): void {
  const stats = lstatSync(target, QUIET);
  if (stats?.isDirectory()) return;
  if (stats !== undefined) rmSync(target, WHOLE);
  mkdirSync(target, { recursive: true });
}

function stampOf({ ino, size, mtimeMs, ctimeMs }: fs.Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}
