import * as platformPath from 'node:path';
import { codeOf, plainError } from '../host/errors.js';
import type { Files, Kind, Paths, Stamp } from './files.js';
import { RealPaths } from './real-paths.js';

/** A file's text, or a symlink. */
export type MemoryEntry = string | { readonly link: string };

export interface MemoryOptions {
  readonly path?: Paths;
  /** Shows through wherever memory has nothing. Its folders merge with those in memory. */
  readonly under?: Files;
}

const REASONS = {
  ENOENT: 'no such file or directory',
  EISDIR: 'illegal operation on a directory',
  ENOTDIR: 'not a directory',
  EINVAL: 'invalid argument',
} as const;

/** Files held in memory, by absolute path. A folder exists once something is written in it. */
export class MemoryFiles implements Files {
  /** Both are keyed by the entry's name in its real folder. */
  readonly #entries = new Map<string, { content: MemoryEntry; version: number }>();
  readonly #folders = new Map<string, { names: Set<string>; version: number }>();
  readonly #path: Paths;
  readonly #under: Files | undefined;
  /** Grows with every change. It stands in for a clock in stamps. */
  #version = 0;

  constructor(entries: Readonly<Record<string, MemoryEntry>> = {}, { path = platformPath, under }: MemoryOptions = {}) {
    this.#path = path;
    this.#under = under;
    for (const [name, content] of Object.entries(entries)) this.write(name, content);
  }

  write(path: string, content: MemoryEntry): void {
    const place = this.#placeOf(path);
    const version = ++this.#version;
    this.#entries.set(place, { content, version });
    for (let child = place, parent = this.#path.dirname(child); parent !== child; parent = this.#path.dirname(child)) {
      const names = this.#folders.get(parent)?.names ?? new Set();
      const name = this.#path.basename(child);
      if (names.has(name)) break;
      this.#folders.set(parent, { names: names.add(name), version });
      child = parent;
    }
  }

  /** Takes a file or symlink out of memory. What lies under it shows again. */
  remove(path: string): void {
    const place = this.#placeOf(path);
    const folder = this.#folders.get(this.#path.dirname(place));
    if (folder === undefined || !this.#entries.delete(place)) return;
    folder.names.delete(this.#path.basename(place));
    folder.version = ++this.#version;
  }

  kind(path: string): Kind {
    const kind = missingOnLoop(() => this.#stampAt(this.#realPath(path)))?.kind;
    return kind === undefined || kind === 'link' ? 'missing' : kind;
  }

  stamp(path: string): Stamp | undefined {
    return missingOnLoop(() => this.#stampAt(this.#placeOf(path)));
  }

  readLink(path: string): string {
    return this.#linkAt(this.#placeOf(path));
  }

  readText(path: string): string {
    const real = this.#realPath(path);
    const content = this.#entries.get(real)?.content;
    if (typeof content === 'string') return content;
    if (this.#folders.has(real)) throw failure('EISDIR', 'read', path);
    if (this.#under) return this.#under.readText(real);
    throw failure('ENOENT', 'open', path);
  }

  readDirectory(path: string): string[] {
    const real = this.#realPath(path);
    if (this.#entries.has(real)) throw failure('ENOTDIR', 'scandir', path);
    const names = this.#folders.get(real)?.names;
    if (names === undefined) {
      if (this.#under) return this.#under.readDirectory(real);
      throw failure('ENOENT', 'scandir', path);
    }
    const below = this.#under?.kind(real) === 'directory' ? this.#under.readDirectory(real) : [];
    return [...new Set([...below, ...names])].sort();
  }

  /** Links on either level may lead to the other, and those underneath may change at any time. */
  #realPath(path: string): string {
    const entries = { stamp: (at: string) => this.#stampAt(at), readLink: (at: string) => this.#linkAt(at) };
    return new RealPaths(entries, this.#path).of(this.#path.resolve(path));
  }

  #placeOf(path: string): string {
    const { dir, base } = this.#path.parse(this.#path.resolve(path));
    return this.#path.join(this.#realPath(dir), base);
  }

  #stampAt(place: string): Stamp | undefined {
    const entry = this.#entries.get(place);
    if (entry) {
      const { content, version } = entry;
      return typeof content === 'string' ? stampOf('file', content.length, version) : stampOf('link', 0, version);
    }
    const folder = this.#folders.get(place);
    const below = this.#under?.stamp(place);
    if (folder === undefined) return below;
    return { ...stampOf('directory', folder.names.size, folder.version), changed: below?.changed ?? 0 };
  }

  #linkAt(place: string): string {
    const content = this.#entries.get(place)?.content;
    if (typeof content === 'object') return content.link;
    if (content !== undefined || this.#folders.has(place)) throw failure('EINVAL', 'readlink', place);
    if (this.#under) return this.#under.readLink(place);
    throw failure('ENOENT', 'readlink', place);
  }
}

function stampOf(kind: Stamp['kind'], size: number, version: number): Stamp {
  return { kind, size, modified: version, changed: version, inode: 0 };
}

function missingOnLoop(look: () => Stamp | undefined): Stamp | undefined {
  try {
    return look();
  } catch (error) {
    if (codeOf(error) === 'ELOOP') return undefined;
    throw error;
  }
}

function failure(code: keyof typeof REASONS, syscall: string, path: string): Error {
  return plainError(code, `${code}: ${REASONS[code]}, ${syscall} '${path}'`, { syscall, path });
}
