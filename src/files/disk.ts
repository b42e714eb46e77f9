import { constants, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { nodeBinding } from '../host/builtin.js';
import { nodeMajor } from '../host/version.js';
import type { Files, Kind, Stamp } from './files.js';

// Taken once: a program that later replaces these, with a mock for instance, must not change what is loaded.
const fs = { lstatSync, readdirSync, readFileSync, readlinkSync, statSync };
const { S_IFDIR, S_IFLNK, S_IFMT } = constants;
const QUIET = { throwIfNoEntry: false } as const;

type Fields = Record<1 | 7 | 8 | 12 | 13 | 14 | 15, number>;
type RawLstat = (path: string, bigint: false, request: undefined, throwIfNoEntry: false) => Fields | undefined;

const lstat = rawLstat();

/** `lstatSync` spends three quarters of its time on checks and on a Stats object. This is the call beneath it. */
function rawLstat(): RawLstat | undefined {
  if (nodeMajor > 26 || process.platform === 'win32') return undefined;
  try {
    const binding = nodeBinding<{ lstat: RawLstat }>('fs');
    const call = binding?.lstat.bind(binding);
    // It is undocumented, so it has to show that it answers as expected.
    return ((call?.('/', false, undefined, false)?.[1] ?? 0) & S_IFMT) === S_IFDIR ? call : undefined;
  } catch {
    return undefined;
  }
}

/** To Node's loader a path that cannot be examined (no permission, a link loop, a NUL in it) is simply not there. */
export const disk: Files = {
  kind(path: string): Kind {
    try {
      const stats = fs.statSync(path, QUIET);
      return stats === undefined ? 'missing' : (stats.mode & S_IFMT) === S_IFDIR ? 'directory' : 'file';
    } catch {
      return 'missing';
    }
  },
  stamp(path: string): Stamp | undefined {
    if (lstat === undefined || path.includes('\0')) return stampThroughFs(path);
    try {
      const raw = lstat(path, false, undefined, false);
      return raw && stamp(raw[1], raw[8], raw[12] * 1e3 + raw[13] / 1e6, raw[14] * 1e3 + raw[15] / 1e6, raw[7]);
    } catch {
      return undefined;
    }
  },
  readLink: (path: string): string => fs.readlinkSync(path),
  readText: (path: string): string => fs.readFileSync(path, 'utf8'),
  readDirectory: (path: string): string[] => fs.readdirSync(path),
};

export function stampThroughFs(path: string): Stamp | undefined {
  try {
    const stats = fs.lstatSync(path, QUIET);
    return stats && stamp(stats.mode, stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino);
  } catch {
    return undefined;
  }
}

function stamp(mode: number, size: number, modified: number, changed: number, inode: number): Stamp {
  const type = mode & S_IFMT;
  return { kind: type === S_IFLNK ? 'link' : type === S_IFDIR ? 'directory' : 'file', size, modified, changed, inode };
}
