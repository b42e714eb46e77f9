// Resolution for `import`: ESM_RESOLVE in Node's documentation.
import { codeOf } from '../host/errors.js';
import { setOwn } from '../host/realm.js';
import { Context } from './context.js';
import { addHint, directoryImport, fileNotFound, refuseEncodedSeparators, unsupportedRequest } from './errors.js';
import type { Location } from './locations.js';
import { lookupPaths, nodeModulePaths } from './module-paths.js';
import { locateImport, locatePackage } from './packages.js';
import { quirks } from './quirks.js';
import { findPath, NODE_EXTENSIONS } from './require.js';

const RELATIVE = /^\.\.?(?:\/|$)/;

export function resolveImport(context: Context, specifier: string, parentUrl: string, isMain: boolean): string {
  if (specifier.startsWith('node:')) return specifier;
  try {
    const location = locateSpecifier(context, specifier, parentUrl);
    if (typeof location === 'string' || location.protocol === 'file:') {
      return fileUrl(context, location, parentUrl, isMain);
    }
    return /^node:/i.test(specifier) ? specifier : location.href;
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ERR_MODULE_NOT_FOUND' || code === 'ERR_UNSUPPORTED_DIR_IMPORT') {
      const asked = specifier.startsWith('file://') ? context.locations.toPath(new URL(specifier)) : specifier;
      const meant = spellingThatRequireFinds(context, asked, parentUrl);
      if (meant && meant !== asked) addHint(error as Error, `Did you mean to import ${JSON.stringify(meant)}?`);
    }
    throw error;
  }
}

/** Where a specifier points, whether or not anything is there. */
export function locateSpecifier(context: Context, specifier: string, parentUrl: string): Location {
  const { locations } = context;
  const parentFile = locations.plainPath(parentUrl);
  if (specifier[0] === '/' || RELATIVE.test(specifier)) {
    try {
      if (parentFile === undefined) return new URL(specifier, parentUrl);
      return locations.locate(parentFile.slice(0, parentFile.lastIndexOf('/') || 1), specifier, parentUrl);
    } catch (cause) {
      throw unsupportedRequest(specifier, parentUrl, cause);
    }
  }
  const isInternal = specifier[0] === '#' && parentUrl.startsWith('file:');
  if (specifier.includes(':') && URL.canParse(specifier)) return locations.plainPath(specifier) ?? new URL(specifier);
  if (!parentUrl.startsWith('file:')) {
    if (context.isCore(specifier)) return new URL(`node:${specifier}`);
    if (parentUrl.startsWith('data:')) throw unsupportedRequest(specifier, parentUrl, whyNoUrl(specifier));
  }
  const importer = {
    kind: 'import',
    file: parentFile ?? locations.toPath(new URL(parentUrl)),
    url: parentUrl,
  } as const;
  return isInternal ? locateImport(context, specifier, importer) : locatePackage(context, specifier, importer);
}

function whyNoUrl(specifier: string): unknown {
  try {
    return new URL(specifier);
  } catch (error) {
    return error;
  }
}

/** The URL of the file at a location, which must name it exactly. */
function fileUrl(context: Context, location: Location, parentUrl: string, isMain: boolean): string {
  const { locations } = context;
  const path = typeof location === 'string' ? location : pathOf(context, location, parentUrl);
  const file = typeof location === 'string' ? location : locations.normal(path);
  const namesFolder = path.endsWith('/');
  const kind = namesFolder && quirks.slashMeansFolder ? 'directory' : context.kind(file);
  if (kind !== 'file' || namesFolder) {
    const fail = kind === 'directory' ? directoryImport : fileNotFound;
    throw fail(path, parentName(context, parentUrl), locations.toUrl(location));
  }
  const filename = context.filename(file, isMain);
  // Node settles the format while it resolves, so a broken manifest above the file fails here.
  const extension = context.path.extname(filename);
  if (extension === '.js' || extension === '' || (extension === '.ts' && process.features.typescript)) {
    context.manifests.scope(filename, 'import');
  }
  if (context.keepsSymlinks(isMain)) return locations.toUrl(location);
  return locations.toUrl(filename) + (typeof location === 'string' ? '' : location.search + location.hash);
}

function pathOf(context: Context, url: URL, parentUrl: string): string {
  if (url.pathname.includes('%')) refuseEncodedSeparators(url.pathname, parentName(context, parentUrl));
  try {
    return context.locations.toPath(url);
  } catch (error) {
    setOwn(error as Error, 'input', url.href);
    setOwn(error as Error, 'module', parentUrl);
    throw error;
  }
}

function parentName({ locations }: Context, parentUrl: string): string {
  try {
    return locations.toPath(new URL(parentUrl));
  } catch {
    return parentUrl;
  }
}

/** How to import the file that `require` would find for the same specifier. */
function spellingThatRequireFinds(context: Context, specifier: string, parentUrl: string): string | undefined {
  const { locations, path } = context;
  let found: string | undefined;
  try {
    const untraced = context.trace ? new Context({ ...context.options, trace: undefined }) : context;
    const modulePaths = nodeModulePaths(locations.toPath(new URL(parentUrl)), path);
    // Node asks with a parent that has no file name, so a relative specifier is tried from the working folder.
    const paths = lookupPaths(specifier, undefined, modulePaths, context.options.globalPaths?.() ?? [], path);
    found = findPath(untraced, specifier, paths, NODE_EXTENSIONS, false);
  } catch {
    // The hint is a courtesy; the error that it was for stands.
  }
  if (found === undefined) return undefined;
  if (RELATIVE.test(specifier)) {
    const folder = parentUrl.slice('file://'.length, parentUrl.lastIndexOf('/'));
    const relative = path.posix.relative(folder || '/', new URL(locations.toUrl(found)).pathname);
    return relative.startsWith('../') ? relative : `./${relative}`;
  }
  if (!/^[^./]/.test(specifier)) return found;
  const [name] = specifier.split('/');
  const marker = ['', 'node_modules', name, ''].join(path.sep);
  const start = found.lastIndexOf(marker);
  if (start === -1) return locations.toUrl(found);
  return [
    name,
    ...found
      .slice(start + marker.length)
      .split(path.sep)
      .map(encodeURIComponent),
  ].join('/');
}
