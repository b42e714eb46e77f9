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

/** Saves when start-up settles, since servers seldom exit, and again at exit. A start with nothing to save sets up neither. */
export class Saver {
  readonly #store: Store | undefined;
  readonly #code: LoaderCode | undefined;
  readonly #saveImage: () => boolean;
  /** The bundles that had no saved code. A cold start saves none, since what only that needs would slow every other. */
  readonly #uncompiled: LoaderCode[] = [];
  #isWarm = false;
  #mayCoverMore = false;
  readonly #quiet = isLoaded('internal/process/worker_thread_only') ? QUIET_IN_WORKER : QUIET;
  #wait = this.#quiet;
  #lastNews = 0;
  #isWaiting = false;
  #isListening = false;

  /** `saveImage` says whether the image has had news in this process. */
  constructor(store: Store | undefined, code: LoaderCode | undefined, saveImage: () => boolean) {
    this.#store = store;
    this.#code = code;
    this.#saveImage = saveImage;
    if (code?.length === 0) this.#uncompiled.push(code);
  }

  /** Each app runs other parts of the loader, so the first use of an image may add to the loader's saved code. */
  startsWarm(isFirstUse: boolean): void {
    this.#isWarm = true;
    this.#mayCoverMore = isFirstUse;
    if (isFirstUse || this.#uncompiled.length > 0) this.schedule();
  }

  /** A tool's code is saved by the first warm start that needs it, as one does after an edit. */
  compileTool(text: string, filename: string): Script {
    if (this.#code === undefined) return new Script(text, { filename });
    const code = restoreCode(this.#store, text, filename, `${this.#code.key} ${filename} ${text.length}`);
    if (code.length === 0) this.#uncompiled.push(code);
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
      const hadNews = this.#saveImage();
      if (!this.#isWarm || this.#store === undefined) return;
      const due = new Set(this.#uncompiled.splice(0));
      if (this.#mayCoverMore && !hadNews && this.#code !== undefined) due.add(this.#code);
      this.#mayCoverMore = false;
      for (const code of due) writeCode(this.#store, code);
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
