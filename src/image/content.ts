import { builtin } from '../host/builtin.js';
import type { Blob } from './container.js';

/** One script made from a text, with V8's code for it. In a blob the code comes first and then the script's text. */
export interface Unit {
  /** Tells it from other scripts made from the same text. */
  readonly key: string;
  /** Where it is in the image. */
  saved: SavedUnit | undefined;
  /** Compiled by this process and not saved yet. The code is asked for late, so that it covers what has run. */
  fresh: { readonly text: string; code(): Uint8Array | undefined } | undefined;
  /** What the script evaluated to in this process. */
  value: unknown;
}

export interface SavedUnit extends Blob {
  readonly codeLength: number;
  /** The text is UTF-16 and not Latin-1. Either is a plain copy to decode, which UTF-8 is not. */
  readonly isWide: boolean;
}

/** The digest of a text that no image holds, such as that of a `data:` URL. */
export const UNSAVED = '';

/** One exact text, and what has been worked out from it. The text itself is not kept. */
export class Content {
  readonly digest: string;
  /** Any JSON, for whoever compiles the text. */
  note: unknown = null;
  units: Unit[] = [];
  /** The file was found changed while this stood for it, so nothing more worked out for it may be saved. */
  isSpoilt = false;
  #text: string | undefined;
  #read: (() => string) | undefined;

  constructor(digest: string, read: (() => string) | undefined) {
    this.digest = digest;
    this.#read = read;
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
