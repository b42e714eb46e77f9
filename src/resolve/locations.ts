import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Paths } from '../files/files.js';

/**
 * Where a specifier leads, before the file system is asked. The specification computes with URLs, which are slow, so
 * a location stays an absolute, normalised path for as long as that is sure to give the same answer.
 */
export type Location = string | URL;

/** Names that mean the same in a path and in a URL, with none that is empty, `.` or `..`. */
const PLAIN_NAMES = /^(?!\.\.?(?:\/|$))[\w@+.=,$!()-]+(?:\/(?!\.\.?(?:\/|$))[\w@+.=,$!()-]+)*$/;
const NOT_NORMAL = /^[^/]|\/\.{0,2}(?:\/|$)/;

export const isPlain = (names: string): boolean => PLAIN_NAMES.test(names);

/** Joins paths and converts them to and from URLs, in one platform's syntax. */
export class Locations {
  readonly #path: Paths;
  readonly #platform: { windows: boolean };
  /** Requests come in runs from one file. */
  #lastFile: string | undefined;
  #lastFolder = '';

  constructor(path: Paths) {
    this.#path = path;
    this.#platform = { windows: path.sep === '\\' };
  }

  /** As `path.resolve(path)`. */
  normal(path: string): string {
    return this.#platform.windows || path === '' || NOT_NORMAL.test(path) ? this.#path.resolve(path) : path;
  }

  /** The normalised folder of a file. A path with a trailing separator is its own folder. */
  folderOf(filename: string): string {
    if (filename === this.#lastFile) return this.#lastFolder;
    const cut = filename.lastIndexOf('/');
    if (this.#platform.windows || cut < 1 || NOT_NORMAL.test(filename)) {
      return this.#path.resolve(filename.endsWith(this.#path.sep) ? filename : this.#path.dirname(filename));
    }
    this.#lastFile = filename;
    this.#lastFolder = filename.slice(0, cut);
    return this.#lastFolder;
  }

  /** `folder` is normalised, and `name` is one name. */
  child(folder: string, name: string): string {
    const { sep } = this.#path;
    return folder.endsWith(sep) ? folder + name : folder + sep + name;
  }

  /** As `path.resolve(folder, relative)`, for a normalised folder. */
  join(folder: string, relative: string): string {
    return this.#joinPlain(folder, relative) ?? this.#path.resolve(folder, relative);
  }

  /** Where the relative URL leads from inside a normalised folder, or from `base` if that is the folder's file. */
  locate(folder: string, relative: string, base?: string): Location {
    return (
      this.#joinPlain(folder, relative) ?? new URL(relative, base ?? this.toUrl(this.child(folder, 'package.json')))
    );
  }

  toUrl(location: Location): string {
    if (typeof location !== 'string') return location.href;
    if (location[0] === '/' && !this.#platform.windows && isPlain(location.slice(1))) return `file://${location}`;
    return pathToFileURL(location, this.#platform).href;
  }

  /** Throws Node's errors for a URL that names no file. */
  toPath(location: Location): string {
    return typeof location === 'string' ? location : fileURLToPath(location, this.#platform);
  }

  /** The path of a URL that holds nothing but plain names. */
  plainPath(url: string): string | undefined {
    return !this.#platform.windows && url.startsWith('file:///') && isPlain(url.slice(8)) ? url.slice(7) : undefined;
  }

  #joinPlain(folder: string, relative: string): string | undefined {
    if (this.#platform.windows) return undefined;
    let start = relative.startsWith('./') ? 2 : 0;
    let end = folder === '/' ? 0 : folder.length;
    for (; end > 0 && relative.startsWith('../', start); start += 3) end = folder.lastIndexOf('/', end - 1);
    const names = relative.slice(start);
    return isPlain(names) ? `${folder.slice(0, end)}/${names}` : undefined;
  }
}
