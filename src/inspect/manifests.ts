import { join } from 'node:path';
import { disk } from '../files/disk.js';
import { withoutBom } from '../host/text.js';

/** Every field of the `package.json` in `directory`, if it has one that parses. The resolver keeps only those it needs. */
export function manifestIn(directory: string): Record<string, unknown> | undefined {
  const path = join(directory, 'package.json');
  if (disk.kind(path) !== 'file') return undefined;
  try {
    return Object(JSON.parse(withoutBom(disk.readText(path))));
  } catch {
    return undefined;
  }
}
