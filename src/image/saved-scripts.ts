import { type ContainerReader, type ContainerWriter, isWide, type Place, type TextPlace } from './container.js';
import type { SavedUnit, Unit } from './content.js';

/**
 * Scripts' texts are saved together in pools of at least this length, and each is a slice of its pool. V8 keeps a string
 * so long where it is, while it would copy each short one twice as it collects garbage.
 */
const POOL_LENGTH = 2 ** 18;
/** A longer script runs from source each time. */
const LONGEST_SCRIPT = 2 ** 27;

export interface SavedScript {
  readonly text: string;
  /** Good until the next read. */
  readonly code: Uint8Array | undefined;
}

export class ScriptReader {
  readonly container: ContainerReader;
  readonly pools: readonly TextPlace[];
  readonly #texts: (string | undefined)[];

  constructor(container: ContainerReader, pools: readonly TextPlace[]) {
    this.container = container;
    this.pools = pools;
    this.#texts = new Array<string | undefined>(pools.length);
  }

  /** Undefined if it is damaged. */
  read(saved: SavedUnit): SavedScript | undefined {
    const text = this.text(saved);
    const code = text === undefined ? undefined : this.container.read(saved);
    return code && { text: text as string, code: code.length > 0 ? code : undefined };
  }

  text({ 3: pool, 4: start, 5: end }: SavedUnit): string | undefined {
    this.#texts[pool] ??= this.container.readText(this.pools[pool] as TextPlace) ?? '';
    return this.#texts[pool].slice(start, end) || undefined;
  }
}

interface OpenPool {
  readonly number: number;
  readonly texts: string[];
  length: number;
}

/** Writes the scripts of one image: new ones, and those carried over from the last. */
export class ScriptWriter {
  readonly pools: TextPlace[] = [];
  /** Where each unit has gone. One that is too long or damaged has no place. */
  readonly places = new Map<Unit, SavedUnit>();
  readonly #writer: ContainerWriter;
  readonly #from: ScriptReader | undefined;
  /** One for Latin-1 texts and one for the rest. */
  readonly #open: (OpenPool | undefined)[] = [undefined, undefined];
  #poolCount = 0;

  constructor(writer: ContainerWriter, from: ScriptReader | undefined) {
    this.#writer = writer;
    this.#from = from;
  }

  /** Saved scripts keep their order, and new ones follow in the order in which they were needed. */
  write(units: readonly Unit[]): ReadonlyMap<Unit, SavedUnit> {
    const saved = units.filter((unit) => unit.fresh === undefined && unit.saved !== undefined);
    const fresh = units.filter((unit) => unit.fresh !== undefined && unit.fresh.text.length <= LONGEST_SCRIPT);
    if (this.#from !== undefined) this.#carry(saved.sort(byPosition), this.#from);
    for (const unit of fresh.sort(byOrder)) {
      const { text, code } = unit.fresh as NonNullable<Unit['fresh']>;
      this.#pool(unit, this.#writer.add(code() ?? new Uint8Array()), text);
    }
    this.#close(0);
    this.#close(1);
    return this.places;
  }

  /** A pool is copied only if all of it is still needed, so that no image keeps a text that is gone. */
  #carry(units: readonly Unit[], from: ScriptReader): void {
    const { bytes } = from.container;
    const unneeded = from.pools.map((pool) => pool[1] >> pool[3]);
    for (let index = 0; index < units.length; index++) {
      const saved = units[index]?.saved as SavedUnit;
      (unneeded[saved[3]] as number) -= saved[5] - saved[4];
    }
    const numbers = from.pools.map((pool, old) => {
      if (unneeded[old] !== 0) return undefined;
      this.pools[this.#poolCount] = [this.#writer.copy(bytes, pool), pool[1], pool[2], pool[3]];
      return this.#poolCount++;
    });
    for (let index = 0; index < units.length; index++) {
      const unit = units[index] as Unit;
      const saved = unit.saved as SavedUnit;
      const pool = numbers[saved[3]];
      const text = pool === undefined ? from.text(saved) : '';
      if (text === undefined) continue;
      const position = this.#writer.copy(bytes, saved);
      if (pool === undefined) this.#pool(unit, [position, saved[1], saved[2]], text);
      else this.places.set(unit, [position, saved[1], saved[2], pool, saved[4], saved[5], unit.key]);
    }
  }

  #pool(unit: Unit, code: Place, text: string): void {
    const width = isWide(text) ? 1 : 0;
    if (text.length >= POOL_LENGTH) this.#close(width);
    const pool = this.#open[width] ?? { number: this.#poolCount++, texts: [], length: 0 };
    this.#open[width] = pool;
    this.places.set(unit, [code[0], code[1], code[2], pool.number, pool.length, pool.length + text.length, unit.key]);
    pool.texts.push(text);
    pool.length += text.length;
    if (pool.length >= POOL_LENGTH) this.#close(width);
  }

  #close(width: 0 | 1): void {
    const pool = this.#open[width];
    if (pool !== undefined) this.pools[pool.number] = this.#writer.addText(pool.texts, width);
    this.#open[width] = undefined;
  }
}

const byPosition = (a: Unit, b: Unit): number => (a.saved as SavedUnit)[0] - (b.saved as SavedUnit)[0];
const byOrder = (a: Unit, b: Unit): number => (a.fresh?.order as number) - (b.fresh?.order as number);
