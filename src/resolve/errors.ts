// Node's resolution errors and warnings, word for word: programs and people match on them.
import { type CodedError, codedError, plainError } from '../host/errors.js';
import { program, setOwn } from '../host/realm.js';
import { quirks } from './quirks.js';
import type { MapField } from './steps.js';

export const importedFrom = (parent: string | undefined): string => (parent ? ` imported from ${parent}` : '');

export function invalidSpecifier(specifier: string, reason: string, parent: string | undefined): CodedError {
  const message = `Invalid module "${specifier}" ${reason}${importedFrom(parent)}`;
  return codedError('ERR_INVALID_MODULE_SPECIFIER', message, 'TypeError');
}

export function refuseEncodedSeparators(url: string, parent: string | undefined): void {
  if (/%2f|%5c/i.test(url)) throw invalidSpecifier(url, 'must not include encoded "/" or "\\" characters', parent);
}

export function invalidConfig(manifest: string, importing: string | undefined, reason: string): CodedError {
  const message = `Invalid package config ${manifest}${importing ? ` while importing ${importing}` : ''}.`;
  return codedError('ERR_INVALID_PACKAGE_CONFIG', reason ? `${message} ${reason}` : message);
}

/** `importing` is undefined under `require`. */
export function unreadableManifest(manifest: string, importing: string | undefined, reason: string): Error {
  if (quirks.nativeManifests) return invalidConfig(manifest, importing, '');
  if (importing !== undefined) return invalidConfig(manifest, importing, reason);
  const error = new program.SyntaxError(`Error parsing ${manifest}: ${reason}`);
  setOwn(error, 'path', manifest);
  return error;
}

export function invalidTarget(
  manifest: string,
  field: MapField,
  key: string,
  target: string,
  parent: string | undefined,
): CodedError {
  const quoted = JSON.stringify(target);
  const subject = key === '.' ? `main target ${quoted} defined` : `target ${quoted} defined for '${key}'`;
  const advice =
    field === 'exports' && target !== '' && !target.startsWith('./') ? '; targets must start with "./"' : '';
  const message = `Invalid "${field}" ${subject} in the package config ${manifest}${importedFrom(parent)}${advice}`;
  return codedError('ERR_INVALID_PACKAGE_TARGET', message);
}

export function notExported(manifest: string, subpath: string, parent: string | undefined): CodedError {
  const subject =
    subpath === '.' ? 'No "exports" main defined' : `Package subpath '${subpath}' is not defined by "exports"`;
  return codedError('ERR_PACKAGE_PATH_NOT_EXPORTED', `${subject} in ${manifest}${importedFrom(parent)}`);
}

export function importNotDefined(name: string, manifest: string | undefined, parent: string): CodedError {
  const place = manifest ? ` in package ${manifest}` : '';
  const message = `Package import specifier "${name}" is not defined${place}${importedFrom(parent)}`;
  return codedError('ERR_PACKAGE_IMPORT_NOT_DEFINED', message, 'TypeError');
}

export function packageNotFound(name: string, parent: string): CodedError {
  return codedError('ERR_MODULE_NOT_FOUND', `Cannot find package '${name}'${importedFrom(parent)}`);
}

export function fileNotFound(path: string, parent: string, url: string): CodedError {
  return codedError('ERR_MODULE_NOT_FOUND', `Cannot find module '${path}'${importedFrom(parent)}`, 'Error', { url });
}

export function directoryImport(path: string, parent: string, url: string): CodedError {
  const message = `Directory import '${path}' is not supported resolving ES modules${importedFrom(parent)}`;
  return codedError('ERR_UNSUPPORTED_DIR_IMPORT', message, 'Error', { url });
}

export function unsupportedRequest(specifier: string, parentUrl: string, cause: unknown): CodedError {
  const reason = 'Invalid relative URL or base scheme is not hierarchical.';
  const message = `Failed to resolve module specifier "${specifier}" from "${parentUrl}": ${reason}`;
  return codedError('ERR_UNSUPPORTED_RESOLVE_REQUEST', message, 'TypeError', { cause });
}

/** Under `require`, for a target of `exports` or `imports` that is not there. */
export function targetNotFound(name: string, path?: string): CodedError {
  return plainError('MODULE_NOT_FOUND', `Cannot find module '${name}'`, path === undefined ? {} : { path });
}

export function mainNotFound(main: string, manifest: string, request: string): CodedError {
  const message = `Cannot find module '${main}'. Please verify that the package.json has a valid "main" entry`;
  return plainError('MODULE_NOT_FOUND', message, { path: manifest, requestPath: request });
}

/** Adds a line to an error's message, and to the copy of the message in its stack. */
export function addHint(error: Error, hint: string): void {
  const { stack } = error;
  if (typeof stack === 'string') error.stack = stack.replace(/\n|$/, (end) => `\n${hint}${end}`);
  error.message += `\n${hint}`;
}
