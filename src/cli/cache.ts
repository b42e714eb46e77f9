import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { plainError } from '../host/errors.js';
import { ContainerReader } from '../image/container.js';
import { readIndex } from '../image/image-index.js';
import { EXTRACTED, Store } from '../image/store.js';
import { listStore, removeFromStore, storeBound } from '../image/upkeep.js';
import { printable } from '../inspect/terminal.js';
import { count } from '../inspect/words.js';

const USAGE = `Usage: corelode cache dir|list|clear

  dir     Print the folder that holds the images
  list    Show each image, the most recently used first
  clear   Remove them all; the next start of each app makes a new one
`;

const megabytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MB`;
const total = (entries: readonly { size: number }[]): number => entries.reduce((sum, { size }) => sum + size, 0);

const ACTIONS: Record<string, (store: Store) => string[]> = {
  dir: (store) => [store.folder],
  list(store) {
    const entries = listStore(store);
    const images = entries.filter(({ name }) => name.endsWith('.image'));
    const rows = images.map(({ name, size, used }) => {
      const time = new Date(used).toLocaleString('sv').slice(0, 16);
      return `${megabytes(size).padStart(9)}  ${time}  ${printable(entryOf(store, name) ?? `${name} (unusable)`)}`;
    });
    return [...rows, `${count(images.length, 'image')}, ${megabytes(total(entries))} of ${megabytes(storeBound())}`];
  },
  clear(store) {
    const entries = listStore(store);
    for (const { name } of entries) removeFromStore(store, name);
    rmSync(join(store.folder, EXTRACTED), { recursive: true, force: true });
    const images = entries.filter(({ name }) => name.endsWith('.image'));
    return [`Removed ${count(images.length, 'image')}, ${megabytes(total(entries))}`];
  },
};

export function main([action = '', ...rest]: string[]): void {
  if ([action, ...rest].some((arg) => arg === '--help' || arg === '-h')) return void process.stdout.write(USAGE);
  if (!Object.hasOwn(ACTIONS, action) || rest.length > 0) {
    throw plainError('ERR_CORELODE_USAGE', `expected dir, list or clear.\n\n${USAGE}`);
  }
  const store = Store.usual();
  if (store === undefined)
    throw plainError('ERR_CORELODE_NO_STORE', 'this user has no home folder. Set CORELODE_CACHE_DIR.');
  process.stdout.write(`${ACTIONS[action]?.(store).join('\n')}\n`);
}

function entryOf(store: Store, name: string): string | undefined {
  const file = store.open(name, false);
  const index = file && readIndex(new ContainerReader(file));
  file?.close();
  return index?.entry;
}
