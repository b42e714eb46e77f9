import { dirname, isAbsolute, relative, sep } from 'node:path';
import type { Failure } from '../runtime/system.js';

type Thrown = { code?: string; message?: unknown; path?: string; requireStack?: string[] };

const IN_PACKAGE = /^(.*)[/\\]node_modules[/\\]((?:@[^/\\]+[/\\])?[^/\\]+)(.*)$/;

/**
 * The request behind one of Node's load errors, as far as the error tells. It is for the errors that the loader
 * did not raise itself: those of an addon, of a manifest, and of Node's own loader once that has taken over.
 */
export function failureIn({ code, message, path, requireStack }: Thrown): Failure | undefined {
  const text = String(message);
  const [line = ''] = text.split('\n');
  const importer = / imported from (.+?)(?:\.$|;|$)/.exec(line)?.[1];
  const quoted = /['"](.*?)['"](?: |\.|$)/.exec(line)?.[1];
  const kind = importer === undefined ? 'require' : 'import';

  /** A request for `subpath` of the package that holds `file`. Without an importer, any file that sees the package will do. */
  const ofPackage = (file: string | undefined, subpath?: string): Failure | undefined => {
    const [, project, name, rest] = IN_PACKAGE.exec(file ?? '') ?? [];
    if (name === undefined) return undefined;
    return { identifier: (name + (subpath ?? rest)).replaceAll(sep, '/'), from: importer ?? project + sep, kind };
  };

  if (code === 'ERR_DLOPEN_FAILED') {
    const addon = /(?:[A-Z]:\\|\/)[^'\n]*?\.node\b/.exec(text)?.[0];
    return addon === undefined ? undefined : { identifier: addon, from: undefined, kind };
  }
  if (code === 'MODULE_NOT_FOUND') {
    return quoted && requireStack ? { identifier: quoted, from: requireStack[0], kind } : ofPackage(path, '');
  }
  if (code === 'ERR_PACKAGE_PATH_NOT_EXPORTED') {
    return ofPackage(/ in (.*?package\.json)/.exec(line)?.[1], line.startsWith('No ') ? '' : quoted?.slice(1));
  }
  if (code === 'ERR_INVALID_PACKAGE_CONFIG' || line.startsWith('Error parsing ')) {
    const manifest = /(?:config|parsing) (.*?package\.json)/.exec(line)?.[1];
    return manifest === undefined ? undefined : { identifier: './package.json', from: manifest, kind: 'require' };
  }
  if (quoted === undefined || importer === undefined || !/NOT_FOUND|NOT_DEFINED|DIR_IMPORT/.test(String(code)))
    return undefined;
  if (!isAbsolute(quoted)) return { identifier: quoted, from: importer, kind };
  const local = relative(dirname(importer), quoted).replaceAll(sep, '/');
  if (local.includes('node_modules/'))
    return ofPackage(quoted, line.startsWith('Cannot find package') ? '' : undefined);
  return { identifier: local.startsWith('../') ? local : `./${local}`, from: importer, kind };
}
