import { builtin } from '../host/builtin.js';
import type { Failure, System } from '../runtime/system.js';

type Fatal = (error: unknown, fromPromise: boolean) => boolean;
type Internals = { _fatalException: Fatal; reallyExit(code: number): never };
export type Hint = (identifier: string, fromFile: string, kind: Failure['kind']) => string | undefined;

/** On a terminal, says under the error why a module was not found, when that ends the program. */
export function hintAtFatalFailures(system: System, loadHint: () => Hint): void {
  const failures = new WeakMap<object, Failure>();
  const internals = process as unknown as Internals;
  let isWatching = false;
  system.onFailure = (error, failure): void => {
    failures.set(error, failure);
    if (isWatching) return;
    isWatching = true;
    const fatal = internals._fatalException;
    internals._fatalException = (thrown, fromPromise): boolean => {
      if (fatal(thrown, fromPromise)) return true;
      const hint = hintFor(failures.get(thrown as object), loadHint);
      if (hint === undefined) return false;
      // Nothing runs after Node has printed a fatal error, so to get below it, the error is printed here.
      const text = builtin('node:util').inspect(thrown, { colors: process.stderr.hasColors() });
      builtin('node:fs').writeSync(2, `${text}\n\nNode.js ${process.version}\n\n${hint.trim()}\n`);
      return internals.reallyExit(Number(process.exitCode ?? 1));
    };
  };
}

function hintFor(failure: Failure | undefined, loadHint: () => Hint): string | undefined {
  try {
    if (failure === undefined || !builtin('node:tty').isatty(2)) return undefined;
    return loadHint()(failure.identifier, failure.from ?? `${process.cwd()}/`, failure.kind);
  } catch {
    // The error itself matters more than the hint.
    return undefined;
  }
}
