import { builtin } from '../host/builtin.js';

/** One script made from a text, with V8's code for it. */
export interface Unit {
  /** Tells it from other scripts made from the same text. */
  readonly key: string;
  /** Where it is in the image. */
  saved: SavedUnit | undefined;
  fresh: Fresh | undefined;
  /** What the script evaluated to in this process. */
  value: unknown;
}

/** The place of V8's code, which may be empty, and then of the text within its pool. */
export type SavedUnit = readonly [
  position: number,
  length: number,
  checksum: number,
  pool: number,
  start: number,
  end: number,
  key: string,
];

/** A script that this process has compiled and not saved yet. */
export interface Fresh {
  readonly text: string;
  /** Counts up as scripts are compiled, so that they can be saved in the order in which they are needed. */
  readonly order: number;
  /** Asked for late, so that it covers what has run. */
  code(): Uint8Array | undefined;
}

/** The digest of a text that no image holds, such as that of a `data:` URL. */
export const UNSAVED = '';

/** One exact text, and what has been worked out from it. The text itself is not kept. */
export class Content {
  readonly digest: string;
  units: Unit[];
  /** The file was found changed while this stood for it, so nothing more worked out for it may be saved. */
  isSpoilt = false;
  #text: string | undefined;
  #read: (() => string) | undefined;
  // The note is in one of these forms, or in both.
  #note: unknown;
  #noteJson: string | undefined;

  constructor(digest: string, read: (() => string) | undefined, noteJson = '', units: Unit[] = []) {
    this.digest = digest;
    this.units = units;
    this.#read = read;
    this.#noteJson = noteJson;
  }

  /** Any JSON, for whoever compiles the text. */
  get note(): unknown {
    if (this.#note === undefined && this.#noteJson !== '') this.#note = JSON.parse(this.#noteJson as string);
    return this.#note;
  }

  set note(note: unknown) {
    this.#note = note;
    this.#noteJson = undefined;
  }

  get noteJson(): string {
    this.#noteJson ??= JSON.stringify(this.#note);
    return this.#noteJson;
  }

  /** Spares a second read while the text is being compiled. */
  hold(text: string | undefined): this {
    this.#text = text;
    return this;
  }

  readBy(read: () => string): this {
    this.#read = read;
    return this;
  }

  text(): string {
    if (this.#text === undefined) {
      const wasSpoilt = this.isSpoilt;
      this.isSpoilt = true;
      this.#text = (this.#read as () => string)();
      this.isSpoilt = wasSpoilt || digestOf(this.#text) !== this.digest;
    }
    return this.#text;
  }
}

let hash: typeof import('node:crypto').hash | undefined;

/** 132 bits of SHA-256. A warm start with no changed file never gets here, and so never loads `crypto`. */
export function digestOf(text: string): string {
  hash ??= builtin('node:crypto').hash;
  return hash('sha256', text, 'base64').slice(0, 22);
}
