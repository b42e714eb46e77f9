import * as path from 'node:path';
import { attempt } from '../host/attempt.js';
import type { EntryType, FileSystem } from './file-system.js';
import type { Kind, Probe } from './files.js';

/** What is known of one real folder. Its maps are by name, and filled as they are needed. */
interface Folder {
  readonly path: string;
  /** By lower-case name. A file is only its name, to spare the heap. Null if the folder cannot be listed. */
  listing: Map<string, string | (EntryType & { name: string })> | null | undefined;
  /** What the disk said of names that no listing settled. Null is missing. */
  looks: Map<string, EntryType | null> | undefined;
  folders: Map<string, Folder> | undefined;
  /** The texts of files and the targets of links. Null cannot be read. */
  contents: Map<string, string | null> | undefined;
}

const { sep } = path;
const MOST_LINKS = 40;
const FILE: EntryType = { isFile: () => true, isDirectory: () => false, isSymbolicLink: () => false };
const QUIET = { throwIfNoEntry: false } as const;
const TYPED = { withFileTypes: true } as const;
/** A package's folder is listed at once. Another may be huge and only passed through, as `/tmp` is. */
const LOOKS_BEFORE_LISTING = 4;
/** Names that a disk may match in more ways than by case: by Unicode form, or by Windows' short names and trimming. */
const LOOSELY_MATCHED = /[^ -}]|[. ]$/;

/** A probe that remembers every answer until told to forget, and gives most from one listing of each folder. */
export class CachedProbe implements Probe {
  readonly #fs: FileSystem;
  readonly #roots = new Map<string, Folder>();
  /** The folder that each path led to, symlinks followed. Null if it led to none. */
  readonly #byPath = new Map<string, Folder | null>();

  // What the last walk found. Questions come in runs about one file and one folder, and these spare the repeats.
  #asked = '';
  #real = '';
  #holder: Folder | null = null;
  #name = '';
  #parentPath = '';
  #parent: Folder | null = null;

  constructor(fs: FileSystem) {
    this.#fs = fs;
  }

  kind(file: string): Kind {
    return this.#walk(file, 0);
  }

  realPath(file: string): string {
    if (file !== this.#asked) this.#walk(file, 0);
    return this.#real;
  }

  text(file: string): string | undefined {
    const isFile = this.#walk(file, 0) === 'file';
    return (isFile ? this.#content(this.#holder as Folder, this.#name, this.#real, false) : null) ?? undefined;
  }

  /** Forgets a path and all below it, by whatever symlinks they were reached. Without a path, forgets everything. */
  forget(file?: string): void {
    if (file === undefined) this.#roots.clear();
    else {
      const real = this.#walk(file, 0) === 'missing' ? file : this.#real;
      this.#drop(file);
      if (real !== file) this.#drop(real);
    }
    this.#byPath.clear();
    this.#asked = '';
    this.#parentPath = '';
  }

  #drop(file: string): void {
    const parent = path.dirname(file);
    const folder = parent === file ? undefined : this.#folderAt(parent, 0);
    if (folder === undefined) this.#roots.clear();
    else if (folder === null) this.#drop(parent);
    else {
      const name = path.basename(file).toLowerCase();
      for (const map of [folder.looks, folder.folders, folder.contents]) {
        for (const known of map?.keys() ?? []) if (known.toLowerCase() === name) map?.delete(known);
      }
      folder.listing = undefined;
    }
  }

  #walk(file: string, links: number): Kind {
    const cut = file.lastIndexOf(sep);
    const parentPath = sep === '/' ? file.slice(0, cut || 1) : path.dirname(file);
    if (parentPath !== this.#parentPath) {
      this.#parent = parentPath === file ? null : this.#folderAt(parentPath, links);
      this.#parentPath = parentPath === file ? '' : parentPath;
    }
    const folder = this.#parent;
    const name = file.slice(cut + 1);
    let kind: Kind = 'missing';
    let real = file;
    if (parentPath === file) kind = 'directory';
    else if (folder !== null) {
      const type = this.#typeOf(folder, name);
      if (type !== null && folder.path !== parentPath) real = path.join(folder.path, name);
      if (type?.isSymbolicLink()) {
        const target = links < MOST_LINKS ? this.#content(folder, name, real, true) : null;
        if (target !== null) return this.#walk(path.resolve(folder.path, target), links + 1);
      } else if (type !== null) kind = type.isDirectory() ? 'directory' : 'file';
    }
    this.#asked = file;
    this.#real = real;
    this.#holder = parentPath === file ? null : folder;
    this.#name = name;
    return kind;
  }

  #folderAt(file: string, links: number): Folder | null {
    let folder = this.#byPath.get(file);
    if (folder !== undefined) return folder;
    folder = null;
    if (this.#walk(file, links) === 'directory') {
      const holder = this.#holder;
      if (holder !== null) holder.folders ??= new Map();
      const known = holder?.folders ?? this.#roots;
      const key = holder === null ? this.#real : this.#name;
      folder = known.get(key) ?? {
        path: this.#real,
        listing: undefined,
        looks: undefined,
        folders: undefined,
        contents: undefined,
      };
      known.set(key, folder);
    }
    this.#byPath.set(file, folder);
    return folder;
  }

  #typeOf(folder: Folder, name: string): EntryType | null {
    if (folder.listing === undefined) {
      const isWorthIt = folder.path.includes('node_modules') || (folder.looks?.size ?? 0) >= LOOKS_BEFORE_LISTING;
      if (isWorthIt) folder.listing = this.#list(folder);
    }
    if (folder.listing) {
      const listed = folder.listing.get(name.toLowerCase());
      if (listed === name) return FILE;
      if (typeof listed === 'object' && listed.name === name) return listed;
      // Whether a name matches in another case is for the disk to say.
      if (listed === undefined && !LOOSELY_MATCHED.test(name)) return null;
    }
    folder.looks ??= new Map();
    let type = folder.looks.get(name);
    if (type === undefined) {
      // To Node's loader, what cannot be examined is not there.
      type = attempt(() => this.#fs.lstatSync(path.join(folder.path, name), QUIET)) ?? null;
      folder.looks.set(name, type);
    }
    return type;
  }

  #list(folder: Folder): Folder['listing'] {
    const entries = attempt(() => this.#fs.readdirSync(folder.path, TYPED));
    if (entries === undefined) return null;
    const listing: Folder['listing'] = new Map();
    entries.forEach((entry) => {
      listing.set(entry.name.toLowerCase(), entry.isFile() ? entry.name : entry);
    });
    return listing;
  }

  #content(folder: Folder, name: string, real: string, isLink: boolean): string | null {
    folder.contents ??= new Map();
    let content = folder.contents.get(name);
    if (content === undefined) {
      content = attempt(() => (isLink ? this.#fs.readlinkSync(real) : this.#fs.readFileSync(real, 'utf8'))) ?? null;
      folder.contents.set(name, content);
    }
    return content;
  }
}
