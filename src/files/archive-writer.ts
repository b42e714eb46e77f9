import { promisify } from 'node:util';
import { brotliCompress, constants, crc32 } from 'node:zlib';
import { codedError } from '../host/errors.js';
import { type Block, type Contents, type Row, TYPE_BITS, UNSAFE_NAME } from './archive.js';

export interface Item {
  /** With `/` between its names. Parent directories need no items of their own. */
  readonly path: string;
  readonly kind: 'file' | 'directory' | 'link';
  readonly executable?: boolean;
  /** Items share a block only with neighbours of the same group, so that reading one group leaves the others alone. */
  readonly group?: string;
  /** A file's content or a link's target. */
  read?(): Buffer;
}

export interface Written {
  readonly contents: Contents;
  readonly chunks: readonly Buffer[];
}

type Tree = Map<string, Row | Tree>;

// Large enough for small files to compress together, small enough to expand in under a millisecond.
const BLOCK_SIZE = 256 * 1024;
const AT_ONCE = 8;
const compress = promisify(brotliCompress);

/** The same items in the same order give the same bytes. `quality` is Brotli's. */
export async function writeArchive(items: Iterable<Item>, quality: number, onItem?: () => void): Promise<Written> {
  const blocks = new BlockWriter(quality);
  const tree: Tree = new Map();
  let group: string | undefined;
  for (const item of items) {
    if (item.group !== group) blocks.close();
    group = item.group;
    const names = item.path.split('/');
    if (names.some((name) => UNSAFE_NAME.test(name))) throw badPath(item.path);
    if (item.kind === 'directory') directoryAt(tree, names, item.path);
    else {
      const name = names.pop() as string;
      const mode = TYPE_BITS[item.kind] | (item.kind === 'link' ? 0o777 : item.executable ? 0o755 : 0o644);
      directoryAt(tree, names, item.path).set(name, [name, mode, ...blocks.add(item.read?.() ?? Buffer.alloc(0))]);
    }
    await blocks.catchUp();
    onItem?.();
  }
  blocks.close();
  const root = writeListing('', tree, blocks);
  const { table, chunks } = await blocks.finish();
  return { contents: { blocks: table, root }, chunks };
}

function directoryAt(tree: Tree, names: string[], path: string): Tree {
  let directory = tree;
  for (const name of names) {
    const child = directory.get(name) ?? new Map();
    if (!(child instanceof Map)) throw badPath(path);
    directory.set(name, child);
    directory = child;
  }
  return directory;
}

function writeListing(name: string, directory: Tree, blocks: BlockWriter): Row {
  const rows = [...directory]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([child, value]) => (value instanceof Map ? writeListing(child, value, blocks) : value));
  return [name, TYPE_BITS.directory | 0o755, ...blocks.add(Buffer.from(JSON.stringify(rows)))];
}

function badPath(path: string): Error {
  return codedError('ERR_CORELODE_PACK_PATH', `A pack cannot hold the path ${path}. Leave it out with --exclude.`);
}

/** Gathers slices into blocks, and compresses them on the thread pool while more are read. */
class BlockWriter {
  readonly #quality: number;
  readonly #closed: { size: number; stored: Promise<Buffer> }[] = [];
  #open: Buffer[] = [];
  #size = 0;

  constructor(quality: number) {
    this.#quality = quality;
  }

  add(bytes: Buffer): [block: number, offset: number, size: number] {
    if (this.#size + bytes.length > BLOCK_SIZE) this.close();
    this.#open.push(bytes);
    this.#size += bytes.length;
    return [this.#closed.length, this.#size - bytes.length, bytes.length];
  }

  close(): void {
    const size = this.#size;
    if (size === 0) return;
    const params = { [constants.BROTLI_PARAM_QUALITY]: this.#quality, [constants.BROTLI_PARAM_SIZE_HINT]: size };
    // One chunk for all the output spares a return to this thread for every 16 kB.
    const stored = compress(Buffer.concat(this.#open), { params, chunkSize: size + 1024 });
    this.#closed.push({ size, stored: stored.then((bytes) => Buffer.from(bytes)) });
    this.#open = [];
    this.#size = 0;
  }

  /** Bounds how much uncompressed data waits in memory. */
  catchUp(): Promise<unknown> | undefined {
    return this.#closed.at(-AT_ONCE)?.stored;
  }

  async finish(): Promise<{ table: Block[]; chunks: Buffer[] }> {
    this.close();
    const table: Block[] = [];
    const chunks: Buffer[] = [];
    let start = 0;
    for (const { size, stored } of this.#closed) {
      const chunk = await stored;
      table.push([start, chunk.length, crc32(chunk), size]);
      chunks.push(chunk);
      start += chunk.length;
    }
    return { table, chunks };
  }
}
