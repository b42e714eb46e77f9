// Resolution for `require`. Names in capitals are those of the algorithm in Node's documentation.
import { codeOf } from '../host/errors.js';
import type { Context } from './context.js';
import { mainNotFound, refuseEncodedSeparators, targetNotFound } from './errors.js';
import { isPlain, type Location } from './locations.js';
import type { Manifest } from './manifests.js';
import { lookupPaths, moduleNotFound } from './module-paths.js';
import { locateExport } from './package-maps.js';
import { locateImport } from './packages.js';

export interface RequireOptions {
  readonly extensions?: readonly string[] | undefined;
  /** As in `require.resolve`: folders to start from, in place of the parent's. */
  readonly paths?: readonly string[] | undefined;
}

/** What one request is being looked for with. */
interface Search {
  readonly context: Context;
  readonly request: string;
  readonly extensions: readonly string[];
  readonly isMain: boolean;
}

export const NODE_EXTENSIONS: readonly string[] = ['.js', '.json', '.node'];
const PACKAGE_NAME = /^(?:@[^/\\%]+\/)?[^./\\%][^/\\%]*(?=(?:\/.*)?$)/;
const NAMES_A_FOLDER = /(?:^|\/)\.\.?$|\/$/;

export function isRelative({ path }: Context, request: string): boolean {
  if (request[0] !== '.') return false;
  const next = request[request[1] === '.' ? 2 : 1];
  return next === undefined || next === '/' || next === path.sep;
}

export function resolveRequire(context: Context, request: string, parentFile: string, options: RequireOptions): string {
  const relative = isRelative(context, request);
  if (!relative && context.isCore(request)) return request.startsWith('node:') ? request : `node:${request}`;
  const { extensions = NODE_EXTENSIONS, paths } = options;
  let found = resolveOwn(context, request, parentFile);
  if (relative && paths === undefined) {
    const target = context.locations.join(context.locations.folderOf(parentFile), request);
    found ??= loadPath({ context, request, extensions, isMain: false }, target);
  } else {
    const folders = paths && relative ? paths : modulePathsFor(context, request, parentFile, paths);
    found ??= findPath(context, request, folders, extensions, false);
  }
  if (found === undefined) throw moduleNotFound(request, [parentFile]);
  return found;
}

function modulePathsFor(context: Context, request: string, parentFile: string, from?: readonly string[]): string[] {
  const { path, locations, options } = context;
  const globalPaths = options.globalPaths?.() ?? [];
  const pathsFrom = (folder: string, file?: string): string[] =>
    lookupPaths(request, file, context.modulePaths(folder), globalPaths, path);
  if (from === undefined) return pathsFrom(locations.folderOf(parentFile), parentFile);
  return [...new Set(from.flatMap((folder) => pathsFrom(locations.normal(folder))))];
}

/** LOAD_PACKAGE_IMPORTS and LOAD_PACKAGE_SELF */
export function resolveOwn(context: Context, request: string, parentFile: string): string | undefined {
  const scope = context.manifests.scope(parentFile, 'require');
  if (scope === undefined) return undefined;
  const asker = { kind: 'require', file: parentFile } as const;
  if (request[0] === '#' && scope.imports !== undefined) {
    try {
      return targetFile(context, locateImport(context, request, asker), scope, parentFile);
    } catch (error) {
      throw codeOf(error) === 'ERR_MODULE_NOT_FOUND' ? targetNotFound(request) : error;
    }
  }
  const { name } = scope;
  if (name === undefined || scope.exports === undefined || !request.startsWith(name)) return undefined;
  if (request !== name && request[name.length] !== '/') return undefined;
  context.trace?.({ step: 'self', manifest: scope.path, name });
  return targetFile(context, locateExport(context, scope, `.${request.slice(name.length)}`, asker), scope, parentFile);
}

