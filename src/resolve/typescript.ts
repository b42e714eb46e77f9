import type { Probe } from '../files/files.js';
import { codeOf } from '../host/errors.js';
import type { Context, RequestKind } from './context.js';
import { locateSpecifier } from './import.js';
import type { Location } from './locations.js';
import { nodeModulePaths } from './module-paths.js';
import { locateImport, locatePackage } from './packages.js';
import { findPath, isRelative } from './require.js';
import type { Resolver } from './resolver.js';
import { type Tsconfig, tsconfigFor } from './tsconfig.js';

export const TYPESCRIPT_EXTENSIONS: readonly string[] = ['.ts', '.tsx', '.js', '.jsx', '.json', '.node'];
/** What tsc would have compiled to each extension. */
const SOURCES: Readonly<Record<string, readonly string[]>> = {
  '.js': ['.ts', '.tsx', '.jsx'],
  '.jsx': ['.tsx', '.ts'],
  '.mjs': ['.mts'],
  '.cjs': ['.cts'],
};
const DECLARATIONS = /\.d\.[cm]?ts$/;
const NOT_FOUND = new Set(['MODULE_NOT_FOUND', 'ERR_MODULE_NOT_FOUND', 'ERR_UNSUPPORTED_DIR_IMPORT']);
const NOT_OFFERED = new Set(['ERR_PACKAGE_PATH_NOT_EXPORTED', 'ERR_PACKAGE_IMPORT_NOT_DEFINED']);

export interface TypeScriptOptions {
  /** In place of the one that governs the importer. */
  readonly tsconfig?: Tsconfig | undefined;
  readonly extensions?: readonly string[] | undefined;
}

/**
 * What a specifier means in a TypeScript file: a path for `require`, a URL for `import`. Ask this first. Undefined
 * leaves it to Node's rules, for their answer or their error.
 *
 * A core module comes first, then `paths` and `baseUrl`, as for tsc, then Node's answer. Only when Node finds nothing
 * does `x.js` name `x.ts`, or `import` guess an extension. Where an extension is guessed, TypeScript's come first.
 */
export function resolveTypeScript(
  resolver: Resolver,
  probe: Probe,
  specifier: string,
  parentFile: string,
  kind: RequestKind,
  { tsconfig, extensions = TYPESCRIPT_EXTENSIONS }: TypeScriptOptions = {},
): string | undefined {
  const { context } = resolver;
  const { locations, path } = context;
  if (context.options.isCore(specifier)) return undefined;
  const answer = (file: string | undefined): string | undefined =>
    file !== undefined && kind === 'import' ? locations.toUrl(file) : file;
  const answerAt = (location: Location | undefined): string | undefined => {
    if (typeof location !== 'object') return location && answer(findSource(context, location, extensions));
    if (location.protocol !== 'file:' || /%2f|%5c/i.test(location.pathname)) return undefined;
    const found = answerAt(locations.toPath(location));
    return found && kind === 'import' ? found + location.search + location.hash : found;
  };

  const isUrl = kind === 'import' && specifier.includes(':') && URL.canParse(specifier);
  if (isUrl || isRelative(context, specifier) || path.isAbsolute(specifier)) {
    if (kind === 'import') return answerAt(locateSpecifier(context, specifier, locations.toUrl(parentFile)));
    const target = locations.join(locations.folderOf(parentFile), specifier);
    return answerAt(/(?:^|\/)\.{0,2}$/.test(specifier) ? `${target}/` : target);
  }

  for (const alias of (tsconfig ?? tsconfigFor(parentFile, probe))?.aliasesOf(specifier) ?? []) {
    const found = answerAt(alias);
    if (found !== undefined) return found;
  }

  let conditions = kind;
  try {
    if (kind === 'import') return resolver.resolveImport(specifier, locations.toUrl(parentFile));
    return resolver.resolveRequire(specifier, parentFile);
  } catch (error) {
    // An `import` that became a `require` must still reach a package that offers only ES modules.
    if (kind === 'require' && NOT_OFFERED.has(codeOf(error) ?? '')) conditions = 'import';
    else if (!NOT_FOUND.has(codeOf(error) ?? '')) throw error;
  }
  const locate = specifier[0] === '#' ? locateImport : locatePackage;
  let location: Location | undefined;
  try {
    location = locate(context, specifier, { kind: conditions, file: parentFile });
  } catch (error) {
    // Only a package's `main` may yet be found. Any other failure is for Node's rules to report.
    if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND') return undefined;
  }
  if (location !== undefined) return answerAt(location);
  const modulePaths = nodeModulePaths(locations.folderOf(parentFile), path);
  const main = unlessMissing(() => findPath(context, specifier, modulePaths, extensions, false));
  return main === undefined || DECLARATIONS.test(main) ? undefined : answer(main);
}

/** The file at an absolute path, or its source, or the path with an extension, or the entry of the folder there. */
function findSource(context: Context, target: string, extensions: readonly string[]): string | undefined {
  const file = context.locations.normal(target);
  const extension = /[/\\]$/.test(target) ? '' : context.path.extname(file);
  const sources = SOURCES[extension];
  if (sources) {
    const stem = file.slice(0, -extension.length);
    const found = [extension, ...sources].find((ending) => context.kind(stem + ending, ending) === 'file');
    if (found !== undefined) return context.filename(stem + found, false);
  }
  const found = unlessMissing(() => findPath(context, target, [], extensions, false));
  return found === undefined || DECLARATIONS.test(found) ? undefined : found;
}

function unlessMissing(resolve: () => string | undefined): string | undefined {
  try {
    return resolve();
  } catch (error) {
    if (NOT_FOUND.has(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}
