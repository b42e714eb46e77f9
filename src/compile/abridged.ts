/** Parts are joined as they come, since each takes more memory than most of them hold. */
const MOST_PARTS = 2000;

/** A text with parts of it replaced by shorter ones, and the way back from its positions to the original's. */
export class Abridged {
  /** How far the original has been taken. */
  taken = 0;
  readonly #original: string;
  #text = '';
  #parts: string[] = [];
  #length = 0;
  /** Where each replacement ends, and how much has been left out by then. */
  readonly #ends = [0];
  readonly #shifts = [0];

  constructor(original: string) {
    this.#original = original;
  }

  /** Takes parts in their order. Gives the position after the replacement. */
  replace(start: number, end: number, replacement: string): number {
    if (this.#parts.push(this.#original.slice(this.taken, start), replacement) > MOST_PARTS) {
      this.#text += this.#parts.join('');
      this.#parts = [];
    }
    const length = this.positionOf(start) + replacement.length;
    this.#length = length;
    this.taken = end;
    this.#ends.push(length);
    this.#shifts.push(end - length);
    return length;
  }

  /** Where a position of the original that is past every replacement so far has gone. */
  positionOf(original: number): number {
    return original - this.taken + this.#length;
  }

  originOf(position: number): number {
    let low = 0;
    for (let high = this.#ends.length; high - low > 1; ) {
      const middle = (low + high) >> 1;
      if ((this.#ends[middle] as number) <= position) low = middle;
      else high = middle;
    }
    return position + (this.#shifts[low] as number);
  }

  text(): string {
    return this.#text + this.#parts.join('') + this.#original.slice(this.taken);
  }
}
