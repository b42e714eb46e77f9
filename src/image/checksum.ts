import { builtin, nodeBinding } from '../host/builtin.js';

type Crc32 = (data: Uint8Array, start: number) => number;
let crc32: Crc32 | undefined;

export function checksum(bytes: Uint8Array): number {
  // The call beneath `zlib.crc32`, which spares a start the loading of `zlib` and `stream`.
  crc32 ??= nodeBinding<{ crc32?: Crc32 }>('zlib')?.crc32 ?? builtin('node:zlib').crc32;
  return crc32(bytes, 0);
}
