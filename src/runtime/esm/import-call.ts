import { program } from '../../host/realm.js';
import { nodeMajor } from '../../host/version.js';
import type { Attributes } from './errors.js';

/** The attributes in the second argument of `import()`. Throws as V8 does for a malformed one. */
export function attributesOf(options: unknown): Attributes | undefined {
  if (options === undefined) return undefined;
  if (Object(options) !== options) throw new program.TypeError('The second argument of import() must be an object');
  const holder = options as { with?: unknown; assert?: unknown };
  let given = holder.with;
  if (given === undefined && nodeMajor === 20) given = holder.assert;
  if (given === undefined) return undefined;
  if (Object(given) !== given) throw new program.TypeError("The 'options.with' property must be an object");
  const entries = Object.entries(given as object);
  if (entries.some(([, value]) => typeof value !== 'string'))
    throw new program.TypeError('Import attribute values must be strings');
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}

/** The first argument as text. Converting it may throw, and that error must be of the program's realm. */
export function specifierText(specifier: unknown): string {
  if (typeof specifier === 'symbol') throw new program.TypeError('Cannot convert a Symbol value to a string');
  return typeof specifier === 'string' ? specifier : program.String(specifier);
}
