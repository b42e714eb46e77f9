import type { Contents } from '../../files/archive.js';

export type Section = readonly [start: number, length: number, checksum: number];

/** What a pack says about itself. Paths start at the pack's root. */
export interface Manifest {
  /** A hash of the archive and the loader. */
  readonly id: string;
  readonly entry: string;
  /** The app's folder. */
  readonly home: string;
  readonly core: Readonly<Record<string, string>>;
  readonly bindings: Readonly<Record<string, string>>;
  /** Shared libraries, and the links that lead to them. */
  readonly libraries: readonly string[];
  readonly hasTypeScript: boolean;
  readonly archiveStart: number;
  readonly contents: Contents;
  /** The code that evaluates `loader`, and the loader's own text. */
  readonly launcher: Section;
  readonly loader: Section;
  /** It is for an executable, which only one build of Node ever runs. */
  readonly nodeIsFixed: boolean;
  readonly compiled?: Compiled;
}

/** What one build of Node compiled when the pack was made. */
export interface Compiled {
  readonly node: string;
  readonly loader: Section;
  /** By the entry of the thread or process that each is for. */
  readonly images: Readonly<Record<string, Section>>;
}

/** Where a payload is. It passes to worker threads as JSON. */
export interface Place {
  readonly file: string;
  readonly executable: boolean;
  /** In a script, whose payload is one comment of Base64, it is looked for. */
  readonly start?: number;
  readonly descriptor?: number;
}

export interface Payload {
  readonly place: Required<Place>;
  readonly manifest: Manifest;
  read(start: number, length: number): Buffer;
  /** False if the payload does not have that many bytes there. */
  readInto(target: Uint8Array, start: number, length: number): boolean;
  /** Reads and checks. */
  section(section: Section): Buffer;
  /** Ends the process. An exception could be caught as if an optional module were absent, and the app would run on. */
  damaged(): never;
}

/**
 * A payload begins with 64 bytes that give the manifest's section, which is its last.
 *
 * The text of this function is the only code in a pack that runs unchecked. It may use nothing from outside itself.
 */
export function openPayload(given: Place): Payload {
  const { openSync, readSync, writeSync, fstatSync } = process.getBuiltinModule('node:fs');
  // Loading `zlib` takes milliseconds. Its binding is ready, unless a flag forbids it or would warn of it.
  const { binding, permission } = process as typeof process & { binding(name: string): typeof import('node:zlib') };
  const { crc32 } =
    permission || binding.name === 'deprecated' ? process.getBuiltinModule('node:zlib') : binding('zlib');
  const { file, executable, descriptor = openSync(file, 'r') } = given;
  const size = fstatSync(descriptor).size;
  const damaged = (): never => {
    writeSync(
      2,
      `${file}: this pack is damaged or incomplete. Copy it or pack it again. (ERR_CORELODE_PACK_DAMAGED)\n`,
    );
    return process.exit(1);
  };
  const bytesAt = (position: number, length: number): Buffer => {
    const bytes = Buffer.allocUnsafeSlow(Math.min(length, size));
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, position));
  };
  const start = given.start ?? bytesAt(0, 65536).indexOf('\n//=') + 4;
  const read = (from: number, length: number): Buffer => {
    if (executable) return bytesAt(start + from, length);
    const skip = from % 3;
    const text = bytesAt(start + ((from - skip) / 3) * 4, Math.ceil((skip + length) / 3) * 4).toString('latin1');
    return Buffer.from(text, 'base64').subarray(skip, skip + length);
  };
  const readInto = (target: Uint8Array, from: number, length: number): boolean =>
    length === (executable ? readSync(descriptor, target, 0, length, start + from) : read(from, length).copy(target));
  const section = (at: Section): Buffer => {
    const bytes = read(at[0], at[1]);
    return bytes.length === at[1] && crc32(bytes, 0) === at[2] ? bytes : damaged();
  };
  const head = /^corelode 1 (\d{1,10}) ([1-9]\d{0,9}) (\d{1,10}) *$/.exec(read(0, 64).toString('latin1')) ?? damaged();
  const manifest = JSON.parse(section([Number(head[1]), Number(head[2]), Number(head[3])]).toString());
  return { place: { file, executable, start, descriptor }, manifest, read, readInto, section, damaged };
}

/** An expression that starts a pack. Both arguments are source text: a `Place`, and the launcher's second argument. */
export function starter(place: string, role: string): string {
  const text = 'payload.section(payload.manifest.launcher).toString()';
  const bundle = `process.getBuiltinModule('node:vm').runInThisContext(${text}, 'node:internal/corelode/pack')`;
  const launch = `${bundle}(process.getBuiltinModule, process, Buffer, URL).launch`;
  return `((payload) => ${launch}(payload, ${role}))((${openPayload})(${place}))`;
}
