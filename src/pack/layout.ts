import { dirname, relative, resolve, sep } from 'node:path';

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function commonFolder(folder: string, path: string): string {
  let common = folder;
  while (!isWithin(path, common) && dirname(common) !== common) common = dirname(common);
  return common;
}

/**
 * Where files on disk go in a pack. Files that find each other by their places keep those places, below the one folder
 * that spans them all. What is reached only through a symlink may be anywhere, and is given a folder of its own, so
 * that the names of the folders between them stay on the machine that packed it.
 */
export class Layout {
  readonly #tops: string[];

  /** Every path asked about lies in one of the `given` spans, and the first span holds the entry. */
  constructor(given: ReadonlySet<string>) {
    // Packages find each other, and tools tell their names, by the `node_modules` above them.
    const spans = new Set(
      [...given].map((span) => (span + sep).split(`${sep}node_modules${sep}`)[0] || sep).map((span) => resolve(span)),
    );
    const topOf = (span: string): string => {
      let top = span;
      for (let folder = span; folder !== dirname(folder); folder = dirname(folder)) {
        if (spans.has(dirname(folder))) top = dirname(folder);
      }
      return top;
    };
    this.#tops = [...new Set([...spans].map(topOf))];
  }

  /** The folder that becomes the pack's root. */
  get top(): string {
    return this.#tops[0] as string;
  }

  /** From the pack's root, with `/` between names. */
  placeOf(path: string): string {
    const index = this.#tops.findIndex((top) => isWithin(path, top));
    const names = relative(this.#tops[index] as string, path).split(sep);
    return [...(index === 0 ? [] : ['_linked', index]), ...names].filter(Boolean).join('/');
  }
}
