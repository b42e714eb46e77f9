// The `exports` and `imports` fields. Names in capitals are those of Node's resolution algorithm.
import { codeOf } from '../host/errors.js';
import type { Context, RequestKind } from './context.js';
import { importedFrom, invalidConfig, invalidSpecifier, invalidTarget, notExported } from './errors.js';
import { isPlain, type Location } from './locations.js';
import type { Manifest } from './manifests.js';
import type { MapField } from './steps.js';

export interface Asker {
  readonly kind: RequestKind;
  /** The file that errors name. Node names none when `require` looks into another package. */
  readonly file: string | undefined;
  /** The file's URL, if that is how it was given. */
  readonly url?: string | undefined;
}

/** One subpath being looked up in one manifest. */
export interface Lookup {
  readonly context: Context;
  readonly asker: Asker;
  readonly manifest: Manifest;
  readonly field: MapField;
  readonly subpath: string;
  /** Only `imports` may lead to another package. */
  readonly locatePackage?: (specifier: string) => Location;
}

/** The entry that matched, and what its `*` stood for. */
interface Match {
  readonly key: string;
  readonly star: string | undefined;
}

type PackageMap = Readonly<Record<string, unknown>>;
/** Null when the package withholds the subpath; undefined when no condition applied. */
type Outcome = Location | null | undefined;

const SEPARATOR = /[/\\]/;
const FORBIDDEN_NAME = /^(?:\.\.?|node_modules)$/i;
const subpathMaps = new WeakMap<Manifest, PackageMap>();

/** PACKAGE_EXPORTS_RESOLVE */
export function locateExport(context: Context, manifest: Manifest, subpath: string, asker: Asker): Location {
  const lookup: Lookup = { context, asker, manifest, field: 'exports', subpath };
  let map = subpathMaps.get(manifest);
  if (map === undefined) {
    map = subpathMap(lookup);
    subpathMaps.set(manifest, map);
  }
  const location = locateInMap(lookup, map);
  if (!location) throw notExported(manifest.path, subpath, asker.file);
  return location;
}

/** `exports` with its shorthand for the main entry written out. */
function subpathMap(lookup: Lookup): PackageMap {
  const { exports } = lookup.manifest;
  if (typeof exports === 'string' || Array.isArray(exports)) return { '.': exports };
  const keys = Object.keys(exports as PackageMap);
  const subpaths = keys.filter((key) => key[0] === '.').length;
  if (subpaths === keys.length) return Object(exports);
  if (subpaths === 0) return { '.': exports };
  throw misconfigured(
    lookup,
    `"exports" cannot contain some keys starting with '.' and some not. The exports object must either be an object of package subpath keys or an object of main entry condition name keys only.`,
  );
}

/** PACKAGE_IMPORTS_EXPORTS_RESOLVE */
export function locateInMap(lookup: Lookup, map: PackageMap): Outcome {
  const { context, manifest, field, subpath } = lookup;
  const isExact = Object.hasOwn(map, subpath) && !subpath.includes('*') && !subpath.endsWith('/');
  const match = isExact ? { key: subpath, star: undefined } : bestPattern(lookup, Object.keys(map));
  context.trace?.({ step: 'entry', manifest: manifest.path, field, subpath, key: match?.key, keys: Object.keys(map) });
  return match && locateTarget(lookup, match, map[match.key]);
}

/** The longest text before the star wins, then the longest key. */
function bestPattern(lookup: Lookup, keys: readonly string[]): Match | undefined {
  const { subpath } = lookup;
  let best = '';
  let bestStar = -1;
  for (const key of keys) {
    const star = key.indexOf('*');
    if (star === -1 || !subpath.startsWith(key.slice(0, star))) continue;
    if (subpath.endsWith('/')) warnOfTrailingSlash(lookup);
    const after = key.slice(star + 1);
    if (subpath.length < key.length || !subpath.endsWith(after) || after.includes('*')) continue;
    if (star > bestStar || (star === bestStar && key.length > best.length)) {
      best = key;
      bestStar = star;
    }
  }
  if (bestStar === -1) return undefined;
  return { key: best, star: subpath.slice(bestStar, subpath.length - (best.length - bestStar - 1)) };
}

/** PACKAGE_TARGET_RESOLVE */
function locateTarget(lookup: Lookup, match: Match, target: unknown): Outcome {
  if (typeof target === 'string' || target === null) {
    lookup.context.trace?.({ step: 'target', target });
    return target === null ? null : locateString(lookup, match, target);
  }
  if (Array.isArray(target)) return locateFirstValid(lookup, match, target);
  if (typeof target !== 'object') throw badTarget(lookup, match, String(target));

  const names = Object.keys(target);
  if (names.some(isNumeric)) throw misconfigured(lookup, '"exports" cannot contain numeric property keys.');
  const conditions = lookup.context.conditions[lookup.asker.kind];
  for (const name of names) {
    const matched = conditions.has(name);
    lookup.context.trace?.({ step: 'condition', name, matched });
    const outcome = matched ? locateTarget(lookup, match, (target as PackageMap)[name]) : undefined;
    if (outcome !== undefined) return outcome;
  }
  return undefined;
}

