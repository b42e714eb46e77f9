import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { type Manifest, type Place, type Section, starter } from '../boot/pack/payload.js';
import { MOST_SCRIPT_BYTES, tooLarge } from './limits.js';

/** How a payload begins. The number is the format's. */
export const MAGIC = 'corelode 1 ';
const HEAD_SIZE = 64;

const SCRIPT_HEAD = '#!/usr/bin/env node\n// A Corelode pack. "corelode pack --list" shows what is in it.';
const AS_SCRIPT = '{ as: "script", module, isMain: require.main === module }';
const POINTER_NAME = ['corelode', 'payload'].join('_');
// No Node is smaller.
const SMALLEST_EXECUTABLE = 30_000_000;
const NATIVE_HEADS = ['\x7fELF', '\xcf\xfa\xed\xfe', 'MZ'];

/** Lays out a payload, as `openPayload` reads it. */
export class PayloadWriter {
  readonly #parts: Buffer[] = [Buffer.alloc(HEAD_SIZE, ' ')];
  #length = HEAD_SIZE;

  /** Returns where they begin. */
  append(parts: readonly Buffer[]): number {
    const start = this.#length;
    for (const part of parts) {
      this.#parts.push(part);
      this.#length += part.length;
    }
    return start;
  }

  section(bytes: Buffer): Section {
    return [this.append([bytes]), bytes.length, crc32(bytes)];
  }

  finish(manifest: Manifest): Buffer {
    const last = this.section(Buffer.from(JSON.stringify(manifest)));
    this.#parts[0]?.write(MAGIC + last.join(' '));
    return Buffer.concat(this.#parts);
  }
}

/**
 * Node reads and V8 scans all of a script at every start. Both are quickest over ASCII in a line comment, which also
 * leaves a file that was cut short able to say so. `names` are shown to Node's ES loader as the script's exports.
 */
export function scriptWith(payload: Buffer, names: readonly string[], role = AS_SCRIPT): Buffer {
  if ((payload.length / 3) * 4 > MOST_SCRIPT_BYTES) {
    throw tooLarge('A packed script is at most 500 MB, and this one would be larger. Use --exe, or make it smaller.');
  }
  const start = starter('{ file: __filename, executable: false }', role);
  const exports = names.map((name) => `0 && (exports[${JSON.stringify(name)}] = 0);\n`).join('');
  const head = `${SCRIPT_HEAD}\n${start};\n${exports.length < 32_768 ? exports : ''}//=`;
  return Buffer.concat([Buffer.from(head), Buffer.from(payload.toString('base64'), 'latin1'), Buffer.from('\n')]);
}

/** The main script of an executable. Its pointer is filled in once the payload has a place. */
export function executableMain(): string {
  const place = `{ file: process.execPath, executable: true, start: Number(${POINTER_NAME}) }`;
  return `const ${payloadPointer(0)};\n${starter(place, '{ as: "executable" }')};\n`;
}

export function payloadPointer(start: number): string {
  return `${POINTER_NAME} = '${String(start).padStart(12, '0')}'`;
}

/** Undefined if the file is no pack. */
export function placeOfPayload(file: string): Place | undefined {
  const descriptor = openSync(file, 'r');
  const bytes = Buffer.alloc(SCRIPT_HEAD.length + 1);
  const head = bytes.toString('latin1', 0, readSync(descriptor, bytes));
  const { size } = fstatSync(descriptor);
  closeSync(descriptor);
  if (head.replace('\r', '').startsWith(SCRIPT_HEAD)) return { file, executable: false };
  if (size < SMALLEST_EXECUTABLE || size >= 2 ** 31 || !NATIVE_HEADS.some((each) => head.startsWith(each))) return;
  const whole = readFileSync(file);
  const at = whole.indexOf(`const ${POINTER_NAME} = '`);
  const start = at === -1 ? undefined : /'(\d{12})'/.exec(whole.toString('latin1', at, at + 64))?.[1];
  return start === undefined ? undefined : { file, executable: true, start: Number(start) };
}
