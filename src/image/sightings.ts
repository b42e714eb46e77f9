import * as platformPath from 'node:path';
import type { Files, Kind, Stamp } from '../files/files.js';
import { RealPaths } from '../files/real-paths.js';

interface Sighting {
  readonly stamp: Stamp | undefined;
  readonly moment: number;
}

/**
 * What this process has seen of the file system, and for how long that may be believed.
 *
 * A *moment* lasts until the program's own code may have run. A *stretch* is one outermost `require` or `import`.
 * That a path is missing, and a source's stamp, hold for the moment. That a path exists holds for the stretch, and
 * where a symlink leads holds for the process, both as in Node.
 */
export class Sightings {
  readonly files: Files;
  readonly #seen = new Map<string, Sighting>();
  readonly #realPaths: RealPaths;
  moment = 1;
  /** The moment at which the current stretch began. */
  stretch = 1;
  /** How many calls of `require` are under way. */
  depth = 0;

  constructor(files: Files) {
    this.files = files;
    const stamp = (path: string): Stamp | undefined => this.#lately(path);
    this.#realPaths = new RealPaths({ stamp, readLink: (path) => files.readLink(path) }, platformPath);
  }

  /** Called whenever the program calls into the loader. */
  advance(): void {
    if (this.depth === 0) this.nextStretch();
    else this.moment++;
  }

  nextStretch(): void {
    this.stretch = ++this.moment;
    if (this.#seen.size > 0) this.#seen.clear();
  }

  kind(path: string): Kind {
    const kind = this.#lately(path)?.kind ?? 'missing';
    return kind === 'link' ? this.files.kind(path) : kind;
  }

  realPath(path: string): string {
    return this.#realPaths.of(path);
  }

  /** The path's own stamp as of this moment. */
  look(path: string): Stamp | undefined {
    const seen = this.#seen.get(path);
    return seen?.moment === this.moment ? seen.stamp : this.#look(path);
  }

  /** The stamp, as of this moment, of the file that reading `path` would read. */
  stamp(path: string): Stamp | undefined {
    const stamp = this.look(path);
    // A link may have been pointed elsewhere since its real path was noted.
    return stamp?.kind === 'link' ? this.files.stamp(new RealPaths(this.files, platformPath).of(path)) : stamp;
  }

  forget(): void {
    this.#realPaths.forget();
    this.nextStretch();
  }

  #lately(path: string): Stamp | undefined {
    const seen = this.#seen.get(path);
    return seen !== undefined && (seen.stamp !== undefined || seen.moment === this.moment)
      ? seen.stamp
      : this.#look(path);
  }

  #look(path: string): Stamp | undefined {
    const stamp = this.files.stamp(path);
    this.#seen.set(path, { stamp, moment: this.moment });
    return stamp;
  }
}
