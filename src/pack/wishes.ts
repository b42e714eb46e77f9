import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { findPackage, PACKAGE_NAME } from './installed.js';
import { isWithin } from './layout.js';

/** One `--include` or `--exclude`: a file, a folder, a glob or a package's name. */
export class Wish {
  readonly text: string;
  /** The file or folder named, or the folder where a glob begins. */
  readonly base: string;
  readonly isPackage: boolean;
  readonly #glob: ((path: string) => boolean) | undefined;
  readonly #anyName: ((name: string) => boolean) | undefined;

  /** A path is taken from the working folder or, if it names nothing there, from the app's folder `home`. */
  constructor(text: string, home: string) {
    this.text = text;
    const scanned = picomatch.scan(text.replaceAll(sep, '/'));
    const literal = !scanned.isGlob || existsSync(text);
    const start = literal ? text : scanned.base;
    const path = [resolve(start), resolve(home, start)].find((candidate) => existsSync(candidate));
    const name = literal && path === undefined ? PACKAGE_NAME.exec(text)?.[0] : undefined;
    const installed = name && findPackage(name, home);
    this.isPackage = Boolean(installed) && name === text;
    const base = installed ? join(installed, text.slice(name.length)) : (path ?? resolve(start));
    // The last name may be a link that the app goes through, so only the folders above it are made real.
    this.base = existsSync(base) ? join(realpathSync.native(dirname(base)), basename(base)) : base;
    this.#glob = literal ? undefined : picomatch(scanned.glob, { dot: true });
    this.#anyName = text.includes('/') || text.includes(sep) ? undefined : picomatch(text, { dot: true });
  }

  get isGlob(): boolean {
    return this.#glob !== undefined;
  }

  /** Whether it takes in `path`, itself or through a folder above it. */
  covers(path: string): boolean {
    if (this.#glob === undefined) return isWithin(path, this.base);
    for (let step = path; step.length > this.base.length; step = dirname(step)) if (this.#matches(step)) return true;
    return false;
  }

  /** Whether it asks for this very path. `dir/*` asks for a folder's files, and for none of them by name. */
  names(path: string): boolean {
    return this.#glob === undefined ? path === this.base : !/(?:^|\/)[*.]*\*$/.test(this.text) && this.#matches(path);
  }

  /** As in `.gitignore`, a pattern without a slash excludes at any depth. So does a package's name. */
  excludes(path: string): boolean {
    const installed = `${sep}node_modules${sep}${this.text.replace('/', sep)}${sep}`;
    if (this.covers(path) || (path + sep).includes(installed)) return true;
    return this.isGlob && this.#anyName?.(basename(path)) === true;
  }

  #matches(path: string): boolean {
    const below = path.slice(this.base.length).replaceAll(sep, '/').replace(/^\//, '');
    return isWithin(path, this.base) && this.#glob?.(below) === true;
  }
}
