import * as fs from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import type { Entry } from '../../files/archive.js';
import { fileError } from '../../files/archive-files.js';
import { codedError } from '../../host/errors.js';
import { program, setOwn } from '../../host/realm.js';
import { encodeContent, type Options } from './encodings.js';
import { type Arguments, type Callable, type Operation, promiseOf, Results } from './intercept.js';
import type { Mount } from './mount.js';
import { statsOf } from './stats.js';

const { openSync } = fs;
const { O_CREAT, O_DIRECTORY, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants;

// An open packed file holds a real descriptor on this, so that its number is unique and closing it needs no help.
const PLACEHOLDER = process.platform === 'win32' ? '\\\\.\\nul' : '/dev/null';

const HANDLE_METHODS = {
  read: 'read',
  readv: 'readv',
  readFile: 'readFile',
  stat: 'fstat',
  chmod: 'fchmod',
  chown: 'fchown',
  utimes: 'futimes',
} as const;

export function isWriting(flags: unknown): boolean {
  if (typeof flags === 'string') return /[wa+]/.test(flags);
  return typeof flags === 'number' && (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) !== 0;
}

class OpenFile {
  #position = 0;
  #bytes: Buffer | undefined;
  /** Held, because a handle that is collected closes its descriptor unseen. */
  handle: FileHandle | undefined;

  constructor(
    readonly mount: Mount,
    readonly entry: Entry,
  ) {}

  /** Up to `length` bytes. Without a position they come from the file's own, which moves on. */
  take(length: number, position?: number | bigint | null): Buffer {
    if (this.entry.kind === 'directory') throw fileError('EISDIR', 'read');
    this.#bytes ??= this.mount.files.archive.bytes(this.entry);
    const moves = position === undefined || position === null || position < 0;
    const start = moves ? this.#position : Number(position);
    const bytes = this.#bytes.subarray(start, start + length);
    if (moves) this.#position += bytes.length;
    return bytes;
  }
}

/** The packed files that are open, and the `fs` functions that take their descriptors. */
export class Descriptors {
  readonly #mount: Mount;
  readonly #open = new Map<unknown, OpenFile>();

  readonly operations = {
    read: this.#on(read),
    readv: this.#on(readv),
    readFile: this.#on((file, options: Options) => encodeContent(file.take(file.entry.size), options)),
    fstat: this.#on((file, options: fs.StatOptions) => statsOf(this.#mount, file.entry, options)),
    fchmod: this.#refuse('fchmod'),
    fchown: this.#refuse('fchown'),
    futimes: this.#refuse('futime'),
    close: (args: Arguments) => void this.#open.delete(args[0]),
  } satisfies Record<string, Operation>;

  constructor(mount: Mount) {
    this.#mount = mount;
  }

  open(path: string, flags: unknown): number {
    const file = this.#fileAt(path, flags);
    const descriptor = openSync(PLACEHOLDER, 'r');
    this.#open.set(descriptor, file);
    return descriptor;
  }

  /** `openReal` is Node's own `fs.promises.open`. */
  openHandle(path: string, flags: unknown, openReal: Callable): Promise<FileHandle> {
    const file = this.#fileAt(path, flags);
    return (openReal(PLACEHOLDER, 'r') as Promise<FileHandle>).then((handle) => {
      const { fd } = handle;
      file.handle = handle;
      this.#open.set(fd, file);
      (handle as unknown as NodeJS.EventEmitter).once('close', () => this.#open.delete(fd));
      for (const [method, name] of Object.entries(HANDLE_METHODS)) {
        const original = Reflect.get(handle, method) as Callable;
        setOwn(handle, method, (...args: Arguments) => {
          const answer = this.operations[name]([handle, ...args]);
          return answer === undefined ? Reflect.apply(original, handle, args) : promiseOf(answer);
        });
      }
      setOwn(handle, 'readableWebStream', () => new program.global.Blob([file.take(file.entry.size)]).stream());
      return handle;
    });
  }

  #fileAt(path: string, flags: unknown): OpenFile {
    if (isWriting(flags)) throw fileError('EROFS', 'open', path);
    const { entry } = this.#mount.files.get(path, 'open');
    const wantsDirectory = typeof flags === 'number' && (flags & O_DIRECTORY) !== 0;
    if (wantsDirectory && entry.kind !== 'directory') throw fileError('ENOTDIR', 'open', path);
    return new OpenFile(this.#mount, entry);
  }

  #on(answer: (file: OpenFile, ...args: Arguments) => unknown): Operation {
    return (args) => {
      if (this.#open.size === 0) return undefined;
      const file = this.#open.get(args[0]?.fd ?? args[0]);
      return file && (() => answer(file, ...Array.prototype.slice.call(args, 1)));
    };
  }

  #refuse(syscall: string): Operation {
    return this.#on(() => {
      throw fileError('EROFS', syscall);
    });
  }
}

/** Takes `(buffer, offset, length, position)`, `(buffer, options)` or `(options)`. */
function read(file: OpenFile, ...args: Arguments): Results {
  const [first, second] = args;
  const given = !ArrayBuffer.isView(first)
    ? { ...first }
    : typeof second === 'object' && second !== null
      ? { ...second, buffer: first }
      : { buffer: first, offset: second, length: args[2], position: args[3] };
  const buffer: ArrayBufferView = given.buffer ?? Buffer.alloc(16384);
  const offset: number = given.offset ?? 0;
  const length: number = given.length ?? buffer.byteLength - offset;
  if (!(offset >= 0 && length >= 0 && offset + length <= buffer.byteLength)) {
    const message = `An offset of ${offset} and a length of ${length} do not fit a buffer of ${buffer.byteLength} bytes`;
    throw codedError('ERR_OUT_OF_RANGE', message, 'RangeError');
  }
  return new Results({ bytesRead: fill(buffer, offset, file.take(length, given.position)), buffer });
}

function readv(file: OpenFile, buffers: ArrayBufferView[], position?: number | null): Results {
  let bytesRead = 0;
  for (const buffer of buffers) {
    const from = typeof position === 'number' && position >= 0 ? position + bytesRead : null;
    bytesRead += fill(buffer, 0, file.take(buffer.byteLength, from));
  }
  return new Results({ bytesRead, buffers });
}

function fill(view: ArrayBufferView, offset: number, bytes: Buffer): number {
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength).set(bytes, offset);
  return bytes.length;
}
