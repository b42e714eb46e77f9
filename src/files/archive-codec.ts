import { builtin, nodeBinding } from '../host/builtin.js';
import { nodeMajor } from '../host/version.js';

interface Decoder {
  onerror: () => void;
  init(parameters: Uint32Array, room: Uint32Array, onWrite: () => void): void;
  writeSync(flush: number, from: Buffer, start: number, length: number, to: Buffer, at: number, room: number): void;
  close(): void;
}

const BROTLI_DECODE = 8;
const BROTLI_OPERATION_FINISH = 2;
const NEWEST_KNOWN_BINDING = 26;

// `node:zlib` takes milliseconds to load, and its streams fail once a program has overwritten `Function.prototype.call`.
const binding =
  nodeMajor > NEWEST_KNOWN_BINDING
    ? undefined
    : nodeBinding<{
        crc32(data: Buffer | string, start: number): number;
        BrotliDecoder: new (mode: number) => Decoder;
      }>('zlib');

export function checksumOf(data: Buffer | string): number {
  return (binding ?? builtin('node:zlib')).crc32(data, 0);
}

/** Undefined unless `stored` is Brotli for `size` bytes. */
export function expand(stored: Buffer, size: number): Buffer | undefined {
  if (binding === undefined) return builtin('node:zlib').brotliDecompressSync(stored, { maxOutputLength: size });
  const bytes = Buffer.allocUnsafeSlow(size);
  // Node leaves here how much room is unused in the output, and then in the input.
  const room = Uint32Array.of(size, 0);
  const decoder = new binding.BrotliDecoder(BROTLI_DECODE);
  decoder.onerror = () => {};
  decoder.init(new Uint32Array(0), room, () => {});
  decoder.writeSync(BROTLI_OPERATION_FINISH, stored, 0, stored.length, bytes, 0, size);
  decoder.close();
  return room[0] === 0 && room[1] === 0 ? bytes : undefined;
}
