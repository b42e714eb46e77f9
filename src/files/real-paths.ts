import { plainError } from '../host/errors.js';
import type { Files, Paths } from './files.js';
import { folderName } from './names.js';

const MOST_LINKS = 64;

/** Follows symlinks, looking at each path once in its life, as Node's loader does. */
export class RealPaths {
  readonly #known = new Map<string, string>();
  readonly #files: Pick<Files, 'stamp' | 'readLink'>;
  readonly #path: Paths;

  constructor(files: Pick<Files, 'stamp' | 'readLink'>, path: Paths) {
    this.#files = files;
    this.#path = path;
  }

  /** `path` is absolute and normalised. */
  of(path: string, links = 0): string {
    const known = this.#known.get(path);
    if (known !== undefined) return known;
    const directory = folderName(path, this.#path);
    if (directory === path) return path;
    const realDirectory = this.of(directory, links);
    let real = realDirectory === directory ? path : this.#path.join(realDirectory, this.#path.basename(path));
    const stamp = this.#files.stamp(real);
    if (stamp === undefined) return real;
    if (stamp.kind === 'link') {
      if (links === MOST_LINKS) throw plainError('ELOOP', `ELOOP: too many symbolic links encountered, stat '${path}'`);
      real = this.of(this.#path.resolve(realDirectory, this.#files.readLink(real)), links + 1);
    }
    this.#known.set(path, real);
    return real;
  }

  forget(): void {
    this.#known.clear();
  }
}
