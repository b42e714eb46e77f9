import * as platformPath from 'node:path';
import type { Files, Kind, Paths, Probe } from './files.js';
import { RealPaths } from './real-paths.js';

/** A probe that asks its files every time. Like Node, it remembers only where symlinks led. */
export class FilesProbe implements Probe {
  readonly #files: Files;
  readonly #realPaths: RealPaths;

  constructor(files: Files, path: Paths = platformPath) {
    this.#files = files;
    this.#realPaths = new RealPaths(files, path);
  }

  kind(path: string): Kind {
    return this.#files.kind(path);
  }

  realPath(path: string): string {
    return this.#realPaths.of(path);
  }

  text(path: string): string | undefined {
    return this.#files.kind(path) === 'file' ? textIfReadable(this.#files, path) : undefined;
  }

  forget(): void {
    this.#realPaths.forget();
  }
}

/** To Node, a manifest that cannot be read is not there. */
export function textIfReadable(files: Files, path: string): string | undefined {
  try {
    return files.readText(path);
  } catch {
    return undefined;
  }
}
