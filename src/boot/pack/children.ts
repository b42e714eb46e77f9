import { basename, dirname, resolve, sep } from 'node:path';
import { builtin, nodeBinding } from '../../host/builtin.js';
import { programArray } from '../../host/realm.js';
import type { Extractor } from './extract.js';
import { wrap } from './intercept.js';
import { type Mount, packedPath } from './mount.js';
import { parseNodeCommand } from './node-command.js';

/** Set to the pack's own file, it tells the pack to be Node for a child process and not to start the app. */
export const AS_NODE = 'CORELODE_PACK_AS_NODE';

/** The part of a command that every function of `child_process` has worked out by the time that it starts one. */
interface Launch {
  file: string;
  args: string[];
  cwd?: string;
  envPairs?: string[];
}

const JAVASCRIPT = /\.[cm]?[jt]sx?$/;

/** Lets child processes run packed scripts and programs, and be given packed paths. */
export class Children {
  readonly #mount: Mount;
  readonly #extractor: Extractor;
  readonly #libraries: readonly string[];

  constructor(mount: Mount, extractor: Extractor, libraries: readonly string[]) {
    this.#mount = mount;
    this.#extractor = extractor;
    this.#libraries = libraries;
  }

  cover(): void {
    const { ChildProcess } = builtin('node:child_process');
    // The synchronous functions meet nowhere that is public.
    const synchronous = nodeBinding<object>('spawn_sync') ?? {};
    for (const owner of [ChildProcess.prototype, synchronous]) {
      wrap(owner, 'spawn', (original, self, args) => {
        if (typeof args[0]?.file === 'string' && Array.isArray(args[0].args)) this.#prepare(args[0]);
        return Reflect.apply(original, self, args);
      });
    }
  }

  #prepare(launch: Launch): void {
    const { files, executable, file: pack } = this.#mount;
    let args = Array.from(launch.args);
    let env = Array.from(launch.envPairs ?? []);
    const cwd = packedPath(files, launch.cwd);
    const program = packedPath(files, cwd && launch.file.includes(sep) ? resolve(cwd, launch.file) : launch.file);
    const needsPack = [...args, ...env].some((text) => text.includes(files.root));
    // A program that is given a packed folder to work in may use anything around it.
    if (cwd !== undefined) launch.cwd = this.#extractor.extractAll([files.root]) + cwd.slice(files.root.length);

    if (program !== undefined && this.#isNodeScript(program)) {
      launch.file = process.execPath;
      args = [process.execPath, program, ...args.slice(1)];
    } else if (launch.file === 'node' && needsPack) launch.file = process.execPath;

    if (launch.file !== process.execPath) {
      if (executable && args.some((text) => text.includes(process.execPath))) env.push(`${AS_NODE}=${pack}`);
      if (program !== undefined) launch.file = program;
      if (program !== undefined || needsPack) {
        const real = this.#extractMentioned([launch.file, ...args, ...env], program);
        const replace = (text: string): string => text.replaceAll(files.root, () => real);
        [launch.file, args, env] = [replace(launch.file), args.map(replace), env.map(replace)];
      }
    } else if (executable) {
      // An executable gives its whole command line to the app, so Node's own flags have to go another way.
      const { options } = parseNodeCommand(args.slice(1));
      const inherited = env.find((pair) => pair.startsWith('NODE_OPTIONS='));
      if (options.length > 0) {
        env = [...env.filter((pair) => pair !== inherited), [inherited ?? 'NODE_OPTIONS=', ...options].join(' ')];
      }
      env.push(`${AS_NODE}=${pack}`);
    } else if (needsPack || program !== undefined) {
      args.splice(1, 0, '--require', pack);
      env.push(`${AS_NODE}=${pack}`);
    }
    launch.args = programArray(args);
    if (launch.envPairs !== undefined) launch.envPairs = programArray(env);
  }

  #isNodeScript(path: string): boolean {
    const { files } = this.#mount;
    const found = files.find(path);
    if (typeof found === 'string' || found.entry.kind !== 'file' || !(found.entry.mode & 0o100)) return false;
    return found.entry.size < 2 ** 20 && /^#!.*\bnode\r?\n/.test(files.readBytes(path).toString('latin1', 0, 128));
  }

  /** Extracts each packed path in the texts, which may be shell commands, and returns the real root. */
  #extractMentioned(texts: string[], program: string | undefined): string {
    const { files } = this.#mount;
    const paths = texts.flatMap((text) => text.split(files.root).slice(1)).map((tail) => this.#pathAtStartOf(tail));
    const wanted = paths.flatMap((path) => {
      const { entry, path: real } = files.get(path, 'stat');
      if (entry.kind !== 'file') return [path];
      // A Node that is started through a shell has only the disk to load from.
      if (JAVASCRIPT.test(real) || this.#isNodeScript(real)) return [files.root];
      if (path !== program && !(entry.mode & 0o100)) return [path];
      return [path, this.#surroundingsOf(real), ...this.#libraries.map((library) => resolve(files.root, library))];
    });
    return this.#extractor.extractAll(wanted);
  }

  /** The longest packed path that the text after the root can begin with, or else the folder that it points into. */
  #pathAtStartOf(tail: string): string {
    const { files } = this.#mount;
    const exists = (path: string): boolean => files.holds(path) && files.kind(path) !== 'missing';
    const ends = [...tail.slice(0, 4096).matchAll(/[\s"'`:;,|&<>)]|$/g)].map(({ index }) => index);
    const candidates = ends.map((end) => resolve(files.root + tail.slice(0, end)));
    let path = candidates.findLast((each) => each !== files.root && exists(each)) ?? (candidates[0] as string);
    while (!exists(path)) path = files.holds(path) ? dirname(path) : files.root;
    return path;
  }

  /** A program may use the files of its package or, if it is the app's own, those of its folder. */
  #surroundingsOf(path: string): string {
    for (let folder = dirname(path); folder !== this.#mount.files.root; folder = dirname(folder)) {
      const above = dirname(folder);
      if (basename(basename(above).startsWith('@') ? dirname(above) : above) === 'node_modules') return folder;
    }
    return dirname(path);
  }
}