function isNumeric(name: string): boolean {
  return name.charCodeAt(0) <= 0x39 && String(Number(name)) === name && Number(name) >= 0 && Number(name) < 2 ** 32 - 1;
}

/** An array holds fallbacks for targets that are invalid, not for files that are missing. */
function locateFirstValid(lookup: Lookup, match: Match, targets: readonly unknown[]): Outcome {
  let failure: unknown = targets.length === 0 ? null : undefined;
  for (const target of targets) {
    try {
      const outcome = locateTarget(lookup, match, target);
      if (outcome) return outcome;
      if (outcome === null) failure = null;
    } catch (error) {
      if (codeOf(error) !== 'ERR_INVALID_PACKAGE_TARGET') throw error;
      failure = error;
    }
  }
  if (failure === null || failure === undefined) return failure;
  throw failure;
}

function locateString(lookup: Lookup, match: Match, target: string): Location {
  const { context, manifest, subpath } = lookup;
  const { star } = match;
  const fill = (text: string): string => (star === undefined ? text : text.split('*').join(star));
  const filled = fill(target);
  if (!target.startsWith('./')) {
    const isBare = !target.startsWith('/') && !target.startsWith('../') && !URL.canParse(target);
    if (isBare && lookup.locatePackage) return lookup.locatePackage(filled);
    throw badTarget(lookup, match, target);
  }
  if (isPlain(filled.slice(2)) && !/node_modules/i.test(filled) && (star === undefined || isHarmless(star))) {
    return context.locations.locate(manifest.folder, filled);
  }

  const targetNames = namesOf(target.slice(2));
  if (targetNames.some(isForbidden)) throw badTarget(lookup, match, target);
  if (targetNames.includes('')) warnOfEmptyName(lookup, match, filled, filled);
  const manifestUrl = context.locations.toUrl(manifest.path);
  const url = new URL(target, manifestUrl);
  const packageUrl = manifestUrl.slice(0, -'package.json'.length);
  if (!url.href.startsWith(packageUrl)) throw badTarget(lookup, match, target);
  if (star === undefined) return url;

  const starNames = namesOf(star);
  if (starNames.some(isForbidden)) {
    const reason = `request is not a valid match in pattern "${match.key}" for the "${lookup.field}" resolution of ${manifest.path}`;
    throw invalidSpecifier(subpath, reason, lookup.asker.file);
  }
  if (starNames.includes('')) warnOfEmptyName(lookup, match, filled, subpath);
  const filledUrl = new URL(fill(url.href));
  // The one departure from Node, which lets a `..` through if, say, a tab that the URL parser drops stands within it.
  if (!filledUrl.href.startsWith(fill(packageUrl))) {
    throw invalidSpecifier(subpath, `leads out of the package at ${manifest.folder}`, lookup.asker.file);
  }
  return filledUrl;
}

const isHarmless = (star: string): boolean => isPlain(star) && !/node_modules/i.test(star);
const namesOf = (path: string): string[] => path.split(SEPARATOR);

function isForbidden(name: string): boolean {
  return FORBIDDEN_NAME.test(
    name.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
  );
}

function badTarget({ manifest, field, asker }: Lookup, { key }: Match, target: string): Error {
  return invalidTarget(manifest.path, field, key, target, asker.file);
}

function misconfigured({ context, manifest, asker }: Lookup, reason: string): Error {
  return invalidConfig(manifest.path, asker.url ?? (asker.file && context.locations.toUrl(asker.file)), reason);
}

function placeOf({ field, manifest, asker }: Lookup): string {
  return `in the "${field}" field module resolution of the package at ${manifest.path}${importedFrom(asker.file)}.`;
}

function warnOfTrailingSlash(lookup: Lookup): void {
  const { context, manifest, subpath } = lookup;
  const message = `Use of deprecated trailing slash pattern mapping "${subpath}" ${placeOf(lookup)} Mapping specifiers ending in "/" is no longer supported.`;
  context.deprecate('DEP0155', message, `${manifest.path}|${subpath}`);
}

function warnOfEmptyName(lookup: Lookup, { key }: Match, target: string, culprit: string): void {
  const { context, subpath } = lookup;
  if (subpath.endsWith('/')) return;
  const fault = /[/\\]{2}/.test(culprit) ? 'double slash' : 'leading or trailing slash matching';
  const matched = subpath === key ? '' : `matched to "${key}" `;
  const message = `Use of deprecated ${fault} resolving "${target}" for module request "${subpath}" ${matched}${placeOf(lookup)}`;
  context.deprecate('DEP0166', message);
}
