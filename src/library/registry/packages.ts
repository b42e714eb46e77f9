import { sep } from 'node:path';
import type { Content } from '../../image/content.js';
import { isOld } from '../../image/contents.js';
import type { Shared } from '../../runtime/shared.js';

const NODE_MODULES = `${sep}node_modules${sep}`;

export const isInPackage = (path: string): boolean => path.includes(NODE_MODULES);

interface Package {
  readonly folder: string;
  /** Undefined while they are too new to vouch for anything. */
  stamps: string | undefined;
  checkedIn: number;
}

/** A file that requests have led to. `found` is its path for `require`, or its URL for `import`. */
interface Answer {
  readonly found: string;
  readonly filename: string;
  readonly content: Content;
  readonly home: Package;
  checkedIn: number;
}

/**
 * Spares a fresh registry most of its system calls. Node resolves a request once in a process. Here a request from one
 * installed package is believed while the file that it led to, and that package's folder and manifest, are unchanged.
 * The app's own requests are checked in full each time.
 */
export class Packages {
  readonly #shared: Shared;
  readonly #read: (filename: string) => Content;
  readonly #packages = new Map<string, Package>();
  readonly #answers = {
    require: new Map<string, Map<string, Answer>>(),
    import: new Map<string, Map<string, Answer>>(),
  };
  readonly #byFound = new Map<string, Answer>();
  #round = 0;

  constructor(shared: Shared, read: (filename: string) => Content) {
    this.#shared = shared;
    this.#read = read;
  }

  /** Has manifests and symlinks looked at again: the app's at once, and a package's when it is next used. */
  refresh(): void {
    this.#round++;
    this.#shared.locator.forget(isInPackage);
  }

  recall(kind: 'require' | 'import', from: string, request: string): string | undefined {
    const answer = this.#answers[kind].get(from)?.get(request);
    if (answer === undefined || !this.#isIntact(answer.home)) return undefined;
    this.#shared.image.sightings.advance();
    if (answer.checkedIn !== this.#round && this.#contentOf(answer.filename) !== answer.content)
      return void this.#forget();
    answer.checkedIn = this.#round;
    return answer.found;
  }

  /** `found` is the answer to a request, and names the file `filename`. */
  note(kind: 'require' | 'import', from: string | undefined, request: string, found: string, filename: string): void {
    if (!isInPackage(filename)) return;
    const home = this.#packageOf(filename);
    if (!this.#isIntact(home) || from === undefined || !isInPackage(from) || !/\.([cm]?js|json)$/.test(filename))
      return;
    let answer = this.#byFound.get(found);
    if (answer === undefined) {
      const content = this.#contentOf(filename);
      if (content === undefined) return;
      answer = { found, filename, content, home, checkedIn: this.#round };
      this.#byFound.set(found, answer);
    }
    this.#answers[kind].set(from, (this.#answers[kind].get(from) ?? new Map()).set(request, answer));
  }

  #contentOf(filename: string): Content | undefined {
    try {
      return this.#read(filename);
    } catch {
      return undefined;
    }
  }

  #packageOf(filename: string): Package {
    const start = filename.lastIndexOf(NODE_MODULES) + NODE_MODULES.length;
    const end = filename.indexOf(sep, filename[start] === '@' ? filename.indexOf(sep, start) + 1 : start);
    const folder = end === -1 ? filename : filename.slice(0, end);
    let found = this.#packages.get(folder);
    if (found === undefined) {
      found = { folder, stamps: this.#stampsOf(folder), checkedIn: this.#round };
      this.#packages.set(folder, found);
    }
    return found;
  }

  #isIntact(each: Package): boolean {
    if (each.checkedIn !== this.#round) {
      const stamps = this.#stampsOf(each.folder);
      if (stamps === undefined || stamps !== each.stamps) this.#forget();
      const wasIntact = stamps === each.stamps;
      each.stamps = stamps;
      each.checkedIn = this.#round;
      if (!wasIntact) return false;
    }
    return each.stamps !== undefined;
  }

  #stampsOf(folder: string): string | undefined {
    const { files } = this.#shared.image.sightings;
    const stamps = [files.stamp(folder), files.stamp(`${folder}${sep}package.json`)];
    if (stamps.some((stamp) => stamp !== undefined && !isOld(stamp))) return undefined;
    return stamps.map((stamp) => `${stamp?.inode} ${stamp?.changed} ${stamp?.modified}`).join();
  }

  #forget(): void {
    this.#answers.require.clear();
    this.#answers.import.clear();
    this.#byFound.clear();
    this.#shared.locator.forget();
  }
}
