import { basename } from 'node:path';
import type { Files } from '../files/files.js';
import { debug } from '../host/debug.js';
import { Answers } from './answers.js';
import { type Bytes, ContainerReader, ContainerWriter } from './container.js';
import type { SavedUnit } from './content.js';
import { Contents } from './contents.js';
import { type Index, readIndex, writeIndex } from './image-index.js';
import { type SavedScript, ScriptReader, ScriptWriter } from './saved-scripts.js';
import { Sightings } from './sightings.js';
import { type Store, StoredFile, shortHash } from './store.js';
import { Strings } from './strings.js';
import { type Keeps, tidy } from './tidy.js';
import { storeBound, trimStore } from './upkeep.js';

/** A larger image is not written. */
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
  #scripts: ScriptReader | undefined;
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
  open(bytes: Bytes, { entry, setting }: Owner, keeps?: Keeps): boolean {
    const reader = new ContainerReader(bytes);
    const saved = readIndex(reader);
    const index = saved && keeps ? tidy(saved, keeps) : saved;
    if (index?.entry !== entry || index.setting !== setting) {
      debug?.(`ignoring an image: it is ${index ? 'for another entry, Node or set of flags' : 'damaged'}`);
      return false;
    }
    this.#scripts = new ScriptReader(reader, index.pools);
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
  read(saved: SavedUnit): SavedScript | undefined {
    return this.#scripts?.read(saved);
  }

  /** Writes the image to the store, and then reads from that copy. A failure is only told to `NODE_DEBUG`. */
  save(store: Store | undefined, owner: Owner): boolean {
    this.hasNews = false;
    try {
      if (store === undefined) throw new Error('there is no cache folder');
      let written!: ScriptWriter;
      const file = store.replace(imageName(owner), (target) => {
        written = this.write((bytes) => target.append(bytes), owner);
      });
      const old = this.#scripts?.container.bytes;
      if (old instanceof StoredFile) old.close();
      this.#scripts = new ScriptReader(new ContainerReader(file), written.pools);
      this.#contents.release((unit) => written.places.get(unit));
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
  write(append: (bytes: Uint8Array) => void, owner: Owner): ScriptWriter {
    const writer = new ContainerWriter(append, Math.min(LARGEST_IMAGE, storeBound()));
    const scripts = new ScriptWriter(writer, this.#scripts);
    const contents = this.#contents.save((units) => scripts.write(units));
    const strings = this.#strings;
    const answers = this.#answers.save();
    this.#tidyLength ??= strings.length;
    const index: Index = {
      ...owner,
      ...answers,
      strings,
      contents,
      pools: scripts.pools,
      tidyLength: this.#tidyLength,
    };
    writeIndex(writer, strings.length > index.tidyLength * MOST_GROWTH ? tidy(index) : index);
    return scripts;
  }

  #use(): void {
    const beforeUse = this.#beforeUse;
    this.#beforeUse = undefined;
    beforeUse?.();
  }
}

export function imageName({ entry, setting }: Owner): string {
  return `${basename(entry)
    .replace(/[^\w.-]/g, '_')
    .slice(0, 60)}-${shortHash(entry + setting)}.image`;
}
