import { writeSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { disk } from '../../files/disk.js';
import { builtin } from '../../host/builtin.js';
import { throwUnplaced } from '../../host/errors.js';
import { program, programFunction } from '../../host/realm.js';

type Fatal = (error: unknown, fromPromise: boolean) => boolean;

const internals = process as unknown as { _fatalException: Fatal; reallyExit(code: number): never };
const write = writeSync;
let thrown: { error: unknown; fromPromise: boolean } | undefined;
let isWatching = false;

/** Puts `handle` where Node takes an uncaught error. `next` gives it to the program, and says whether that handled it. */
export function aroundFatalErrors(handle: (error: unknown, fromPromise: boolean, next: Fatal) => boolean): void {
  const next = internals._fatalException;
  internals._fatalException = programFunction<Fatal>((error, fromPromise) => handle(error, fromPromise, next));
}

/**
 * Throws a module's remembered error. Should nothing catch it, Node would show this line above it, so it is told not
 * to, and the line where the error arose is shown instead. `fromPromise` is the origin that the program is told.
 */
export function rethrow(error: unknown, fromPromise = false): never {
  thrown = { error, fromPromise };
  if (!isWatching) {
    isWatching = true;
    aroundFatalErrors((uncaught, origin, fatal): boolean => {
      const ours = thrown !== undefined && Object.is(thrown.error, uncaught) ? thrown : undefined;
      const isHandled = fatal(uncaught, origin || ours?.fromPromise === true);
      if (isHandled || !ours || origin) return isHandled;
      showOrigin(uncaught);
      // V8 knows no place for what a promise job throws, and Node would print an empty one. Only Node can print the
      // place of an error in parsing.
      const isFromParser = uncaught instanceof program.SyntaxError && !uncaught.stack?.startsWith('file:');
      return ours.fromPromise && !isFromParser && exitWithError(uncaught);
    });
  }
  return throwUnplaced(error);
}

/** Prints a fatal error as Node does, then `more`, and exits. The `exit` event must have been emitted. */
export function exitWithError(error: unknown, more = ''): never {
  const colors = process.stderr.hasColors?.() ?? false;
  write(2, `${builtin('node:util').inspect(error, { colors, depth: 5 })}\n\nNode.js ${process.version}\n${more}`);
  return internals.reallyExit(Number(process.exitCode ?? 1));
}

function showOrigin(error: unknown): void {
  try {
    const stack = String((error as Error).stack);
    const [, name = '', line, column] = /^ +at (?:async )?(?:[^\n]*? \()?([^\n]*):(\d+):(\d+)\)?$/m.exec(stack) ?? [];
    const text = disk.readText(name.startsWith('file:') ? fileURLToPath(name) : name).split(/\r?\n/)[Number(line) - 1];
    if (text !== undefined)
      write(2, `${name}:${line}\n${text}\n${text.slice(0, Number(column) - 1).replace(/\S/g, ' ')}^\n\n`);
  } catch {
    // The error has no stack, or began in no file.
  }
}
