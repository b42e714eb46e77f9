import { programFunction } from '../../host/realm.js';
import { type CommonJsModule, node, type ResolveOptions } from '../node-loader.js';
import type { System } from '../system.js';
import { expectString } from './arguments.js';

/** The `require` that a module is given. */
export function requireFor(system: System, module: CommonJsModule): unknown {
  const { Module } = system;
  const { require, resolve, paths } = {
    // biome-ignore lint/complexity/useArrowFunction: old code calls `new require(…)`.
    require: function (path: string): unknown {
      return module.require(path);
    },
    resolve(request: string, options?: ResolveOptions): string {
      expectString(request, 'request');
      // Only Node's own `require.resolve` runs the hooks of `registerHooks`.
      if (system.nodeReads && module.filename)
        return node.createRequire(module.filename).resolve(request, options as object);
      return Module._resolveFilename(request, module, false, options);
    },
    paths(request: string): string[] | null {
      expectString(request, 'request');
      return system.core.has(request) ? null : Module._resolveLookupPaths(request, module);
    },
  };
  const made = require as typeof require & Record<string, unknown>;
  (resolve as typeof resolve & { paths: unknown }).paths = programFunction(paths);
  made.resolve = programFunction(resolve);
  made.main = (system.embedder ?? process).mainModule;
  made.extensions = Module._extensions;
  made.cache = Module._cache;
  return programFunction(made);
}
