import { basename, join } from 'node:path';
import { abiOf, foreignPlatformOf } from '../../host/addon-target.js';
import { codeOf, plainError } from '../../host/errors.js';
import type { Extractor } from './extract.js';
import { wrap } from './intercept.js';
import { type Mount, packedPath } from './mount.js';

/**
 * Lets `process.dlopen` open packed addons. The system finds an addon's shared libraries by their places beside it, so
 * `libraries`, the pack's own and the links that lead to them, are extracted with it.
 */
export function coverAddons(mount: Mount, extractor: Extractor, libraries: readonly string[]): void {
  const { files } = mount;
  wrap(process, 'dlopen', (original, self, args) => {
    const path = packedPath(files, args[1]);
    if (path === undefined || files.kind(path) !== 'file') return Reflect.apply(original, self, args);
    const root = extractor.extractAll([path, ...libraries.map((library) => join(files.root, library))]);
    args[1] = root + path.slice(files.root.length);
    try {
      return Reflect.apply(original, self, args);
    } catch (error) {
      throw codeOf(error) === 'ERR_DLOPEN_FAILED' ? explained(error as Error, path, files.readBytes(path)) : error;
    }
  });
}

function explained(error: Error, path: string, bytes: Buffer): Error {
  const here = `${process.platform} ${process.arch}`;
  const platform = foreignPlatformOf(bytes);
  const abi = /NODE_MODULE_VERSION (\d+)/.exec(error.message)?.[1] ?? abiOf(bytes);
  let problem: string;
  if (platform !== undefined) {
    problem = `was built for the platform ${platform}, and this is ${here}. Run "npm rebuild" on ${here}`;
  } else if (abi !== undefined && abi !== process.versions.modules) {
    const needed = `Node ${process.version} needs ABI ${process.versions.modules}`;
    problem = `was built for Node ABI ${abi}, and ${needed}. Run "npm rebuild" with this Node`;
  } else {
    problem = `could not be loaded on ${here} with Node ${process.version}. Run "npm rebuild" on a system like this one`;
  }
  const message = `The packed addon ${basename(path)} (${path}) ${problem}, then pack again.\n${error.message}`;
  return plainError('ERR_DLOPEN_FAILED', message);
}
