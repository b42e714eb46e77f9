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

/** V8's code, if there is any, and then a text in Latin-1 or UTF-16. Either is a plain copy to decode; UTF-8 is not. */
export type Blob = readonly [...Place, ...more: unknown[]];
export type Place = [position: number, length: number, checksum: number, codeLength: number, isWide: 0 | 1];

export interface Contained {
  readonly text: string;
  /** Good until the next read. */
  readonly code: Uint8Array | undefined;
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
    const found = this.read([end - padded(length), length, sum, 0, 0]);
    return found && JSON.parse(found.text);
  }

  /** Undefined if the blob is damaged. */
  read({ 0: position, 1: length, 2: expected, 3: codeLength, 4: isWide }: Blob): Contained | undefined {
    let buffer = this.#buffer;
    let memory = this.#memory;
    let start = position - this.#start;
    if (length > CHUNK) {
      buffer = Buffer.allocUnsafeSlow(length);
      memory = buffer.buffer;
      start = 0;
      if (!this.bytes.read(buffer, length, position)) return undefined;
    } else if (start < 0 || position + length > this.#end) {
      const isOnward = start >= 0 && position < this.#end + READ_AHEAD / 8;
      const wanted = isOnward ? Math.max(length, Math.min(READ_AHEAD, this.bytes.size - position)) : length;
      start = 0;
      this.#start = this.#end = position;
      if (!this.bytes.read(buffer, wanted, position)) return undefined;
      this.#end += wanted;
    }
    if ((checksum(new Uint8Array(memory, start, length)) | 0) !== expected) return undefined;
    return {
      text: buffer.toString(isWide === 1 ? 'utf16le' : 'latin1', start + codeLength, start + length),
      code: codeLength === 0 ? undefined : new Uint8Array(memory, start, codeLength),
    };
  }
}

export class ContainerWriter {
  readonly #append: (bytes: Uint8Array) => void;
  readonly #chunk = Buffer.allocUnsafeSlow(CHUNK);
  #filled = 0;
  /** Neighbouring blobs of an earlier image that are still to be copied. */
  #run: { readonly from: Bytes; readonly start: number; end: number } | undefined;
  size = 0;

  constructor(append: (bytes: Uint8Array) => void) {
    this.#append = append;
  }

  add(text: string, code?: Uint8Array): Blob {
    const codeLength = code?.length ?? 0;
    const isWide = /[\u0100-\uffff]/.test(text);
    const length = codeLength + text.length * (isWide ? 2 : 1);
    const span = padded(length);
    if (this.#run !== undefined || this.#filled + span > CHUNK) this.#flush();
    const isLarge = span > CHUNK;
    const bytes = isLarge ? Buffer.allocUnsafeSlow(span) : this.#chunk.subarray(this.#filled, this.#filled + span);
    if (code) bytes.set(code);
    bytes.write(text, codeLength, isWide ? 'utf16le' : 'latin1');
    // Here and below, zeros keep leftovers of this process's memory off the disk.
    for (let at = length; at < span; at++) bytes[at] = 0;
    if (isLarge) this.#append(bytes);
    else this.#filled += span;
    const position = this.size;
    this.size += span;
    return [position, length, checksum(bytes.subarray(0, length)) | 0, codeLength, isWide ? 1 : 0];
  }

  /** Carries a blob over from an earlier image with its checksum, so that any damage shows when it is used. */
  copy(from: Bytes, { 0: start, 1: length, 2: sum, 3: codeLength, 4: isWide }: Blob): Blob {
    if (this.#run?.end !== start) this.#flush();
    this.#run ??= { from, start, end: start };
    this.#run.end += padded(length);
    const position = this.size;
    this.size += padded(length);
    return [position, length, sum, codeLength, isWide];
  }

  /** The head's JSON must be Latin-1. Other text goes in blobs. */
  finish(head: unknown): void {
    const { 1: length, 2: sum } = this.add(JSON.stringify(head));
    this.#flush();
    this.#append(new Uint8Array(Int32Array.of(length, sum, FORMAT, MARK).buffer));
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
