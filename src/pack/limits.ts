import { codedError } from '../host/errors.js';

export const MOST_FILES: number = 250_000;
export const MOST_BYTES: number = 2 ** 30;
/** Node reads a script into one string, and V8's longest has just under 2^29 characters. */
export const MOST_SCRIPT_BYTES: number = 500_000_000;

export function tooLarge(problem: string): Error {
  return codedError('ERR_CORELODE_PACK_TOO_LARGE', `${problem} Leave files out with --exclude.`);
}
