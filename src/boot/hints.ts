import { sep } from 'node:path';
import { builtin } from '../host/builtin.js';
import { programFunction } from '../host/realm.js';
import { exitWithError } from '../runtime/esm/uncaught.js';
import type { Failure, System } from '../runtime/system.js';
import { failureIn } from './failures.js';

type Fatal = (error: unknown, fromPromise: boolean) => boolean;
type Internals = { _fatalException: Fatal };
export type Hint = (identifier: string, fromFile: string, kind: Failure['kind']) => string | undefined;

/** On a terminal, says under the error why a module was not found, when that ends the program. */
export function hintAtFatalFailures(system: System, loadHint: () => Hint): void {
  const failures = new WeakMap<object, Failure>();
  const internals = process as unknown as Internals;
  system.onFailure = (error, failure): void => void failures.set(error, failure);

  const hintFor = (thrown: object): string | undefined => {
    try {
      const failure = failures.get(thrown) ?? failureIn(thrown);
      if (failure === undefined || !builtin('node:tty').isatty(2)) return undefined;
      return loadHint()(failure.identifier, failure.from ?? process.cwd() + sep, failure.kind);
    } catch {
      // The error itself matters more than the hint.
      return undefined;
    }
  };
  const fatal = internals._fatalException;
  internals._fatalException = programFunction<Fatal>((thrown, fromPromise): boolean => {
    if (fatal(thrown, fromPromise)) return true;
    const hint = hintFor(thrown as object);
    if (hint === undefined) return false;
    // Nothing runs after Node has printed a fatal error, so to get below it, the error is printed here.
    return exitWithError(thrown, `\n${hint}\n`);
  });
}
