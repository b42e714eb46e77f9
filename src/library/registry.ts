import { readFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { constants, createContext, runInThisContext, Script } from 'node:vm';
import type { Bundle } from '../boot/bundles.js';
import { codedError } from '../host/errors.js';
import { checkIdentifier, disposed, type PathOrUrl, pathOf, wrongType } from './arguments.js';
import { mockOf } from './mock.js';
import type { Open, Opened } from './registry/open.js';

export interface RegistryOptions {
  /** The file that identifiers and paths are relative to, or a folder. The default is the working folder. */
  from?: PathOrUrl;
  /** By identifier: a module's exports, a `mockFactory` or a `virtualMock`. */
  mocks?: Readonly<Record<string, unknown>>;
  /** By path: the texts of files that are laid over the disk, for the loader's eyes only. */
  files?: Readonly<Record<string, string>>;
  /** By name: the files of added core modules. */
  core?: Readonly<Record<string, PathOrUrl>>;
  /** By name: `.node` files, or folders with a `binding.gyp`, for `process.binding`. */
  bindings?: Readonly<Record<string, PathOrUrl>>;
}

/** What came of a reload. */
export interface Reload {
  /** The files that had changed. */
  readonly changed: string[];
  /** The modules that were replaced: those files and their importers. It is empty if the old ones were kept. */
  readonly reloaded: string[];
  /** Present if loading failed. `file` and `line` say where, as far as the error tells. */
  readonly failure?: { readonly error: unknown; readonly file: string; readonly line: number | undefined };
}

// biome-ignore lint/suspicious/noExplicitAny: a module's type is the caller's to state, as with `require`.
type Exports = any;

export interface Registry {
  require<T = Exports>(identifier: string): T;
  import<T = Exports>(identifier: PathOrUrl, options?: { with?: Record<string, string> }): Promise<T>;
  /** Drops a module and its importers, so that they load afresh next time. Returns their file names. */
  invalidate(identifier: PathOrUrl): string[];
  /** Replaces modules and their importers now. If the new ones fail to load, the old ones keep serving. */
  reload(...identifiers: PathOrUrl[]): Promise<Reload>;
  /** Reloads whenever a loaded file outside `node_modules` changes. Without a listener, it reports on stderr. */
  watch(listener?: (reload: Reload) => void): { close(): void };
  /** Runs every module's clean-up, stops watching, and lets go of all modules. */
  dispose(): void;
}

/** `import.meta.hot` and `module.hot`. */
export interface Hot {
  /** The same object for each version of the module. */
  readonly data: Exports;
  /** Called before the module is replaced or dropped. */
  dispose(callback: (data: Exports) => unknown): void;
  /** Called when a reload leaves the module without importers. */
  prune(callback: (data: Exports) => unknown): void;
  /** A reload stops at this module, and does not go on to its importers. */
  accept(callback?: (next: Exports) => unknown): void;
  /** A reload of these dependencies does not reload this module. */
  accept(dependency: string, callback?: (next: Exports) => unknown): void;
  accept(dependencies: readonly string[], callback?: (next: Exports[]) => unknown): void;
  /** Reloads the importers after all. */
  invalidate(): void;
}

const OPTIONS = ['from', 'mocks', 'files', 'core', 'bindings'];
let open: Open | undefined;

/** A module system of its own, in this process and this realm. */
export function createRegistry(options: RegistryOptions = {}): Registry {
  if (Object(options) !== options) throw wrongType('The options', 'an object');
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown !== undefined) {
    const message = `There is no option "${unknown}". The options are ${OPTIONS.join(', ')}.`;
    throw codedError('ERR_INVALID_ARG_VALUE', message, 'TypeError');
  }
  const from = pathOf(options.from ?? `.${sep}`, 'The option "from"');
  open ??= loadMachinery();
  const opened = open({
    from: resolve(from) + (from.endsWith('/') || from.endsWith(sep) ? sep : ''),
    mocks: entriesOf(options, 'mocks', mockOf),
    files: entriesOf(options, 'files', (text, role) => {
      if (typeof text !== 'string') throw wrongType(role, 'a string');
      return text;
    }),
    core: entriesOf(options, 'core', (path, role) => pathOf(path as PathOrUrl, role)),
    bindings: entriesOf(options, 'bindings', (path, role) => pathOf(path as PathOrUrl, role)),
  });
  return facadeOf(opened);
}

/** Apart from `createRegistry`, so that a disposed registry holds on to nothing, its options included. */
function facadeOf(opened: Opened | undefined): Registry {
  const live = (): Opened => {
    if (opened === undefined) throw disposed();
    return opened;
  };
  const registry: Registry = {
    require: (identifier) => live().require(identifier) as Exports,
    import: async (identifier, options) => (await live().import(textOf(identifier), options)) as Exports,
    invalidate: (identifier) => live().invalidate(textOf(identifier)),
    reload: async (...identifiers) => await live().reload(identifiers.map(textOf)),
    watch(listener = print) {
      if (typeof listener !== 'function') throw wrongType('The listener', 'a function');
      const key = live().watch(listener);
      return { close: () => opened?.unwatch(key) };
    },
    dispose() {
      const last = opened;
      opened = undefined;
      last?.dispose();
    },
  };
  return Object.defineProperty(registry, Symbol.dispose, { value: registry.dispose });
}

function textOf(identifier: PathOrUrl): string {
  const text = typeof identifier === 'object' ? identifier?.href : identifier;
  checkIdentifier(text);
  return text;
}

function entriesOf<T>(
  options: RegistryOptions,
  option: Exclude<keyof RegistryOptions, 'from'>,
  convert: (value: unknown, role: string) => T,
): [string, T][] {
  const given = options[option] ?? {};
  if (typeof given !== 'object' || Symbol.iterator in given)
    throw wrongType(`The option "${option}"`, 'a plain object');
  return Object.entries(given).map(([key, value]) => [key, convert(value, `"${key}" in the option "${option}"`)]);
}

function print({ changed, reloaded, failure }: Reload): void {
  if (failure === undefined)
    console.error(`corelode: ${changed.join(', ')} changed; modules reloaded: ${reloaded.length}`);
  else
    console.error(
      `corelode: could not reload %s\n`,
      [failure.file, failure.line ?? []].flat().join(':'),
      failure.error,
    );
}

/** Like the process's loader, registries run in a realm that the program's changes to built-ins cannot reach. */
function loadMachinery(): Open {
  const text = readFileSync(join(__dirname, '../registry.js'), 'latin1');
  const script = new Script(text, { filename: 'node:internal/corelode/registry' });
  const bundle = script.runInContext(createContext(constants.DONT_CONTEXTIFY)) as Bundle;
  // The thread's own, and not the imitations that a test runner such as Jest gives to this file.
  const own = runInThisContext('({ process, Buffer, URL })') as typeof globalThis;
  const { opener } = bundle(
    own.process.getBuiltinModule,
    own.process,
    own.Buffer,
    own.URL,
  ) as typeof import('./registry/open.js');
  return opener(dirname(__dirname), module, (name, path) =>
    require('./bindings.cjs').addonFor(name, path, process.execPath),
  );
}
