import { ROOT } from '../boot/pack/mount.js';
import { disk } from '../files/disk.js';
import { type Bytes, ContainerReader } from '../image/container.js';
import { Image } from '../image/image.js';
import { readIndex } from '../image/image-index.js';

// Above the pack's root, Node looks for `/node_modules` and `/package.json` on every machine alike.
const FOREIGN_PATH = new RegExp(`(?:^|[\\0- ]|file://)/(?!${ROOT.slice(1)}|node_modules\\b|package\\.json|$)`);

/**
 * An image less all that it learnt outside the pack, such as a file from the working folder or the place of a home
 * folder. Undefined if it is damaged, or is not for one of the pack's own entries.
 */
export function sealedImage(bytes: Buffer): { entry: string; bytes: Buffer } | undefined {
  const index = readIndex(new ContainerReader(inMemory(bytes)));
  if (index === undefined || FOREIGN_PATH.test(index.entry)) return undefined;
  const image = new Image({ files: disk });
  const owner = { entry: index.entry, setting: index.setting };
  // A name that begins with NUL is that of a hook's output, which may hold anything.
  image.open(
    inMemory(bytes),
    owner,
    (text, namesContent) => !FOREIGN_PATH.test(text) && !(namesContent && text.startsWith('\0')),
  );
  return { entry: index.entry, bytes: collected((append) => image.write(append, owner)) };
}

function inMemory(bytes: Buffer): Bytes {
  return { size: bytes.length, read: (target, length, at) => bytes.copy(target, 0, at, at + length) === length };
}

function collected(write: (append: (bytes: Uint8Array) => void) => void): Buffer {
  const parts: Buffer[] = [];
  write((bytes) => parts.push(Buffer.from(bytes)));
  return Buffer.concat(parts);
}
