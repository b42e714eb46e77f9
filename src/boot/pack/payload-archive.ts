import { Archive } from '../../files/archive.js';
import type { Payload } from './payload.js';

export function archiveOf({ manifest, read, damaged }: Payload): Archive {
  return new Archive(
    { read: (start, length) => read(manifest.archiveStart + start, length), damaged },
    manifest.contents,
  );
}
