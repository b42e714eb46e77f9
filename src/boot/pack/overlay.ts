import fs from 'node:fs';
import { type Failure, fileError } from '../../files/archive-files.js';
import { builtin, nodeBinding } from '../../host/builtin.js';
import { program } from '../../host/realm.js';
import { Descriptors, isWriting } from './descriptors.js';
import { listDirectory, openDirectory } from './directories.js';
import { encodeContent, encodeName } from './encodings.js';
import type { Extractor } from './extract.js';
import {
  type Arguments,
  type Callable,
  interceptCallback,
  interceptPromise,
  interceptSync,
  type Operation,
} from './intercept.js';
import { type Mount, packedPath } from './mount.js';
import { statsOf } from './stats.js';

const { chmodSync, writeFileSync } = fs;
const { COPYFILE_EXCL, W_OK, X_OK } = fs.constants;

/** Each function that changes the one path it is given, and the system call that its error names. */
const WRITES = {
  writeFile: 'open',
  appendFile: 'open',
  truncate: 'open',
  unlink: 'unlink',
  rmdir: 'rmdir',
  mkdtemp: 'mkdtemp',
  mkdtempDisposable: 'mkdtemp',
  chmod: 'chmod',
  chown: 'chown',
  lchown: 'lchown',
  utimes: 'utime',
  lutimes: 'lutime',
};

/**
 * Makes the pack's files readable, and not writable, through `node:fs`. Each operation is written once and serves the
 * synchronous, callback and promise forms. Streams, `exists` and `glob` are built on these by Node.
 */
export class Overlay {
  readonly #mount: Mount;
  readonly #extractor: Extractor;
  readonly #descriptors: Descriptors;
  readonly #operations: Record<string, Operation>;

