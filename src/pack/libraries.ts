import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { disk } from '../files/disk.js';

export const LIBRARY: RegExp = /\.(?:so(?:\.\d+)*|dylib|dll)$/;

/** The shared libraries that a binary names, in its own folder and in those that it looks in from there. */
export function librariesNear(binary: string): string[] {
  const bytes = readFileSync(binary);
  const folders = new Set([dirname(binary)]);
  for (const mark of ['$ORIGIN/', '@loader_path/']) {
    for (let at = bytes.indexOf(mark); at !== -1; at = bytes.indexOf(mark, at + 1)) {
      const [path = ''] = bytes.toString('utf8', at + mark.length, at + 1024).split(/[\0:]/);
      folders.add(join(dirname(binary), path));
    }
  }
  return [...folders]
    .filter((folder) => disk.kind(folder) === 'directory')
    .flatMap((folder) =>
      readdirSync(folder)
        .filter((name) => LIBRARY.test(name) && bytes.includes(name))
        .map((name) => join(folder, name)),
    );
}
