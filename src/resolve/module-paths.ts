import * as platformPath from 'node:path';
import type { Paths } from '../files/files.js';
import { plainError } from '../host/errors.js';
import { programArray } from '../host/realm.js';

/** The `node_modules` folders that a module in the folder `from` searches, nearest first. */
export function nodeModulePaths(from: string, path: Paths = platformPath): string[] {
  const { sep } = path;
  const folder = path.resolve(from);
  const name = `${sep}node_modules`;
  if (folder === '/' || folder.endsWith(':\\')) return [`${folder}node_modules`];
  const paths: string[] = [];
  for (let end = folder.length; end > 0; ) {
    const start = folder.lastIndexOf(sep, end - 1);
    if (end - start !== name.length || !folder.startsWith(name, start)) paths.push(folder.slice(0, end) + name);
    end = start;
  }
  if (sep === '/') paths.push(name);
  return paths;
}

/** The folders in which `request`, which is not a core module, is looked for. Node gives null for an empty list. */
export function lookupPaths(
  request: string,
  parentFile: string | undefined,
  parentPaths: readonly string[] | undefined,
  globalPaths: readonly string[],
  path: Paths = platformPath,
): string[] {
  // Node takes any name that begins with two dots for a relative one here, `..foo` included.
  const next = request[1];
  if (request[0] === '.' && (next === undefined || next === '.' || next === '/' || next === path.sep)) {
    return [parentFile ? path.dirname(parentFile) : '.'];
  }
  // Copied by index: the program's own arrays may have lost their iterator.
  const paths: string[] = [];
  for (const list of [parentPaths ?? [], globalPaths]) {
    for (let index = 0; index < list.length; index++) paths.push(list[index] as string);
  }
  return paths;
}

/** `requireStack` lists the requiring file, then its parent, and so on. */
export function moduleNotFound(request: string, requireStack: string[]): Error {
  const stack = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join('\n- ')}` : '';
  return plainError('MODULE_NOT_FOUND', `Cannot find module '${request}'${stack}`, {
    requireStack: programArray(requireStack),
  });
}
