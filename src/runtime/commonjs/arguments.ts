import { builtin } from '../../host/builtin.js';
import { codedError } from '../../host/errors.js';

/** Throws Node's error unless `value` is a string. */
export function expectString(value: unknown, name: string): asserts value is string {
  if (typeof value === 'string') return;
  try {
    // Node's own words for what was received, which differ by type and by version.
    builtin('node:path').isAbsolute(value as string);
  } catch (error) {
    throw codedError('ERR_INVALID_ARG_TYPE', (error as Error).message.replace('"path"', `"${name}"`), 'TypeError');
  }
}
