const QUIET_FOR = 500;
const INTERVAL = 100;

/** One line on a terminal that says what a long pack is doing. Elsewhere, and for a short one, it shows nothing. */
export class Progress {
  #next = Date.now() + QUIET_FOR;
  #shown = false;

  /** `text` is asked for only when it will be shown. */
  update(text: () => string): void {
    if (Date.now() >= this.#next) this.announce(text());
  }

  /** For a step that gives no updates. */
  announce(text: string): void {
    if (!process.stderr.isTTY) return;
    process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`);
    this.#next = Date.now() + INTERVAL;
    this.#shown = true;
  }

  end(): void {
    if (this.#shown) process.stderr.write('\r\x1b[K');
    this.#shown = false;
  }
}
