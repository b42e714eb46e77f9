/** What a path names once symlinks are followed. Anything that is not a directory counts as a file, as in Node. */
export type Kind = 'file' | 'directory' | 'missing';

/** One directory entry, symlinks not followed. Its numbers change whenever its content does, clock allowing. */
export interface Stamp {
  readonly kind: 'file' | 'directory' | 'link';
  readonly size: number;
  readonly modified: number;
  readonly changed: number;
  readonly inode: number;
}

/** A file system: the disk, files in memory or a pack's archive. Paths are absolute. Nothing is cached here. */
export interface Files {
  kind(path: string): Kind;
  /** Undefined when there is no such entry. */
  stamp(path: string): Stamp | undefined;
  /** The three readers throw as `node:fs` does. */
  readLink(path: string): string;
  readText(path: string): string;
  readDirectory(path: string): string[];
}

/**
 * The three questions that resolution asks of a file system. A probe may remember its answers, or record them as the
 * evidence for a resolution, so whoever uses one asks again each time and keeps no answers of its own.
 */
export interface Probe {
  kind(path: string): Kind;
  /** Only asked of a path that exists. */
  realPath(path: string): string;
  /** The text of a manifest or a tsconfig; undefined when it cannot be read as a file. */
  text(path: string): string | undefined;
}

/** Path syntax: the platform's own, or `path.win32` for a Windows tree held in memory. */
export type Paths = typeof import('node:path');
