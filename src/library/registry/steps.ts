import { isSameList } from '../../runtime/commonjs/resolve.js';
import { node, type Parent, type ResolveOptions } from '../../runtime/node-loader.js';
import { disposed } from '../arguments.js';
import { guess } from './guess.js';
import type { Instance } from './instance.js';

/** Adds to the system's steps what has no file, what packages have asked before, and the end of the registry. */
export function surroundSteps(instance: Instance): void {
  const { system, view, pinned } = instance;
  const { Module, steps, locator, core } = system;
  const { _load: load, _resolveFilename: resolveFilename } = steps;

  /** Whether the program has left alone all that the answer to a request depends on. */
  function isUsual(parent: NonNullable<Parent>, request: string): boolean {
    if (Module._findPath !== steps._findPath || Module._resolveLookupPaths !== node._resolveLookupPaths) return false;
    const extensions = Object.keys(Module._extensions);
    if (extensions.length !== 3 || extensions[0] !== '.js' || extensions[2] !== '.node') return false;
    if (request[0] === '.') return true;
    return isSameList(parent.paths, locator.modulePaths(locator.folderOf(parent.filename as string)));
  }

  steps._load = function _load(this: unknown, request, parent, isMain, options): unknown {
    if (instance.isDisposed) throw disposed();
    const virtual = request.startsWith('node:') ? instance.mocks.virtual(request, undefined) : undefined;
    return virtual ? instance.required(parent, virtual)?.exports : load.call(this, request, parent, isMain, options);
  };

  steps._resolveFilename = function _resolveFilename(
    this: unknown,
    request: string,
    parent: Parent,
    isMain?: boolean,
    options?: ResolveOptions,
  ): string {
    const from = parent?.filename;
    const virtual = instance.mocks.virtual(request, from);
    if (virtual !== undefined) return virtual;
    if (core.has(request)) return request;
    const usual =
      parent && typeof from === 'string' && !isMain && !options && isUsual(parent, request) ? from : undefined;
    const known = usual && view.packages.recall('require', usual, request);
    if (known) return known;
    try {
      const found = resolveFilename.call(this, request, parent, isMain, options);
      view.packages.note('require', usual, request, found, found);
      return found;
    } catch (error) {
      const deleted = guess(request, from, pinned);
      if (deleted === undefined) throw error;
      return deleted;
    }
  };
}