/** RESOLVE_ESM_MATCH: a target of `exports` or `imports` names its file exactly. */
function targetFile(context: Context, location: Location, manifest: Manifest, parentFile?: string): string {
  if (typeof location !== 'string') refuseEncodedSeparators(location.href, parentFile);
  const path = context.locations.toPath(location);
  const file = context.locations.normal(path);
  if (path.endsWith(context.path.sep) || context.kind(file) !== 'file') throw targetNotFound(path, manifest.path);
  return context.filename(file, false);
}

export function findPath(
  context: Context,
  request: string,
  paths: readonly string[],
  extensions: readonly string[],
  isMain: boolean,
): string | undefined {
  const search: Search = { context, request, extensions, isMain };
  const { locations } = context;
  if (context.path.isAbsolute(request)) return loadPath(search, locations.normal(request));
  const relative = isRelative(context, request);
  for (let index = 0; index < paths.length; index++) {
    const folder = locations.normal(paths[index] as string);
    const found = relative ? loadPath(search, locations.join(folder, request)) : loadFromModulePath(search, folder);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** LOAD_NODE_MODULES, for one folder. */
function loadFromModulePath(search: Search, folder: string): string | undefined {
  const { context, request } = search;
  const { locations } = context;
  if (!context.hasModulePath(folder)) return undefined;
  const name = PACKAGE_NAME.exec(request)?.[0];
  if (name === undefined) return loadPath(search, locations.join(folder, request));

  const root = locations.join(folder, name);
  const kind = context.kind(root);
  const manifest = kind === 'directory' ? context.manifests.of(root) : undefined;
  if (manifest?.exports !== undefined) {
    const asker = { kind: 'require', file: undefined } as const;
    return targetFile(context, locateExport(context, manifest, `.${request.slice(name.length)}`, asker), manifest);
  }
  if (request === name) return loadPath(search, root, kind, () => manifest);
  // One missing package settles every path inside it.
  if (kind !== 'directory' && isPlain(request)) return undefined;
  return loadPath(search, locations.join(folder, request));
}

/** LOAD_AS_FILE, then LOAD_AS_DIRECTORY. */
function loadPath(
  search: Search,
  path: string,
  kind = search.context.kind(path),
  readManifest?: () => Manifest | undefined,
): string | undefined {
  const { context, request, isMain } = search;
  if (!NAMES_A_FOLDER.test(request)) {
    const file = kind === 'file' ? context.filename(path, isMain) : withExtension(search, path);
    if (file !== undefined) return file;
  }
  if (kind !== 'directory') return undefined;
  return loadFolder(search, path, readManifest ? readManifest() : context.manifests.of(path));
}

function loadFolder(search: Search, folder: string, manifest: Manifest | undefined): string | undefined {
  const { context, request, isMain } = search;
  const { locations } = context;
  if (!manifest?.main) return withExtension(search, locations.child(folder, 'index'));

  context.trace?.({ step: 'main', manifest: manifest.path, main: manifest.main });
  const main = locations.join(folder, manifest.main);
  const kind = context.kind(main);
  if (kind === 'file') return context.filename(main, isMain);
  const found =
    withExtension(search, main) ??
    (kind === 'directory' ? withExtension(search, locations.child(main, 'index')) : undefined);
  if (found !== undefined) return found;

  const index = withExtension(search, locations.child(folder, 'index'));
  if (index === undefined) throw mainNotFound(main, manifest.path, request);
  const advice = 'Please either fix that or report it to the module author';
  context.deprecate('DEP0128', `Invalid 'main' field in '${manifest.path}' of '${manifest.main}'. ${advice}`);
  return index;
}

function withExtension({ context, extensions, isMain }: Search, path: string): string | undefined {
  for (let index = 0; index < extensions.length; index++) {
    const extension = extensions[index] as string;
    const file = path + extension;
    if (context.kind(file, extension) === 'file') return context.filename(file, isMain);
  }
  return undefined;
}
