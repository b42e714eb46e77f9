import { sep } from 'node:path';
import { attempt } from '../host/attempt.js';
import { builtin } from '../host/builtin.js';
import { aroundFatalErrors, exitWithError } from '../runtime/esm/uncaught.js';
import type { Failure, System } from '../runtime/system.js';
import { failureIn } from './failures.js';

export type Hint = (identifier: string, fromFile: string, kind: Failure['kind']) => string | undefined;

/** On a terminal, says under the error why a module was not found, when that ends the program. */
export function hintAtFatalFailures(system: System, loadHint: () => Hint): void {
  const failures = new WeakMap<object, Failure>();
  system.onFailure = (error, failure): void => void failures.set(error, failure);

  const hintFor = (thrown: object): string | undefined => {
    const failure = failures.get(thrown) ?? failureIn(thrown);
    if (failure === undefined || !builtin('node:tty').isatty(2)) return undefined;
    return loadHint()(failure.identifier, failure.from ?? process.cwd() + sep, failure.kind);
  };
  aroundFatalErrors((thrown, fromPromise, fatal): boolean => {
    if (fatal(thrown, fromPromise)) return true;
    // The error itself matters more than the hint.
    const hint = attempt(() => hintFor(thrown as object));
    if (hint === undefined) return false;
    // Nothing runs after Node has printed a fatal error, so to get below it, the error is printed here.
    return exitWithError(thrown, `\n${hint}\n`);
  });
}
