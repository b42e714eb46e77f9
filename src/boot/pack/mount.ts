import { resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ArchiveFiles } from '../../files/archive-files.js';

const ROOT_NAME = 'corelode-pack';

/** Where every pack's files appear. No name in it begins with a dot, which static file servers and globs would skip. */
export const ROOT: string = resolve(sep, ROOT_NAME);

/** The archive's folders: the app, and what the packer worked out for the loader. */
export const APP = 'app';
export const NOTES = 'notes';

/** The running pack. */
export interface Mount {
  /** A hash of the archive. */
  readonly id: string;
  readonly files: ArchiveFiles;
  /** The script or executable on disk, and a descriptor that stays open on it. */
  readonly file: string;
  readonly descriptor: number;
  readonly executable: boolean;
}

/** The normalised path, if a program's string, Buffer or URL names something in the pack. */
export function packedPath(files: ArchiveFiles, value: unknown): string | undefined {
  const text = typeof value === 'string' ? value : textOf(value);
  if (text === undefined || !text.includes(ROOT_NAME) || text.includes('\0')) return undefined;
  const path = resolve(text);
  if (!files.holds(path)) return undefined;
  return text.endsWith(sep) ? path + sep : path;
}

function textOf(value: unknown): string | undefined {
  if (ArrayBuffer.isView(value)) return Buffer.from(value as Uint8Array).toString();
  const url = value as URL | null | undefined;
  // Any other URL, or one that names no path, is Node's to refuse.
  return url?.protocol === 'file:' && url.host === '' && !/%2f/i.test(url.pathname) ? fileURLToPath(url) : undefined;
}
