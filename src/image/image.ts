import { basename } from 'node:path';
import type { Files } from '../files/files.js';
import { debug } from '../host/debug.js';
import { Answers } from './answers.js';
import { type Blob, type Bytes, type Contained, ContainerReader, ContainerWriter } from './container.js';
import type { Unit } from './content.js';
import { Contents } from './contents.js';
import { type Index, readIndex, writeIndex } from './image-index.js';
import { Sightings } from './sightings.js';
import { type Store, StoredFile, shortHash } from './store.js';
import { Strings } from './strings.js';
import { tidy } from './tidy.js';
import { storeBound, trimStore } from './upkeep.js';

/** A longer script runs from source each time, and a larger image is not written. */
const LONGEST_SCRIPT = 2 ** 27;
const LARGEST_IMAGE = 2 ** 30;
/** An index is tidied once its strings have grown to this many times their length. */
const MOST_GROWTH = 1.25;

export interface ImageOptions {
  readonly files: Files;
  /** Nothing under this folder can change, as in a pack, so nothing there is checked. */
  readonly sealed?: string | undefined;
  /** Called before the image is first used, which is the last moment to open it. */
  readonly beforeUse?: () => void;
  /** Called whenever there is something new to save. */
  readonly onNews?: () => void;
}

/** Whose image it is. It serves only the same entry in the same setting: Corelode's build, Node's, and their flags. */
export interface Owner {
  readonly entry: string;
  readonly setting: string;
}

/** The memory of one app's resolutions and scripts. It works unopened too, as this process's memory alone. */
export class Image {
  readonly sightings: Sightings;
  readonly #answers: Answers;
  readonly #contents: Contents;
  #beforeUse: (() => void) | undefined;
  hasNews = false;
  /** Whether this process has had news at any time. */
  hadNews = false;
  #reader: ContainerReader | undefined;
  #strings = new Strings();
  #tidyLength: number | undefined;
  readonly #onNews: (() => void) | undefined;

  constructor({ files, sealed, beforeUse, onNews }: ImageOptions) {
    const isSealed = (path: string): boolean => sealed !== undefined && path.startsWith(sealed);
    const changed = (): void => this.changed();
    this.#beforeUse = beforeUse;
    this.#onNews = onNews;
    this.sightings = new Sightings(files);
    this.#contents = new Contents(this.sightings, this.#strings, isSealed, changed);
    this.#answers = new Answers(this.sightings, this.#contents, this.#strings, isSealed, changed);
  }

  get answers(): Answers {
    if (this.#beforeUse) this.#use();
    return this.#answers;
  }

  get contents(): Contents {
    if (this.#beforeUse) this.#use();
    return this.#contents;
  }

  /**
   * Takes up what was saved, before any other use. False if `bytes` are not a sound image of this owner.
   * With `keeps`, whatever names a string that it refuses is left out.
   */
  open(bytes: Bytes, { entry, setting }: Owner, keeps?: (text: string) => boolean): boolean {
    const reader = new ContainerReader(bytes);
    const saved = readIndex(reader);
    const index = saved && keeps ? tidy(saved, keeps) : saved;
    if (index?.entry !== entry || index.setting !== setting) {
      debug?.(`ignoring an image: it is ${index ? 'for another entry, Node or set of flags' : 'damaged'}`);
      return false;
    }
    this.#reader = reader;
    this.#strings = index.strings;
    this.#tidyLength = index.tidyLength;
    this.#answers.restore(index);
    this.#contents.restore(index);
    return true;
  }

  changed(): void {
    this.hasNews = this.hadNews = true;
    this.#onNews?.();
  }

  /** A saved script. Undefined if it is damaged. */
  read(saved: Blob): Contained | undefined {
    return this.#reader?.read(saved);
  }

  /** Writes the image to the store, and then reads from that copy. A failure is only told to `NODE_DEBUG`. */
  save(store: Store | undefined, owner: Owner): boolean {
    this.hasNews = false;
    const places = new Map<Unit, Blob | undefined>();
    try {
      if (store === undefined) throw new Error('there is no cache folder');
      const file = store.replace(imageName(owner), (target) =>
        this.write((bytes) => target.append(bytes), owner, places),
      );
      if (this.#reader?.bytes instanceof StoredFile) this.#reader.bytes.close();
      this.#reader = new ContainerReader(file);
      this.#contents.release((unit) => places.get(unit));
      debug?.(`saved ${imageName(owner)}, ${file.size} bytes`);
      trimStore(store);
      return true;
    } catch (error) {
      debug?.(`could not save the image: ${(error as Error).message}`);
      this.#contents.release((unit) => unit.saved);
      return false;
    }
  }

  /** Passes the image's bytes to `append`, which must not keep the buffer that it is given. */
  write(append: (bytes: Uint8Array) => void, owner: Owner, places = new Map<Unit, Blob | undefined>()): void {
    const writer = new ContainerWriter(append);
    const largest = Math.min(LARGEST_IMAGE, storeBound());
    const contents = this.#contents.save((units) => {
      for (const unit of units.sort((a, b) => rank(a) - rank(b))) {
        places.set(unit, this.#writeUnit(writer, unit));
        if (writer.size > largest) throw new Error(`it would be over ${largest} bytes`);
      }
      return places;
    });
    const strings = this.#strings;
    const answers = this.#answers.save();
    this.#tidyLength ??= strings.length;
    const index: Index = { ...owner, ...answers, strings, contents, tidyLength: this.#tidyLength };
    writeIndex(writer, strings.length > index.tidyLength * MOST_GROWTH ? tidy(index) : index);
  }

  #use(): void {
    const beforeUse = this.#beforeUse;
    this.#beforeUse = undefined;
    beforeUse?.();
  }

  #writeUnit(writer: ContainerWriter, { fresh, saved }: Unit): Blob | undefined {
    if (fresh === undefined) return saved && this.#reader && writer.copy(this.#reader.bytes, saved);
    return fresh.text.length > LONGEST_SCRIPT ? undefined : writer.add(fresh.text, fresh.code());
  }
}

/** Saved scripts keep their order, and new ones follow. */
function rank({ fresh, saved }: Unit): number {
  return fresh === undefined ? (saved?.[0] ?? 0) - LARGEST_IMAGE : fresh.order;
}

export function imageName({ entry, setting }: Owner): string {
  return `${basename(entry)
    .replace(/[^\w.-]/g, '_')
    .slice(0, 60)}-${shortHash(entry + setting)}.image`;
}
