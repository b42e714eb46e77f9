import { basename, dirname, isAbsolute, relative, sep } from 'node:path';
import { manifestIn } from './manifests.js';

export interface Package {
  readonly name: string;
  readonly version: string | undefined;
  readonly directory: string;
}

/** Tells which package a file belongs to. The same package is always the same object. */
export class Packages {
  readonly #byDirectory = new Map<string, Package>();
  readonly #loose: Package;

  /** Files that are in no package count as one, which stands in `root`. */
  constructor(root: string) {
    this.#loose = { name: '(app)', version: undefined, directory: root };
  }

  of(file: string): Package {
    return isAbsolute(file) ? this.#around(dirname(file)) : this.#loose;
  }

  #around(directory: string): Package {
    let found = this.#byDirectory.get(directory);
    if (found === undefined) {
      const parent = dirname(directory);
      found = packageAt(directory) ?? (parent === directory ? this.#loose : this.#around(parent));
      this.#byDirectory.set(directory, found);
    }
    return found;
  }
}

/** Inside `node_modules` the layout decides, since packages put named manifests in their subfolders too. */
function packageAt(directory: string): Package | undefined {
  const segments = directory.split(sep);
  const installedAt = segments.lastIndexOf('node_modules');
  const below = installedAt === -1 ? [] : segments.slice(installedAt + 1);
  if (installedAt !== -1 && below.length > (below[0]?.startsWith('@') ? 2 : 1)) return undefined;
  const { name, version } = manifestIn(directory) ?? {};
  if (installedAt === -1 && typeof name !== 'string') return undefined;
  return {
    name: typeof name === 'string' ? name : below.join('/') || basename(directory),
    version: typeof version === 'string' ? version : undefined,
    directory,
  };
}

/** The groups of `packages` that share a name. */
export function duplicatesAmong<T extends Package>(packages: Iterable<T>): { name: string; copies: T[] }[] {
  return [...groupBy(packages, ({ name }) => name)]
    .filter(([, copies]) => copies.length > 1)
    .map(([name, copies]) => ({ name, copies }));
}

export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
  }
  return groups;
}

/** A path as reports show it: from `root`, with forward slashes. `node:fs` and URLs stay as they are. */
export function shown(path: string, root: string): string {
  return isAbsolute(path) ? relative(root, path).replaceAll(sep, '/') || '.' : path;
}
