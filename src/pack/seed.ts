import { ROOT } from '../boot/pack/mount.js';
import { disk } from '../files/disk.js';
import { type Bytes, ContainerReader, ContainerWriter } from '../image/container.js';
import { Image, type Index } from '../image/image.js';

// Above the pack's root, Node looks for `/node_modules` and `/package.json` on every machine alike.
const FOREIGN_PATH = new RegExp(`(?:^|[\\0- ]|file://)/(?!${ROOT.slice(1)}|node_modules\\b|package\\.json|$)`);

/**
 * An image less all that it learnt outside the pack, such as a file from the working folder or the place of a home
 * folder. Undefined if it is damaged, or is not for one of the pack's own entries.
 */
export function sealedImage(bytes: Buffer): { entry: string; bytes: Buffer } | undefined {
  const index = new ContainerReader(inMemory(bytes)).index() as Index | undefined;
  if (index === undefined || FOREIGN_PATH.test(index.entry)) return undefined;
  const { strings, answers, contents } = index;
  const isOwn = (number: number | undefined): boolean => !FOREIGN_PATH.test(strings[number as number] as string);
  const isOwnFact = (fact: number): boolean => isOwn(answers.facts[fact * 3 + 1]) && isOwn(answers.facts[fact * 3 + 2]);
  const contexts = answers.contexts
    .filter(([name]) => isOwn(name))
    .map(([name, idle, ...all]): Index['answers']['contexts'][number] => [
      name,
      idle,
      ...all.filter(([question, value, ...facts]) => isOwn(question) && isOwn(value) && facts.every(isOwnFact)),
    ]);
  // A name that begins with NUL is that of a hook's output, which may hold anything.
  const kept = contents.filter(([name]) => isOwn(name) && !strings[name]?.startsWith('\0'));

  // An image is read by the index at its end, and written with only what that index refers to.
  const trimmed = collected((append) =>
    new ContainerWriter(append).finish({ ...index, answers: { ...answers, contexts }, contents: kept }),
  );
  const image = new Image({ files: disk });
  const owner = { entry: index.entry, setting: index.setting };
  image.open(inMemory(Buffer.concat([bytes, trimmed])), owner);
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
