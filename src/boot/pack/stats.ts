import * as fs from 'node:fs';
import type { Entry } from '../../files/archive.js';
import { inodeOf } from '../../files/archive-files.js';
import type { Mount } from './mount.js';

const { fstatSync } = fs;
const DIRENT_TYPES = { file: 1, directory: 2, link: 3 } as const;

/** Times and owner are those of the pack itself, so an ETag changes when a new pack is deployed. */
export function statsOf(mount: Mount, entry: Entry, options?: fs.StatOptions): fs.Stats | fs.BigIntStats {
  const bigint = options?.bigint === true;
  const stats = fstatSync(mount.descriptor, { bigint });
  const { mode, size } = entry;
  const own = { dev: 0, ino: inodeOf(entry), mode, nlink: 1, size, blocks: Math.ceil(size / 512) };
  for (const [key, value] of Object.entries(own)) Reflect.set(stats, key, bigint ? BigInt(value) : value);
  return stats;
}

export function direntOf(name: string | Buffer, entry: Entry, parent: unknown): fs.Dirent {
  return Reflect.construct(fs.Dirent, [name, DIRENT_TYPES[entry.kind], parent]);
}
