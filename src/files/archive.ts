import { checksumOf, expand } from './archive-codec.js';

/**
 * An archive is a run of Brotli blocks. A file, a link's target and a directory's listing are each a slice of one
 * block, so opening an archive reads nothing, and a lookup reads only the listings on its way.
 */
export interface Contents {
  readonly blocks: readonly Block[];
  readonly root: Row;
}

export type Block = readonly [start: number, length: number, checksum: number, size: number];

/** A directory's listing is a JSON array of these, sorted by name. `mode` has the type bits, as in `stat`. */
export type Row = readonly [name: string, mode: number, block: number, offset: number, size: number];

export interface Entry {
  readonly kind: 'file' | 'directory' | 'link';
  readonly mode: number;
  readonly block: number;
  readonly offset: number;
  readonly size: number;
  /** Filled on first use. */
  children?: Map<string, Entry>;
}

/** Where an archive's bytes are, and what to do when they are not what was written. */
export interface Medium {
  read(start: number, length: number): Buffer;
  damaged(): never;
}

export const TYPE_BITS = { file: 0o100000, directory: 0o040000, link: 0o120000 } as const;
const TYPE_MASK = 0o170000;
const BLOCKS_KEPT = 16;

/** A name that could step out of its directory. No archive holds one, so none can escape when it is extracted. */
export const UNSAFE_NAME: RegExp = process.platform === 'win32' ? /^\.{0,2}$|[/\\:\0]/ : /^\.{0,2}$|[/\0]/;

export class Archive {
  readonly root: Entry;
  readonly #medium: Medium;
  readonly #blocks: readonly Block[];
  readonly #recent = new Map<number, Buffer>();

  constructor(medium: Medium, contents: Contents) {
    this.#medium = medium;
    this.#blocks = contents.blocks;
    this.root = this.#entryOf(contents.root);
  }

  /** The entry at a path with `/` between its names. Links are not followed. */
  at(path: string): Entry | undefined {
    let entry: Entry | undefined = this.root;
    for (const name of path.split('/')) entry = entry?.kind === 'directory' ? this.list(entry).get(name) : undefined;
    return entry;
  }

  list(directory: Entry): ReadonlyMap<string, Entry> {
    if (directory.children !== undefined) return directory.children;
    const children = new Map<string, Entry>();
    for (const row of JSON.parse(this.text(directory)) as Row[]) {
      if (UNSAFE_NAME.test(row[0])) this.#medium.damaged();
      children.set(row[0], this.#entryOf(row));
    }
    directory.children = children;
    return children;
  }

  /** Every entry below a directory, parents first, with its path from there. Links are not followed. */
  *walk(directory: Entry, prefix = ''): Generator<[path: string, entry: Entry]> {
    for (const [name, entry] of this.list(directory)) {
      yield [prefix + name, entry];
      if (entry.kind === 'directory') yield* this.walk(entry, `${prefix}${name}/`);
    }
  }

  /** May be shared with later callers: copy it before a program gets it. */
  bytes({ block, offset, size }: Entry): Buffer {
    if (size === 0) return Buffer.alloc(0);
    const bytes = this.#recent.get(block) ?? this.#expand(block);
    if (offset + size > bytes.length) this.#medium.damaged();
    // A block that holds one large file has nothing for the next reader.
    if (size < bytes.length) this.#keep(block, bytes);
    return bytes.subarray(offset, offset + size);
  }

  text(entry: Entry): string {
    return this.bytes(entry).toString();
  }

  /** Checks every block, where reading checks only those that it needs. */
  check(): void {
    for (const block of this.#blocks) this.#stored(block);
  }

  #entryOf([, mode, block, offset, size]: Row): Entry {
    const type = mode & TYPE_MASK;
    const kind = type === TYPE_BITS.directory ? 'directory' : type === TYPE_BITS.link ? 'link' : 'file';
    return { kind, mode, block, offset, size, children: undefined };
  }

  #expand(index: number): Buffer {
    const block = this.#blocks[index] ?? this.#medium.damaged();
    return expand(this.#stored(block), block[3]) ?? this.#medium.damaged();
  }

  #stored([start, length, checksum]: Block): Buffer {
    const bytes = this.#medium.read(start, length);
    return bytes.length === length && checksumOf(bytes) === checksum ? bytes : this.#medium.damaged();
  }

  #keep(index: number, bytes: Buffer): void {
    this.#recent.delete(index);
    this.#recent.set(index, bytes);
    if (this.#recent.size > BLOCKS_KEPT) this.#recent.delete(this.#recent.keys().next().value as number);
  }
}
