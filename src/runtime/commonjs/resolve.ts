import { isAbsolute, resolve, sep } from 'node:path';
import { builtin, withoutDeprecations } from '../../host/builtin.js';
import { throwUnplaced } from '../../host/errors.js';
import { programArray } from '../../host/realm.js';
import { moduleNotFound } from '../../resolve/module-paths.js';
import type { Extensions } from '../locator.js';
import { NodeModule, node, type Parent, type ResolveOptions, type Steps } from '../node-loader.js';
import type { System } from '../system.js';
import { Repeats } from './repeats.js';

const fs = builtin('node:fs');
const RELATIVE = sep === '/' ? /^\.\.?($|\/)/ : /^\.\.?($|[/\\])/;

/** `Module._resolveFilename`, `_findPath` and `_nodeModulePaths`. */
export function resolveSteps(system: System): Pick<Steps, '_resolveFilename' | '_findPath' | '_nodeModulePaths'> {
  const { Module, core, locator, flags } = system;
  const { sightings } = system.image;
  const usualConditions = ['node', 'require', 'module-sync', 'node-addons', ...flags.values('--conditions')];
  let extensions: Extensions = { list: [], key: '' };
  const repeats = system.embedder ? undefined : new Repeats();

  function extensionsNow(): Extensions {
    const list = Object.keys(Module._extensions);
    if (!isSameList(list, extensions.list)) extensions = { list, key: list.join() };
    return extensions;
  }

  /** Whether the program has changed what Node's resolver sees, so that only it can answer. */
  function isNodesToAnswer(conditions: ReadonlySet<string> | undefined): boolean {
    if (system.embedder) return false;
    return (
      system.nodeResolves ||
      fs.realpathSync !== node.realpathSync ||
      NodeModule._stat !== node._stat ||
      NodeModule._readPackage !== node._readPackage ||
      (conditions !== undefined &&
        (conditions.size !== new Set(usualConditions).size || !usualConditions.every((name) => conditions.has(name))))
    );
  }

  function _findPath(this: unknown, ...args: Parameters<Steps['_findPath']>): string | false {
    const [request, paths, isMain, conditions] = args;
    const list = isAbsolute(request) ? [sep] : listOf(paths ?? []);
    if (isNodesToAnswer(conditions) || list.some((path) => typeof path !== 'string')) {
      return Reflect.apply(node._findPath, this, args);
    }
    sightings.advance();
    return locator.findPath(request, list, Object.keys(Module._extensions), Boolean(isMain)) ?? false;
  }

  /** The whole search in one step, when no hook is there to see its parts. Null if it does not apply. */
  function findUnobserved(request: string, parent: Parent): string | undefined | null {
    if (Module._findPath !== _findPath || Module._resolveLookupPaths !== node._resolveLookupPaths) return null;
    const filename = parent?.filename;
    if (typeof filename !== 'string' || !parent?.id) return null;
    const name = locator.nameOf(filename);
    if (!name.isAbsolute) return null;
    const { folder } = name;
    const isPath = namesPath(request);
    if (!isPath) {
      if (!isSameList(parent.paths, locator.modulePaths(folder))) return null;
      const own = locator.own(request, filename, folder);
      if (own !== undefined) return own;
    }
    const known = repeats?.from(folder);
    let found = known?.get(request);
    if (found !== undefined && Module._cache[found] !== undefined) return found;
    found = locator.findFrom(folder, request, isPath, extensionsNow());
    if (found !== undefined) known?.set(request, found);
    if (found !== undefined || isPath) return found;
    // The global folders are asked apart, since they differ from user to user while the rest of an image holds.
    const global = listOf(node._resolveLookupPaths(request, null) ?? []);
    const existing = global.filter((path) => sightings.kind(resolve(path)) === 'directory');
    return existing.length === 0 ? undefined : locator.findPath(request, existing, extensions.list, false);
  }

  function find(request: string, parent: Parent, isMain: boolean | undefined, given: unknown): string | undefined {
    const paths = Array.isArray(given) ? pathsFrom(request, given) : Module._resolveLookupPaths(request, parent);
    const isFolder = !parent?.filename && (parent?.id === '<repl>' || parent?.id === 'internal/preload');
    const from = isFolder ? workingFolder() : parent?.filename;
    if (from && isAbsolute(from) && !namesPath(request)) {
      const own = locator.own(request, from, locator.folderOf(isFolder ? `${from}file` : from));
      if (own !== undefined) return own;
    }
    return Module._findPath(request, paths, isMain) || undefined;
  }

  /** The module paths for `require.resolve(request, { paths })`. */
  function pathsFrom(request: string, given: string[]): string[] {
    if (RELATIVE.test(request)) return given;
    const all = listOf(given).flatMap((from) => {
      const parent = new Module('', null);
      parent.paths = Module._nodeModulePaths(from);
      return listOf(Module._resolveLookupPaths(request, parent) ?? []);
    });
    return programArray([...new Set(all)]);
  }

  function _resolveFilename(
    this: unknown,
    request: string,
    parent: Parent,
    isMain?: boolean,
    options?: ResolveOptions,
  ): string {
    if (core.has(request)) return request;
    const paths = options?.paths;
    sightings.advance();
    let found = system.typeScript.require(request, parent, paths);
    if (isNodesToAnswer(options?.conditions) || (paths !== undefined && !Array.isArray(paths))) {
      return Reflect.apply(node._resolveFilename, this, [found ?? request, parent, isMain, options]);
    }
    try {
      if (found === undefined) {
        const quickly = paths === undefined && !isMain ? findUnobserved(request, parent) : null;
        found = quickly === null ? find(request, parent, isMain, paths) : quickly;
      }
      if (found !== undefined) return found;
      throw system.explained(moduleNotFound(request, requireStack(parent)), request, parent?.filename, 'require');
    } catch (error) {
      return throwUnplaced(error);
    }
  }

  function _nodeModulePaths(this: unknown, from: string): string[] {
    if (typeof from !== 'string' || !isAbsolute(from)) return Reflect.apply(node._nodeModulePaths, this, [from]);
    return programArray(locator.modulePaths(locator.folder(from)));
  }

  return { _resolveFilename, _findPath, _nodeModulePaths };
}

/** Whether it is a path to Node, which takes any request that begins with two dots for one. */
function namesPath(request: string): boolean {
  if (request[0] !== '.') return sep === '/' ? request[0] === '/' : isAbsolute(request);
  return request.length === 1 || request[1] === '/' || request[1] === '.' || request[1] === sep;
}

/** Copied by index: the program's own arrays may have lost their methods. */
function listOf(list: readonly string[]): string[] {
  return Array.from({ length: list.length }, (_, index) => list[index] as string);
}

export function isSameList(list: readonly string[] | undefined, expected: readonly string[]): boolean {
  if (list?.length !== expected.length) return false;
  for (let index = 0; index < expected.length; index++) if (list[index] !== expected[index]) return false;
  return true;
}

function workingFolder(): string | undefined {
  try {
    return process.cwd() + sep;
  } catch {
    return undefined;
  }
}

export function requireStack(parent: Parent): string[] {
  const stack = new Set<NonNullable<Parent>>();
  withoutDeprecations(() => {
    for (let module = parent; module && !stack.has(module); module = module.parent) stack.add(module);
  });
  return Array.from(stack, (module) => module.filename || module.id);
}
