import { fileURLToPath } from 'node:url';
import { codedError } from '../host/errors.js';

/** A path, or a `file:` URL as a string or an object. */
export type PathOrUrl = string | { readonly href: string };

/** `role` names the argument in the error. */
export function pathOf(name: PathOrUrl, role: string): string {
  const text = typeof name === 'string' ? name : name?.href;
  if (typeof text !== 'string') throw wrongType(role, 'a path or a file URL');
  return text.startsWith('file:') ? fileURLToPath(text) : text;
}

export function checkIdentifier(identifier: unknown): asserts identifier is string {
  if (typeof identifier !== 'string') throw wrongType('The identifier', 'a string');
  if (identifier === '') throw codedError('ERR_INVALID_ARG_VALUE', 'The identifier must not be empty', 'TypeError');
}

export function wrongType(what: string, expected: string): Error {
  return codedError('ERR_INVALID_ARG_TYPE', `${what} must be ${expected}`, 'TypeError');
}

export function disposed(): Error {
  return codedError('ERR_CORELODE_DISPOSED', 'This registry has been disposed. Create a new one.');
}
