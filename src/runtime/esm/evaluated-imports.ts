import { programFunction } from '../../host/realm.js';

/**
 * An `import()` in evaluated code cannot be rewritten, so it goes to Node's loader, which must know our modules by
 * then. Before the first one from a `vm` script Node warns, synchronously, that the way there is experimental.
 * That warning is the signal, and is not the program's to see.
 */
export class EvaluatedImports {
  readonly #reached: () => void;
  #watcher: unknown;
  #hasWarned = false;

  constructor(reached: () => void) {
    this.#reached = reached;
  }

  /** Call it again after the program may have replaced `process.emitWarning`, as many do to silence it. */
  watch(): void {
    if (this.#hasWarned || process.emitWarning === this.#watcher || typeof process.emitWarning !== 'function') return;
    const next = process.emitWarning;
    const watch = (warning: unknown): boolean => {
      if (typeof warning !== 'string' || !warning.startsWith('vm.USE_MAIN_CONTEXT_DEFAULT_LOADER')) return false;
      this.#hasWarned = true;
      this.#reached();
      return true;
    };
    // A function and not a proxy: Node cuts a warning's stack at the frame of `process.emitWarning`.
    this.#watcher = programFunction(function emitWarning(this: unknown, ...args: unknown[]): unknown {
      return watch(args[0]) ? undefined : Reflect.apply(next, this, args);
    });
    Object.defineProperties(this.#watcher, { name: { value: next.name }, length: { value: next.length } });
    Reflect.set(process, 'emitWarning', this.#watcher);
  }
}
