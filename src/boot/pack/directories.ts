import * as fs from 'node:fs';
import { sep } from 'node:path';
import type { Entry } from '../../files/archive.js';
import { type ArchiveFiles, fileError } from '../../files/archive-files.js';
import { codedError } from '../../host/errors.js';
import { program, programArray, setOwn } from '../../host/realm.js';
import { encodeName } from './encodings.js';
import { later, promiseOf } from './intercept.js';
import { direntOf } from './stats.js';

interface ListOptions {
  encoding?: string | null;
  withFileTypes?: boolean;
  recursive?: boolean;
}
type Callback = (error: unknown, result?: unknown) => void;

/** What `readdir` gives. */
export function listDirectory(files: ArchiveFiles, path: string, given?: ListOptions | string | null): unknown[] {
  const options = typeof given === 'string' ? { encoding: given } : (given ?? {});
  const list: unknown[] = [];
  const queue: [prefix: string, directory: Entry][] = [['', directoryAt(files, path, 'scandir')]];
  for (const [prefix, directory] of queue) {
    const parent = prefix === '' ? path : (path.endsWith(sep) ? path : path + sep) + prefix.slice(0, -1);
    for (const [name, entry] of files.archive.list(directory)) {
      if (!options.withFileTypes) list.push(encodeName(prefix + name, options));
      else list.push(direntOf(encodeName(name, options), entry, parent));
      if (options.recursive && entry.kind === 'directory') queue.push([prefix + name + sep, entry]);
    }
  }
  return programArray(list);
}

function directoryAt(files: ArchiveFiles, path: string, syscall: string): Entry {
  const { entry } = files.get(path, syscall);
  if (entry.kind !== 'directory') throw fileError('ENOTDIR', syscall, path);
  return entry;
}

/** What `opendir` gives. Node's own `Dir` goes to the disk for subdirectories, so only its prototype is used. */
export function openDirectory(files: ArchiveFiles, path: string, options?: ListOptions): fs.Dir {
  directoryAt(files, path, 'opendir');
  const entries = listDirectory(files, path, { ...options, withFileTypes: true });
  let index = 0;
  let closed = false;
  const readSync = (): unknown => {
    if (closed) throw codedError('ERR_DIR_CLOSED', 'Directory handle was closed');
    return entries[index++] ?? null;
  };
  const closeSync = (): void => {
    readSync();
    closed = true;
  };
  const either = (answer: () => unknown) => (callback?: Callback) =>
    callback === undefined ? promiseOf(answer) : later(answer, (result) => callback(null, result), callback);
  const dispose = (): void => {
    closed = true;
  };
  const step = (value: unknown): unknown => {
    closed ||= value === null;
    return Object.assign(new program.Object(), { value: value ?? undefined, done: value === null });
  };
  const iterator = {
    next: () => promiseOf(() => step(readSync())),
    return: () => promiseOf(() => step(null)),
    [Symbol.asyncIterator]: () => iterator,
  };
  const members = {
    path,
    readSync,
    closeSync,
    read: either(readSync),
    close: either(closeSync),
    entries: () => iterator,
    [Symbol.asyncIterator]: () => iterator,
    [program.global.Symbol.dispose]: dispose,
    [program.global.Symbol.asyncDispose]: () => promiseOf(dispose),
  };
  const directory = Object.create(fs.Dir.prototype);
  for (const key of Reflect.ownKeys(members)) setOwn(directory, key, Reflect.get(members, key));
  return directory;
}
