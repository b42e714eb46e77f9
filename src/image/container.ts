import { checksum } from './checksum.js';

/**
 * An image's bytes: blobs, then an index in JSON, then a footer of four 32-bit numbers (the index's length and
 * checksum, the format and a mark). The index holds each blob's place and checksum, so a blob is read and checked
 * only when it is used.
 */
const FORMAT = 1;
const MARK = 0x65646f6c;
const FOOTER = 16;
const CHUNK = 2 ** 20;

export interface Blob {
  readonly position: number;
  readonly length: number;
  readonly checksum: number;
}

/** A file of the store, or the image that a pack carries. */
export interface Bytes {
  readonly size: number;
  /** Fills the first `length` bytes of `target`. False if they cannot be had. */
  read(target: Uint8Array, length: number, position: number): boolean;
}

export class ContainerReader {
  readonly bytes: Bytes;
  // One buffer serves every read: V8 copies what it needs, and fresh memory costs more than the copy.
  #scratch: Buffer | undefined;

  constructor(bytes: Bytes) {
    this.bytes = bytes;
  }

  /** Undefined if the file is damaged or in another format. */
  index(): unknown {
    const { size } = this.bytes;
    const footer = Buffer.alloc(FOOTER);
    if (size < FOOTER || !this.bytes.read(footer, FOOTER, size - FOOTER)) return undefined;
    const [length = 0, sum = 0, format, mark] = new Uint32Array(footer.buffer, footer.byteOffset, 4);
    if (mark !== MARK || format !== FORMAT || length === 0 || length > size - FOOTER) return undefined;
    const json = this.read({ position: size - FOOTER - length, length, checksum: sum });
    return json && JSON.parse(json.toString());
  }

  /** The blob's bytes, good until the next read; undefined if they are damaged. */
  read({ position, length, checksum: expected }: Blob): Buffer | undefined {
    if (this.#scratch === undefined || this.#scratch.length < length) {
      this.#scratch = Buffer.allocUnsafeSlow(Math.max(length, CHUNK));
    }
    const bytes = this.#scratch.subarray(0, length);
    // A large buffer is not worth holding on to.
    if (length > CHUNK) this.#scratch = undefined;
    return this.bytes.read(bytes, length, position) && checksum(bytes) === expected ? bytes : undefined;
  }
}

export class ContainerWriter {
  readonly #append: (bytes: Uint8Array) => void;
  readonly #chunk = Buffer.allocUnsafeSlow(CHUNK);
  #filled = 0;
  size = 0;

  constructor(append: (bytes: Uint8Array) => void) {
    this.#append = append;
  }

  /** Adds a blob of `length` bytes, which `fill` writes. */
  add(length: number, fill: (target: Buffer) => void): Blob {
    if (this.#filled + length > CHUNK) this.#flush();
    const isLarge = length > CHUNK;
    const bytes = isLarge ? Buffer.allocUnsafeSlow(length) : this.#chunk.subarray(this.#filled, this.#filled + length);
    fill(bytes);
    if (isLarge) this.#append(bytes);
    else this.#filled += length;
    const blob = { position: this.size, length, checksum: checksum(bytes) };
    this.size += length;
    return blob;
  }

  /** Carries a blob over from an earlier image; undefined if it is damaged there. */
  copy(from: Bytes, { position, length, checksum: expected }: Blob): Blob | undefined {
    // Zeros, so that a failed read cannot put leftovers of this process's memory on disk.
    const blob = this.add(length, (target) => from.read(target, length, position) || target.fill(0));
    return blob.checksum === expected ? blob : undefined;
  }

  finish(index: unknown): void {
    const json = JSON.stringify(index);
    const { length, checksum: sum } = this.add(Buffer.byteLength(json), (target) => target.write(json));
    this.add(FOOTER, (target) => target.set(new Uint8Array(Uint32Array.of(length, sum, FORMAT, MARK).buffer)));
    this.#flush();
  }

  #flush(): void {
    this.#append(this.#chunk.subarray(0, this.#filled));
    this.#filled = 0;
  }
}
