import * as fs from 'node:fs';
import type { Files, Kind, Stamp } from './files.js';

// Taken once: a program that later replaces these, with a mock for instance, must not change what is loaded.
const { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } = fs;
const { S_IFDIR, S_IFLNK, S_IFMT } = fs.constants;
const QUIET = { throwIfNoEntry: false } as const;

export const disk: Files = {
  kind(path: string): Kind {
    // Most paths asked about are missing, and `access` says so several times faster than `stat`.
    const stats = existsSync(path) ? attempt(statSync, path) : undefined;
    if (stats === undefined) return 'missing';
    return (stats.mode & S_IFMT) === S_IFDIR ? 'directory' : 'file';
  },
  stamp(path: string): Stamp | undefined {
    const stats = attempt(lstatSync, path);
    if (stats === undefined) return undefined;
    const type = stats.mode & S_IFMT;
    const kind = type === S_IFLNK ? 'link' : type === S_IFDIR ? 'directory' : 'file';
    return { kind, size: stats.size, modified: stats.mtimeMs, changed: stats.ctimeMs, inode: stats.ino };
  },
  readLink: (path: string): string => readlinkSync(path),
  readText: (path: string): string => readFileSync(path, 'utf8'),
  readDirectory: (path: string): string[] => readdirSync(path),
};

/** To Node's loader a path that cannot be examined (no permission, a link loop, a NUL in it) is simply not there. */
function attempt(stat: typeof statSync, path: string): fs.Stats | undefined {
  try {
    return stat(path, QUIET);
  } catch {
    return undefined;
  }
}
