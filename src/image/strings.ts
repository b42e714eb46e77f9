/** An image names each path many times, so its index holds a string once and refers to it by number. */
export class StringTable {
  readonly strings: string[] = [];
  readonly #numbers = new Map<string, number>();

  number(text: string): number {
    let number = this.#numbers.get(text);
    if (number === undefined) {
      number = this.strings.push(text) - 1;
      this.#numbers.set(text, number);
    }
    return number;
  }
}

/** What no run has used through this many saves of its image is left out of the next. */
export const MOST_IDLE_SAVES = 16;
