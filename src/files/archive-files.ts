import { resolve, sep } from 'node:path';
import { plainError } from '../host/errors.js';
import type { Archive, Entry } from './archive.js';
import type { Files, Kind, Stamp } from './files.js';

/** An entry and its real path. */
export interface Found {
  readonly entry: Entry;
  readonly path: string;
}

const FAILURES = {
  EACCES: [-13, 'permission denied'],
  EBADF: [-9, 'bad file descriptor'],
  EEXIST: [-17, 'file already exists'],
  EINVAL: [-22, 'invalid argument'],
  EISDIR: [-21, 'illegal operation on a directory'],
  ELOOP: [-40, 'too many symbolic links encountered'],
  ENOENT: [-2, 'no such file or directory'],
  ENOTDIR: [-20, 'not a directory'],
  EROFS: [-30, 'read-only file system'],
} as const;
export type Failure = keyof typeof FAILURES;

const MOST_LINKS = 40;

/** An error as `node:fs` words it. */
export function fileError(code: Failure, syscall: string, path?: string, dest?: string): Error {
  const [errno, text] = FAILURES[code];
  const place = (path === undefined ? '' : ` '${path}'`) + (dest === undefined ? '' : ` -> '${dest}'`);
  const details = { errno, syscall, ...(path !== undefined && { path }), ...(dest !== undefined && { dest }) };
  return plainError(code, `${code}: ${text}, ${syscall}${place}`, details);
}

/** One directory of an archive, mounted at `root` over another file system. No link leads out of it. */
export class ArchiveFiles implements Files {
  readonly archive: Archive;
  readonly root: string;
  readonly #folder: string;
  readonly #outside: Files;

  constructor(archive: Archive, folder: string, root: string, outside: Files) {
    this.archive = archive;
    this.root = root;
    this.#folder = folder;
    this.#outside = outside;
  }

  /** `path` is absolute and normalised. */
  holds(path: string): boolean {
    return path.startsWith(this.root) && (path.length === this.root.length || path[this.root.length] === sep);
  }

  /** Looks up a path that this mount holds. Links on the way are followed, and the last one unless told otherwise. */
  find(path: string, followLast = true, links = 0): Found | Failure {
    const names = path.slice(this.root.length + 1).split(sep);
    let entry = this.archive.at(this.#folder) as Entry;
    let real = this.root;
    for (let index = 0; index < names.length; index++) {
      const name = names[index] as string;
      if (entry.kind !== 'directory') return 'ENOTDIR';
      if (name === '') continue;
      const child = this.archive.list(entry).get(name);
      if (child === undefined) return 'ENOENT';
      if (child.kind === 'link' && (followLast || index < names.length - 1)) {
        if (links === MOST_LINKS) return 'ELOOP';
        const target = resolve(real, this.archive.text(child));
        if (!this.holds(target)) return 'ENOENT';
        return this.find([target, ...names.slice(index + 1)].join(sep), followLast, links + 1);
      }
      entry = child;
      real += sep + name;
    }
    return { entry, path: real };
  }

  /** As `find`, but throws what `syscall` would. */
  get(path: string, syscall: string, followLast = true): Found {
    const found = this.find(path, followLast);
    if (typeof found === 'string') throw fileError(found, syscall, path);
    return found;
  }

  /** Shared with later callers: copy it before a program gets it. */
  readBytes(path: string): Buffer {
    const { entry } = this.get(path, 'open');
    if (entry.kind === 'directory') throw fileError('EISDIR', 'read');
    return this.archive.bytes(entry);
  }

  kind(path: string): Kind {
    if (!this.holds(path)) return this.#outside.kind(path);
    const found = this.find(path);
    return typeof found === 'string' ? 'missing' : (found.entry.kind as Kind);
  }

  stamp(path: string): Stamp | undefined {
    if (!this.holds(path)) return this.#outside.stamp(path);
    const found = this.find(path, false);
    if (typeof found === 'string') return undefined;
    return { kind: found.entry.kind, size: found.entry.size, modified: 0, changed: 0, inode: inodeOf(found.entry) };
  }

  readLink(path: string): string {
    if (!this.holds(path)) return this.#outside.readLink(path);
    const { entry } = this.get(path, 'readlink', false);
    if (entry.kind !== 'link') throw fileError('EINVAL', 'readlink', path);
    return this.archive.text(entry);
  }

  readText(path: string): string {
    return this.holds(path) ? this.readBytes(path).toString() : this.#outside.readText(path);
  }

  readDirectory(path: string): string[] {
    if (!this.holds(path)) return this.#outside.readDirectory(path);
    const { entry } = this.get(path, 'scandir');
    if (entry.kind !== 'directory') throw fileError('ENOTDIR', 'scandir', path);
    return [...this.archive.list(entry).keys()];
  }
}

/** No two entries with content begin at the same place in the same block, and no slice begins past 2^20. */
export function inodeOf({ block, offset, size }: Entry): number {
  return (block * 2 ** 20 + offset) * 2 + (size === 0 ? 2 : 1);
}
