import { writeSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { disk } from '../../files/disk.js';

type Fatal = (error: unknown, fromPromise: boolean) => boolean;

const internals = process as unknown as { _fatalException: Fatal };
const write = writeSync;
let thrown: { error: unknown; fromPromise: boolean } | undefined;
let isWatching = false;

/**
 * Throws a module's remembered error. Should nothing catch it, Node would show this line above it, so it is told not
 * to, and the line where the error arose is shown instead. `fromPromise` is the origin that the program is told.
 */
export function rethrow(error: unknown, fromPromise = false): never {
  thrown = { error, fromPromise };
  if (!isWatching) {
    isWatching = true;
    const fatal = internals._fatalException;
    internals._fatalException = (uncaught, origin): boolean => {
      const ours = thrown !== undefined && Object.is(thrown.error, uncaught) ? thrown : undefined;
      const isHandled = fatal(uncaught, origin || ours?.fromPromise === true);
      if (!isHandled && ours && !origin) showOrigin(uncaught);
      return isHandled;
    };
  }
  throw [error, 'node-do-not-add-exception-line'][0];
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
