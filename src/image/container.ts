import { checksum } from './checksum.js';

/**
 * An image's bytes: blobs, then a head in JSON, then a footer of four 32-bit numbers (the head's length and checksum,
 * the format and a mark). The head holds each blob's place and checksum, so a blob is checked only when it is used.
 */
const FORMAT = 2;
const MARK = 0x65646f6c;
const FOOTER = 16;
const CHUNK = 2 ** 20;
/** Blobs are in the order in which a start needs them, and most are a few kilobytes. */
const READ_AHEAD = 2 ** 16;

export type Place = readonly [position: number, length: number, checksum: number, ...more: unknown[]];
/** A text is Latin-1, or UTF-16 if its width is 1. Either is a plain copy to decode, which UTF-8 is not. */
export type TextPlace = readonly [position: number, length: number, checksum: number, width: 0 | 1];

const ENCODINGS = ['latin1', 'utf16le'] as const;

export function isWide(text: string): boolean {
  return /[\u0100-\uffff]/.test(text);
}

/** A file of the store, or the image that a pack carries. */
export interface Bytes {
  readonly size: number;
  /** Fills the first `length` bytes of `target`. False if they cannot be had. */
  read(target: Uint8Array, length: number, position: number): boolean;
}

/** V8 copies code that does not start on a multiple of eight bytes. */
function padded(length: number): number {
  return length + (-length & 7);
}

export class ContainerReader {
  readonly bytes: Bytes;
  // One buffer serves every read: V8 copies what it needs, and fresh memory costs more than the copy.
  readonly #buffer = Buffer.allocUnsafeSlow(CHUNK);
  readonly #memory = this.#buffer.buffer;
  /** The part of the image that the buffer holds. */
  #start = 0;
  #end = 0;

  constructor(bytes: Bytes) {
    this.bytes = bytes;
  }

  /** Undefined if the file is damaged or in another format. */
  head(): unknown {
    const end = this.bytes.size - FOOTER;
    const footer = new Int32Array(FOOTER / 4);
    if (end < 0 || !this.bytes.read(new Uint8Array(footer.buffer), FOOTER, end)) return undefined;
    const { 0: length = 0, 1: sum = 0, 2: format, 3: mark } = footer;
    if (mark !== MARK || format !== FORMAT || length <= 0 || padded(length) > end) return undefined;
    const json = this.readText([end - padded(length), length, sum, 0]);
    return json && JSON.parse(json);
  }

  readText(place: TextPlace): string | undefined {
    const bytes = this.read(place);
    return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString(ENCODINGS[place[3]]);
  }

  /** The blob's bytes, good until the next read; undefined if they are damaged. */
  read({ 0: position, 1: length, 2: expected }: Place): Uint8Array | undefined {
    const bytes = length > CHUNK ? this.#readLarge(position, length) : this.#readSmall(position, length);
    return bytes !== undefined && (checksum(bytes) | 0) === expected ? bytes : undefined;
  }

  #readLarge(position: number, length: number): Uint8Array | undefined {
    const bytes = Buffer.allocUnsafeSlow(length);
    return this.bytes.read(bytes, length, position) ? bytes : undefined;
  }

  #readSmall(position: number, length: number): Uint8Array | undefined {
    if (position < this.#start || position + length > this.#end) {
      const isOnward = position >= this.#start && position < this.#end + READ_AHEAD / 8;
      const wanted = isOnward ? Math.max(length, Math.min(READ_AHEAD, this.bytes.size - position)) : length;
      this.#start = this.#end = position;
      if (!this.bytes.read(this.#buffer, wanted, position)) return undefined;
      this.#end += wanted;
    }
    return new Uint8Array(this.#memory, position - this.#start, length);
  }
}

export class ContainerWriter {
  readonly #append: (bytes: Uint8Array) => void;
  readonly #chunk = Buffer.allocUnsafeSlow(CHUNK);
  #filled = 0;
  /** Neighbouring blobs of an earlier image that are still to be copied. */
  #run: { readonly from: Bytes; readonly start: number; end: number } | undefined;
  readonly #largest: number;
  #size = 0;

  /** Throws rather than write more than `largest` bytes. */
  constructor(append: (bytes: Uint8Array) => void, largest: number) {
    this.#append = append;
    this.#largest = largest;
  }

  add(bytes: Uint8Array): Place {
    return this.#add(bytes.length, (target) => target.set(bytes));
  }

  /** One blob of all these texts. */
  addText(texts: readonly string[], width: 0 | 1): TextPlace {
    const total = texts.reduce((sum, text) => sum + text.length, 0);
    const {
      0: position,
      1: length,
      2: sum,
    } = this.#add(total << width, (target) =>
      texts.reduce((at, text) => at + target.write(text, at, ENCODINGS[width]), 0),
    );
    return [position, length, sum, width];
  }

  /** Carries a blob over from an earlier image, and gives its new position. Any damage shows when it is used. */
  copy(from: Bytes, { 0: start, 1: length }: Place): number {
    if (this.#run?.end !== start) this.#flush();
    this.#run ??= { from, start, end: start };
    this.#run.end += padded(length);
    return this.#reserve(length);
  }

  /** The head's JSON must be Latin-1. Other text goes in blobs. */
  finish(head: unknown): void {
    const { 1: length, 2: sum } = this.addText([JSON.stringify(head)], 0);
    this.#flush();
    this.#append(new Uint8Array(Int32Array.of(length, sum, FORMAT, MARK).buffer));
  }

  #add(length: number, fill: (target: Buffer) => void): Place {
    const position = this.#reserve(length);
    const span = padded(length);
    if (this.#run !== undefined || this.#filled + span > CHUNK) this.#flush();
    const isLarge = span > CHUNK;
    const bytes = isLarge ? Buffer.allocUnsafeSlow(span) : this.#chunk.subarray(this.#filled, this.#filled + span);
    fill(bytes);
    // Here and below, zeros keep leftovers of this process's memory off the disk.
    for (let at = length; at < span; at++) bytes[at] = 0;
    if (isLarge) this.#append(bytes);
    else this.#filled += span;
    return [position, length, checksum(bytes.subarray(0, length)) | 0];
  }

  #reserve(length: number): number {
    const position = this.#size;
    this.#size += padded(length);
    if (this.#size > this.#largest) throw new Error(`it would be over ${this.#largest} bytes`);
    return position;
  }

  #flush(): void {
    const chunk = this.#chunk;
    if (this.#filled > 0) this.#append(chunk.subarray(0, this.#filled));
    this.#filled = 0;
    if (this.#run === undefined) return;
    const { from, start, end } = this.#run;
    this.#run = undefined;
    for (let at = start; at < end; at += CHUNK) {
      const part = chunk.subarray(0, Math.min(CHUNK, end - at));
      this.#append(from.read(part, part.length, at) ? part : part.fill(0));
    }
  }
}
