import { dirname, sep } from 'node:path';
import type { Paths } from './files.js';

/** `path.dirname`, which is a loop over the characters, and is called several times for each module. */
export function folderName(name: string, path?: Paths): string {
  const end = name.lastIndexOf('/');
  if ((path?.sep ?? sep) === '/' && end > 1 && end < name.length - 1) return name.slice(0, end);
  return path ? path.dirname(name) : dirname(name);
}
