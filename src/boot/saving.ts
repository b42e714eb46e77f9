import { setTimeout } from 'node:timers';
import { Script } from 'node:vm';
import { isLoaded } from '../host/builtin.js';
import { debug } from '../host/debug.js';
import type { Store } from '../image/store.js';
import { type LoaderCode, restoreCode, writeCode } from './bundles.js';

/** Start-up has settled once nothing new has been loaded for this long. Each later save waits four times longer. */
const QUIET = 200;
/** A worker has no exit of its own when its process ends, and many live for less than that. */
const QUIET_IN_WORKER = 10;
const LONGEST_WAIT = 600_000;

// Taken once, so that fake timers cannot hold up a save.
const later = setTimeout;
const { on } = process;

/**
 * Ways through a warm start. The loader's own saved code is renewed when a start takes one that it does not cover.
 * A cold start saves none, since what only that needs would slow every other.
 */
export const WAYS = { warm: 1, esModules: 2 } as const;

/** Saves when start-up settles, since servers seldom exit, and again at exit. A start with no news sets up neither. */
export class Saver {
  readonly #store: Store | undefined;
  readonly #code: LoaderCode | undefined;
  readonly #saveImage: () => void;
  /** The tools that had no saved code. */
  readonly #tools: LoaderCode[] = [];
  #covered: number;
  #taken = 0;
  readonly #quiet = isLoaded('internal/process/worker_thread_only') ? QUIET_IN_WORKER : QUIET;
  #wait = this.#quiet;
  #lastNews = 0;
  #isWaiting = false;
  #isListening = false;

  constructor(store: Store | undefined, code: LoaderCode | undefined, saveImage: () => void) {
    this.#store = store;
    this.#code = code;
    this.#covered = code?.covered ?? -1;
    this.#saveImage = saveImage;
  }

  took(way: number): void {
    this.#taken |= way;
    if ((way & ~this.#covered) !== 0) this.schedule();
  }

  /** A tool's code is saved by the first warm start that needs it, as one does after an edit. */
  compileTool(text: string, filename: string): Script {
    if (this.#code === undefined) return new Script(text, { filename });
    const code = restoreCode(this.#store, text, filename, `${this.#code.key} ${filename} ${text.length}`);
    if (code.covered === 0) this.#tools.push(code);
    return code.script;
  }

  schedule(): void {
    this.#lastNews = Date.now();
    if (!this.#isWaiting) this.#waitFor(this.#wait);
    if (this.#isListening) return;
    this.#isListening = true;
    Reflect.apply(on, process, ['exit', () => this.save()]);
  }

  save(): void {
    try {
      this.#saveImage();
      if (this.#store === undefined || this.#code === undefined) return;
      if (this.#taken & WAYS.warm) for (const tool of this.#tools.splice(0)) writeCode(this.#store, tool, WAYS.warm);
      if ((this.#taken & ~this.#covered) === 0) return;
      this.#covered |= this.#taken;
      writeCode(this.#store, this.#code, this.#covered);
    } catch (error) {
      debug?.(`could not save the loader's code: ${(error as Error).message}`);
    }
  }

  #waitFor(milliseconds: number): void {
    this.#isWaiting = true;
    later(() => {
      const left = this.#lastNews + this.#quiet - Date.now();
      if (left > 0) return this.#waitFor(Math.min(left, this.#quiet));
      this.#isWaiting = false;
      this.#wait = Math.min(this.#wait * 4, LONGEST_WAIT);
      this.save();
    }, milliseconds).unref();
  }
}
