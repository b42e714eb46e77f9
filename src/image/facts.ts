import { sep } from 'node:path';
import { folderName } from '../files/names.js';
import type { Content } from './content.js';
import type { Contents } from './contents.js';
import type { Sightings } from './sightings.js';
import type { Strings } from './strings.js';

/** The questions that a probe answers, and two sorts of answer that are common enough to be checked by themselves. */
export const Asked = { kind: 0, realPath: 1, text: 2, missing: 3, plainFile: 4 } as const;
const QUESTIONS = 5;
export const NO_TEXT = '';

export interface Observation {
  readonly asked: number;
  readonly path: string;
  readonly found: string;
}

/** Later than any moment that a process is likely to see, and still a small integer. */
const LASTING = 2 ** 30 - 1;

/** What was observed of the file system in reaching answers, and whether it is still so. A fact is a number. */
export class Facts {
  /** By fact, the moment up to which it is known to hold. It is 0 for one that this process has not used. */
  heldAt: number[] = [];
  table: number[] = [];
  #strings: Strings;
  /** The latest fact that this process has added, for each path and question. */
  readonly #added = new Map<number, number>();
  readonly #manifests = new Map<string, Content>();
  readonly #sightings: Sightings;
  readonly #contents: Contents;

  constructor(sightings: Sightings, contents: Contents, strings: Strings) {
    this.#sightings = sightings;
    this.#contents = contents;
    this.#strings = strings;
  }

  restore(table: number[], strings: Strings): void {
    this.#strings = strings;
    this.table = table;
    this.heldAt = new Array<number>(table.length).fill(0);
  }

  pathOf(fact: number): string {
    return this.#strings.at(this.table[fact + 1] as number);
  }

  holds(fact: number): boolean {
    const asked = this.table[fact] as number;
    const isSo = this.#check(fact, asked, this.#strings.at(this.table[fact + 1] as number));
    if (isSo) this.#confirm(fact, asked);
    return isSo;
  }

  /** The facts that say as much as these observations, which have just been made. */
  of(observed: readonly Observation[]): number[] {
    const files: string[] = [];
    const real: string[] = [];
    for (let index = 0; index < observed.length; index++) {
      const { asked, path, found } = observed[index] as Observation;
      if (asked === Asked.kind && found === 'file') files.push(path);
      else if (asked === Asked.realPath && found === path) real.push(path);
    }
    const facts: number[] = [];
    for (let index = 0; index < observed.length; index++) {
      const fact = this.#factFor(observed[index] as Observation, files, real);
      if (fact !== undefined && !facts.includes(fact)) facts.push(fact);
    }
    return facts;
  }

  manifest(path: string): Content | undefined {
    let content = this.#manifests.get(path);
    if (content === undefined && this.#sightings.kind(path) === 'file') {
      try {
        content = this.#contents.ofFile(path);
        this.#manifests.set(path, content);
      } catch {
        // To Node a manifest that cannot be read is not there.
      }
    }
    return content;
  }

  /** Has manifests and symlinks looked at again, which Node never does. */
  forget(): void {
    this.#manifests.clear();
    this.#sightings.forget();
    this.heldAt.fill(0);
  }

  #check(fact: number, asked: number, path: string): boolean {
    const sightings = this.#sightings;
    // There is nothing to note of a path that is still missing.
    if (asked === Asked.missing) return sightings.files.stamp(path) === undefined || sightings.kind(path) === 'missing';
    const heldAt = this.heldAt[fact] as number;
    if (asked === Asked.plainFile && heldAt === 0) return sightings.look(path)?.kind === 'file';
    const found = this.#strings.at(this.table[fact + 2] as number);
    if (asked === Asked.realPath) return sightings.realPath(path) === found;
    if (asked === Asked.text) return (this.manifest(path)?.digest ?? NO_TEXT) === found;
    return heldAt >= sightings.stretch || sightings.kind(path) === found;
  }

  /** Like Node, a process follows a link and reads a manifest once. */
  #confirm(fact: number, asked: number): void {
    this.heldAt[fact] = asked === Asked.realPath || asked === Asked.text ? LASTING : this.#sightings.moment;
  }

  /** `files` were found to be files for the same answer, and `real` to be their own real paths. */
  #factFor({ asked, path, found }: Observation, files: string[], real: string[]): number | undefined {
    if (asked === Asked.realPath && found === path && files.includes(path)) {
      // A file is its own real path if it is no link and its folder is its own, which its neighbours ask too.
      const folder = folderName(path);
      return this.#add(asked, folder, folder);
    }
    if (asked !== Asked.kind) return this.#add(asked, path, found);
    if (found === 'missing') return this.#add(Asked.missing, path, found);
    if (found === 'file') return this.#add(real.includes(path) ? Asked.plainFile : asked, path, found);
    return holdsOneOf(path, files) ? undefined : this.#add(asked, path, found);
  }

  #add(asked: number, path: string, found: string): number {
    const pathNumber = this.#strings.number(path);
    const foundNumber = this.#strings.number(found);
    const key = pathNumber * QUESTIONS + asked;
    let fact = this.#added.get(key);
    if (fact === undefined || this.table[fact + 2] !== foundNumber) {
      fact = this.table.push(asked, pathNumber, foundNumber) - 3;
      this.heldAt.push(0, 0, 0);
      this.#added.set(key, fact);
    }
    this.#confirm(fact, asked);
    return fact;
  }
}

/** That a path is a folder goes without saying if a file is in it. */
function holdsOneOf(folder: string, files: readonly string[]): boolean {
  return files.some((file) => file[folder.length] === sep && file.startsWith(folder));
}
