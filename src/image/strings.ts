/**
 * An index holds each string once and refers to it by number. The saved ones are one text, from which each is cut when
 * it is first needed.
 */
export class Strings {
  readonly #text: string;
  readonly #starts: readonly number[];
  readonly #strings: (string | undefined)[];
  readonly #added = new Map<string, number>();
  /** Of all the strings together. */
  length: number;

  /** `starts` ends with the length of `text`. */
  constructor(text = '', starts: readonly number[] = [0]) {
    this.#text = text;
    this.length = text.length;
    this.#starts = starts;
    this.#strings = new Array<string | undefined>(starts.length - 1);
  }

  at(number: number): string {
    let text = this.#strings[number];
    if (text === undefined) {
      text = this.#text.slice(this.#starts[number], this.#starts[number + 1]);
      this.#strings[number] = text;
    }
    return text;
  }

  /** A string that is among the saved ones gets a second number, unless `likely` is its first. */
  number(text: string, likely?: number): number {
    if (likely !== undefined && this.at(likely) === text) return likely;
    let number = this.#added.get(text);
    if (number === undefined) {
      number = this.#strings.push(text) - 1;
      this.#added.set(text, number);
      this.length += text.length;
    }
    return number;
  }

  save(): { text: string; starts: number[] } {
    const added = [...this.#added.keys()];
    let end = this.#text.length;
    const ends = added.map(({ length }) => {
      end += length;
      return end;
    });
    return { text: this.#text + added.join(''), starts: this.#starts.concat(ends) };
  }
}
