import { basename } from 'node:path';
import type { Files } from '../files/files.js';
import { debug } from '../host/debug.js';
import { Answers, type SavedAnswers } from './answers.js';
import { type Bytes, ContainerReader, ContainerWriter } from './container.js';
import type { SavedUnit, Unit } from './content.js';
import { type ContentRow, Contents } from './contents.js';
import { Sightings } from './sightings.js';
import { type Store, StoredFile, shortHash } from './store.js';
import { StringTable } from './strings.js';
import { storeBound, trimStore } from './upkeep.js';

/** A longer script runs from source each time, and a larger image is not written. */
const LONGEST_SCRIPT = 2 ** 27;
const LARGEST_IMAGE = 2 ** 30;

export interface Index {
  readonly entry: string;
  readonly setting: string;
  readonly strings: string[];
  readonly answers: SavedAnswers;
  readonly contents: ContentRow[];
}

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
  #reader: ContainerReader | undefined;
  readonly #onNews: (() => void) | undefined;

  constructor({ files, sealed, beforeUse, onNews }: ImageOptions) {
    const isSealed = (path: string): boolean => sealed !== undefined && path.startsWith(sealed);
    const changed = (): void => this.changed();
    this.#beforeUse = beforeUse;
    this.#onNews = onNews;
    this.sightings = new Sightings(files);
    this.#contents = new Contents(this.sightings, isSealed, changed);
    this.#answers = new Answers(this.sightings, this.#contents, isSealed, changed);
  }

  get answers(): Answers {
    if (this.#beforeUse) this.#use();
    return this.#answers;
  }

  get contents(): Contents {
    if (this.#beforeUse) this.#use();
    return this.#contents;
  }

  /** Takes up what was saved, before any other use. False if `bytes` are not a sound image of this owner. */
  open(bytes: Bytes, { entry, setting }: Owner): boolean {
    const reader = new ContainerReader(bytes);
    const index = reader.index() as Index | undefined;
    if (index?.entry !== entry || index.setting !== setting) {
      debug?.(`ignoring an image: it is ${index ? 'for another entry, Node or set of flags' : 'damaged'}`);
      return false;
    }
    this.#reader = reader;
    this.#answers.restore(index.answers, index.strings);
    this.#contents.restore(index.contents, index.strings);
    return true;
  }

  changed(): void {
    this.hasNews = true;
    this.#onNews?.();
  }

  /** A saved script. Its code is good until the next call. Undefined if it is damaged. */
  read(saved: SavedUnit): { text: string; code: Buffer | undefined } | undefined {
    const bytes = this.#reader?.read(saved);
    if (bytes === undefined) return undefined;
    const text = bytes.toString(saved.isWide ? 'utf16le' : 'latin1', saved.codeLength);
    return { text, code: saved.codeLength === 0 ? undefined : bytes.subarray(0, saved.codeLength) };
  }

  /** Writes the image to the store, and then reads from that copy. A failure is only told to `NODE_DEBUG`. */
  save(store: Store | undefined, owner: Owner): boolean {
    this.hasNews = false;
    const places = new Map<Unit, SavedUnit | undefined>();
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
  write(append: (bytes: Uint8Array) => void, owner: Owner, places = new Map<Unit, SavedUnit | undefined>()): void {
    const writer = new ContainerWriter(append);
    const table = new StringTable();
    const largest = Math.min(LARGEST_IMAGE, storeBound());
    const contents = this.#contents.save(table, (unit) => {
      places.set(unit, this.#writeUnit(writer, unit));
      if (writer.size > largest) throw new Error(`it would be over ${largest} bytes`);
      return places.get(unit);
    });
    const answers = this.#answers.save(table);
    writer.finish({ ...owner, strings: table.strings, answers, contents } satisfies Index);
  }

  #use(): void {
    const beforeUse = this.#beforeUse;
    this.#beforeUse = undefined;
    beforeUse?.();
  }

  #writeUnit(writer: ContainerWriter, { fresh, saved }: Unit): SavedUnit | undefined {
    if (fresh === undefined) {
      const blob = saved && this.#reader && writer.copy(this.#reader.bytes, saved);
      return blob && { ...(saved as SavedUnit), ...blob };
    }
    const { text } = fresh;
    if (text.length > LONGEST_SCRIPT) return undefined;
    const code = fresh.code();
    const codeLength = code?.length ?? 0;
    const isWide = /[\u0100-\uffff]/.test(text);
    const blob = writer.add(codeLength + text.length * (isWide ? 2 : 1), (target) => {
      if (code) target.set(code);
      target.write(text, codeLength, isWide ? 'utf16le' : 'latin1');
    });
    return { ...blob, codeLength, isWide };
  }
}

export function imageName({ entry, setting }: Owner): string {
  return `${basename(entry)
    .replace(/[^\w.-]/g, '_')
    .slice(0, 60)}-${shortHash(entry + setting)}.image`;
}