  constructor(mount: Mount, extractor: Extractor) {
    this.#mount = mount;
    this.#extractor = extractor;
    this.#descriptors = new Descriptors(mount);
    this.#operations = {
      ...this.#descriptors.operations,
      ...this.#reads(),
      ...this.#writes(),
      cp: this.#cp(),
    };
  }

  cover(): void {
    const { files } = this.#mount;
    const realpath = this.#operations.realpath as Operation;
    interceptSync(fs.realpathSync, 'native', realpath);
    interceptCallback(fs.realpath, 'native', realpath);
    for (const [name, operation] of Object.entries(this.#operations)) {
      interceptSync(fs, `${name}Sync`, operation);
      interceptCallback(fs, name, operation);
    }
    // Node's readers of modules and source maps took `readFileSync` for themselves before this was here.
    interceptSync(
      nodeBinding('fs') ?? {},
      'readFileUtf8',
      this.#on((path) => files.readText(path)),
    );
    const exists = this.#on((path) => typeof files.find(path) !== 'string');
    interceptSync(fs, 'existsSync', exists);
    for (const name of ['watch', 'watchFile', 'unwatchFile']) interceptSync(fs, name, this.#toPackFile);
    const blob = this.#on((path, options) => new program.global.Blob([files.readBytes(path)], options));
    interceptPromise(fs, 'openAsBlob', blob);
    for (const name of ['chdir', 'loadEnvFile']) {
      interceptSync(process, name, (args) => {
        const path = packedPath(files, args[0]);
        if (path !== undefined && files.kind(path) !== 'missing') args[0] = this.#extractor.extract(path);
        return undefined;
      });
    }
  }

  /** Apart from `cover`, because Node takes over a millisecond to load `fs/promises`. */
  coverPromises(): void {
    const promises = builtin('node:fs/promises');
    const openReal = promises.open as Callable;
    const open = this.#on((path, flags) => this.#descriptors.openHandle(path, flags, openReal));
    for (const [name, operation] of Object.entries({ ...this.#operations, open })) {
      interceptPromise(promises, name, operation);
    }
    interceptSync(promises, 'watch', this.#toPackFile);
  }

  #reads(): Record<string, Operation> {
    const { files } = this.#mount;
    const stat = (syscall: 'stat' | 'lstat') =>
      this.#on((path, options) => {
        const found = files.find(path, syscall === 'stat');
        if (typeof found !== 'string') return statsOf(this.#mount, found.entry, options);
        if (options?.throwIfNoEntry === false && found !== 'ELOOP') return undefined;
        throw fileError(found, syscall, path);
      });
    const readPath = this.#on((path, options) => {
      if (isWriting(options?.flag)) throw fileError('EROFS', 'open', path);
      return encodeContent(files.readBytes(path), options);
    });
    return {
      stat: stat('stat'),
      lstat: stat('lstat'),
      statfs: this.#toPackFile,
      // Node refuses an aborted call before it looks at the path.
      readFile: (args) =>
        args[1]?.signal?.aborted ? undefined : (readPath(args) ?? this.#descriptors.operations.readFile(args)),
      readdir: this.#on((path, options) => listDirectory(files, path, options)),
      opendir: this.#on((path, options) => openDirectory(files, path, options)),
      readlink: this.#on((path, options) => encodeName(files.readLink(path), options)),
      realpath: this.#on((path, options) => encodeName(files.get(path, 'realpath').path, options)),
      open: this.#on((path, flags) => this.#descriptors.open(path, flags)),
      access: this.#on((path, mode) => {
        const { entry } = files.get(path, 'access');
        if (mode & W_OK) throw fileError('EROFS', 'access', path);
        if (mode & X_OK && !(entry.mode & 0o100)) throw fileError('EACCES', 'access', path);
      }),
    };
  }

  #writes(): Record<string, Operation> {
    const { files } = this.#mount;
    const refuse = (code: Failure, syscall: string, path: string, dest?: string): never => {
      throw fileError(code, syscall, path, dest);
    };
    const toPacked =
      (syscall: string, otherwise?: Operation): Operation =>
      (args) =>
        packedPath(files, args[1]) === undefined
          ? otherwise?.(args)
          : () => refuse('EROFS', syscall, `${args[0]}`, `${args[1]}`);
    const either = (syscall: string) =>
      toPacked(
        syscall,
        this.#on((path, dest) => refuse('EROFS', syscall, path, `${dest}`)),
      );
    const copyOut = this.#on((path, dest, mode) => {
      const found = files.find(path);
      if (typeof found === 'string') return refuse(found, 'copyfile', path, `${dest}`);
      writeFileSync(dest, files.readBytes(path), { flag: mode & COPYFILE_EXCL ? 'wx' : 'w' });
      chmodSync(dest, found.entry.mode & 0o777);
    });
    return {
      ...Object.fromEntries(
        Object.entries(WRITES).map(([name, syscall]) => [name, this.#on((path) => refuse('EROFS', syscall, path))]),
      ),
      rename: either('rename'),
      link: either('link'),
      symlink: toPacked('symlink'),
      copyFile: toPacked('copyfile', copyOut),
      mkdir: this.#on((path, options) => {
        const kind = files.kind(path);
        if (kind !== 'directory' || !options?.recursive) refuse(kind === 'missing' ? 'EROFS' : 'EEXIST', 'mkdir', path);
      }),
      rm: this.#on((path, options) => {
        if (options?.force && files.stamp(path) === undefined) return;
        files.get(path, 'lstat', false);
        refuse('EROFS', 'rm', path);
      }),
    };
  }

  /** Node copies trees in native code, so it is given a real one. A filter still sees the packed paths. */
  #cp(): Operation {
    const { files } = this.#mount;
    return (args) => {
      const dest = packedPath(files, args[1]);
      if (dest !== undefined) {
        return () => {
          throw fileError('EROFS', 'cp', dest);
        };
      }
      const source = packedPath(files, args[0]);
      if (source === undefined || files.kind(source) === 'missing') return undefined;
      const copy = this.#extractor.extract(source);
      const filter = args[2]?.filter;
      args[0] = copy;
      if (typeof filter === 'function') {
        args[2] = { ...args[2], filter: (from: string, to: string) => filter(source + from.slice(copy.length), to) };
      }
      return undefined;
    };
  }

  /** A packed file lies on the same device as the pack, and changes only when the pack does. */
  readonly #toPackFile: Operation = (args) => {
    const path = packedPath(this.#mount.files, args[0]);
    if (path !== undefined && this.#mount.files.kind(path) !== 'missing') args[0] = this.#mount.file;
    return undefined;
  };

  /** An operation on the path in the first argument. */
  #on(answer: (path: string, ...rest: Arguments) => unknown): Operation {
    return (args) => {
      const path = packedPath(this.#mount.files, args[0]);
      return path === undefined ? undefined : () => answer(path, args[1], args[2]);
    };
  }
}
