import { sep } from 'node:path';
import { folderName } from '../files/names.js';
import type { Content } from './content.js';
import type { Contents } from './contents.js';
import type { Sightings } from './sightings.js';
import type { Strings } from './strings.js';

/** The questions that a probe answers, and two sorts of answer that are common enough to be checked by themselves. */
export const Asked = { kind: 0, realPath: 1, text: 2, missing: 3, plainFile: 4 } as const;
export const NO_TEXT = '';

export type Observation = readonly [asked: number, path: string, found: string];

/** Later than any moment that a process is likely to see, and still a small integer. */
const LASTING = 2 ** 30 - 1;

/** What was observed of the file system in reaching answers, and whether it is still so. A fact is a number. */
export class Facts {
  /** By fact, the moment up to which it is known to hold. It is 0 for one that this process has not used. */
  heldAt: number[] = [];
  table: number[] = [];
  #strings: Strings;
  readonly #added = new Map<string, number>();
  /** Manifests are read once in a process, as in Node. */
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
    const sightings = this.#sightings;
    const { table, heldAt } = this;
    const asked = table[fact];
    const path = this.#strings.at(table[fact + 1] as number);
    let isSo: boolean;
    if (asked === Asked.missing) {
      // There is nothing to note of a path that is still missing.
      isSo = sightings.files.stamp(path) === undefined || sightings.kind(path) === 'missing';
    } else if (asked === Asked.plainFile && heldAt[fact] === 0) {
      isSo = sightings.look(path)?.kind === 'file';
    } else {
      const found = this.#strings.at(table[fact + 2] as number);
      if (asked === Asked.realPath) isSo = sightings.realPath(path) === found;
      else if (asked === Asked.text) isSo = (this.manifest(path)?.digest ?? NO_TEXT) === found;
      else isSo = (heldAt[fact] as number) >= sightings.stretch || sightings.kind(path) === found;
      if (isSo) heldAt[fact] = isLasting(asked, found) ? LASTING : sightings.moment;
      return isSo;
    }
    if (isSo) heldAt[fact] = sightings.moment;
    return isSo;
  }

  /** The facts that say as much as these observations, which have just been made. */
  of(observed: readonly Observation[]): number[] {
    const files = observed.filter((each) => each[0] === Asked.kind && each[2] === 'file').map((each) => each[1]);
    const plain = observed.filter((each) => each[0] === Asked.realPath && each[1] === each[2]).map((each) => each[1]);
    const facts = new Set<number>();
    for (const { 0: asked, 1: path, 2: found } of observed) {
      if (asked === Asked.realPath && found === path && files.includes(path)) {
        // A file is its own real path if it is no link and its folder is its own, which its neighbours ask too.
        facts.add(this.#add(asked, folderName(path), folderName(path)));
      } else if (asked !== Asked.kind) {
        facts.add(this.#add(asked, path, found));
      } else if (found !== 'directory') {
        facts.add(
          this.#add(found === 'missing' ? Asked.missing : plain.includes(path) ? Asked.plainFile : asked, path, found),
        );
      } else if (!files.some((file) => file.startsWith(path) && file[path.length] === sep)) {
        facts.add(this.#add(asked, path, found));
      }
    }
    return [...facts];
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

  #add(asked: number, path: string, found: string): number {
    const key = `${asked}${path}\0${found}`;
    let fact = this.#added.get(key);
    if (fact === undefined) {
      fact = this.table.push(asked, this.#strings.number(path), this.#strings.number(found)) - 3;
      this.heldAt.push(0, 0, 0);
      this.#added.set(key, fact);
    }
    this.heldAt[fact] = isLasting(asked, found) ? LASTING : this.#sightings.moment;
    return fact;
  }
}

function isLasting(asked: number | undefined, found: string): boolean {
  return asked === Asked.realPath || (asked === Asked.text && found !== NO_TEXT);
}
