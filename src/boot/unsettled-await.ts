import { setImmediate } from 'node:timers';
import { builtin } from '../host/builtin.js';
import { nodeMajor } from '../host/version.js';
import type { EsModule } from '../runtime/esm/module.js';
import type { System } from '../runtime/system.js';

const UNSETTLED_AWAIT = 13;
const immediately = setImmediate;
const { nextTick } = process;

/** Gives Node's exit code and warning to a process that runs out of work while its entry still awaits. */
export class UnsettledAwait {
  readonly #system: System;
  #isStarted = false;
  /** The event loop has emptied, and nothing has run since. */
  #isStalled = false;

  constructor(system: System) {
    this.#system = system;
  }

  start(): void {
    if (!this.#isStarted) process.on('beforeExit', this.#drained).prependListener('exit', this.#exiting);
    this.#isStarted = true;
  }

  stop(): void {
    if (this.#isStarted) process.off('beforeExit', this.#drained).off('exit', this.#exiting);
    this.#revived();
  }

  /** Any listener of `beforeExit` may give the loop more work, in which case the immediate runs. */
  readonly #drained = (): void =>
    nextTick(() => {
      if (process.exitCode !== undefined) return;
      this.#isStalled = true;
      // Node 20 sets the code only once the `exit` event has begun.
      if (nodeMajor > 20) process.exitCode = UNSETTLED_AWAIT;
      immediately(this.#revived).unref();
    });

  readonly #revived = (): void => {
    if (this.#isStalled && process.exitCode === UNSETTLED_AWAIT) process.exitCode = undefined;
    this.#isStalled = false;
  };

  readonly #exiting = (): void => {
    if (!this.#isStalled) return;
    process.exitCode ??= UNSETTLED_AWAIT;
    const { flags, esm } = this.#system;
    if (nodeMajor === 20 || process.env.NODE_NO_WARNINGS || flags.state('warnings') === false) return;
    for (const module of esm.graph.modules.values()) {
      if (module.status !== 'waiting' || module.pendingDependencies > 0) continue;
      builtin('node:fs').writeSync(2, `Warning: Detected unsettled top-level await at ${placeOfAwait(module)}\n`);
    }
  };
}

/** V8 does not say where a function is paused, so the line is given only if it is the one with an `await`. */
function placeOfAwait({ url, content }: EsModule): string {
  try {
    const text = content?.text() ?? '';
    const [only, other] = text.matchAll(/^(?![ \t]*(?:\/[/*]|\*))(.*?)\bawait\b.*/gm);
    if (only === undefined || other !== undefined) return url;
    const line = text.slice(0, only.index).split('\n').length;
    return `${url}:${line}\n${only[0]}\n${only[1]?.replace(/\S/g, ' ')}^\n`;
  } catch {
    return url;
  }
}
