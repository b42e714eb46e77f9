import { isAbsolute, sep } from 'node:path';
import type { Folder } from './locator.js';

/** What follows from a file's name alone. Each step of a `require` asks, so it is worked out once. */
export interface FileName {
  readonly folder: Folder;
  readonly isAbsolute: boolean;
  /** From the last dot that does not begin the name. */
  readonly extension: string;
  /** It has a longer extension too, such as `.test.js`. */
  readonly hasMoreDots: boolean;
}

export function fileName(filename: string, folder: Folder): FileName {
  const { length } = folder.path;
  const firstDot = filename.indexOf('.', (filename[length] === sep ? length : filename.lastIndexOf(sep)) + 2);
  const isJs = firstDot === filename.length - 3 && filename.endsWith('.js');
  const lastDot = isJs || firstDot === -1 ? firstDot : filename.lastIndexOf('.');
  return {
    folder,
    isAbsolute: sep === '/' ? filename[0] === '/' : isAbsolute(filename),
    extension: isJs ? '.js' : lastDot === -1 ? '' : filename.slice(lastDot),
    hasMoreDots: lastDot !== firstDot,
  };
}
