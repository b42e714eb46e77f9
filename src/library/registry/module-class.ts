import { dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runInThisContext } from 'node:vm';
import { codedError } from '../../host/errors.js';
import { programArray, programFunction } from '../../host/realm.js';
import { expectString } from '../../runtime/commonjs/arguments.js';
import { requireFor } from '../../runtime/commonjs/require.js';
import {
  type CommonJsModule,
  holderOf,
  type ModuleClass,
  NodeModule,
  node,
  type Parent,
  type Steps,
} from '../../runtime/node-loader.js';
import type { System } from '../../runtime/system.js';
import { checkIdentifier } from '../arguments.js';

/** What Node's `Module` offers that has nothing to do with a cache, such as `SourceMap`. */
const STATELESS = Object.fromEntries(
  Object.entries(Object.getOwnPropertyDescriptors(NodeModule)).filter(([, { enumerable, get }]) => enumerable && !get),
);
const addons = new Map<string, unknown>();

/** Many addons can be opened only once in a process, so registries get the process's own. */
export function openAddon(filename: string): unknown {
  if (!addons.has(filename)) addons.set(filename, NodeModule._load(filename, null));
  return addons.get(filename);
}

/** A `require('module')` with empty caches. It can load nothing until `equip` has given it a system's steps. */
export function newModuleClass(): ModuleClass {
  function Module(this: object, id?: string, parent?: Parent): void {
    Reflect.apply(NodeModule, this, [id, parent]);
  }
  // Node's prototype gives `parent` and `isPreloading`.
  Object.setPrototypeOf(Module.prototype, NodeModule.prototype);
  return Object.assign(Object.defineProperties(programFunction(Module), STATELESS), {
    Module,
    _cache: Object.create(null),
    _pathCache: Object.create(null),
    // Made so, V8 keeps its list of keys, which every resolution asks for.
    _extensions: Object.setPrototypeOf({}, null),
    _resolveLookupPaths: node._resolveLookupPaths,
  }) as unknown as ModuleClass;
}

export function equip(system: System): void {
  const { Module, steps, esm } = system;
  for (const step of Object.keys(steps) as (keyof Steps)[]) {
    Reflect.set(holderOf(Module, step), step, programFunction(steps[step]));
  }
  const offer = (holder: object, functions: Record<string, (...args: never[]) => unknown>): void => {
    for (const [name, fn] of Object.entries(functions)) Reflect.set(holder, name, programFunction(fn));
  };
  offer(Module._extensions, {
    '.node'(module: CommonJsModule, filename: string): void {
      module.exports = openAddon(filename);
    },
  });
  offer(Module.prototype, {
    require(this: CommonJsModule, id: string): unknown {
      expectString(id, 'id');
      checkIdentifier(id);
      return Module._load(id, this, false);
    },
  });
  offer(Module, {
    createRequire(from: string | URL): unknown {
      // For Node's errors.
      node.createRequire(from as string);
      const path = String(from).startsWith('file:') ? fileURLToPath(String(from)) : String(from);
      return requireFor(
        system,
        moduleAt(Module, path.endsWith('/') || path.endsWith(sep) ? join(path, 'noop.js') : path),
      );
    },
    runMain(main: string = process.argv[1] as string): void {
      Module._load(resolve(main), null, true);
    },
    syncBuiltinESMExports(): void {
      NodeModule.syncBuiltinESMExports();
      esm.syncCoreExports();
    },
    register: refuseHooks,
    ...(NodeModule.registerHooks && { registerHooks: refuseHooks }),
  });
  esm.onEntry = (url): void => {
    esm.entryUrl = url;
    void esm.import(url, undefined, { url: undefined, filename: undefined, folder: undefined });
  };
  offerWrapper(system);
  system.core.add('module', () => Module);
}

/** A module that stands for a file without loading it, to make requests from. */
export function moduleAt(Module: ModuleClass, filename: string): CommonJsModule {
  const module = new Module(filename);
  module.filename = filename;
  module.paths = Module._nodeModulePaths(dirname(filename));
  return module;
}

/** For a source with no absolute file name, or under a wrapper of the program's. Nothing of it is shared. */
export function compileApart(system: System, module: CommonJsModule, source: string, filename: string): unknown {
  const text = (system.Module.wrap as (text: string) => string)(source.replace(/^#!/, '//'));
  const name = String(filename ?? '');
  const { exports } = module;
  const args = [exports, requireFor(system, module), module, filename, dirname(name)];
  return Reflect.apply(runInThisContext(text, { filename: name }), exports, args);
}

function offerWrapper(system: System): void {
  const { Module } = system;
  const patch = (target: object, key: string | symbol, value: unknown): boolean => {
    system.nodeCompiles = true;
    return Reflect.set(target, key, value);
  };
  const current = {
    wrap: programFunction((text: string) => `${Module.wrapper[0]}${text}${Module.wrapper[1]}`),
    wrapper: new Proxy(programArray(node.wrapperText), { set: patch }),
  };
  for (const key of ['wrap', 'wrapper'] as const) {
    Object.defineProperty(Module, key, { get: () => current[key], set: (value) => patch(current, key, value) });
  }
}

function refuseHooks(): never {
  throw codedError(
    'ERR_CORELODE_NEEDS_NODE',
    "Hooks for Node's own loader cannot reach a registry. Use its mocks and files, or require.extensions.",
  );
}
