import { dirname, isAbsolute, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const ENDINGS = ['', '.js', '.json', '.ts', '.tsx', `${sep}index.js`, `${sep}index.ts`];

/** The path that an identifier spells out, if it is not the name of a package. */
export function spelledPath(identifier: string, from: string | null | undefined): string | undefined {
  if (identifier.startsWith('file:')) return fileURLToPath(identifier);
  if (isAbsolute(identifier)) return resolve(identifier);
  return from && /^\.\.?($|[/\\])/.test(identifier) ? resolve(dirname(from), identifier) : undefined;
}

/** Which of the `known` ids an identifier means, where no file is there to resolve to. */
export function guess(
  identifier: string,
  from: string | null | undefined,
  known: { has(id: string): boolean },
): string | undefined {
  const path = spelledPath(identifier, from);
  if (path === undefined) return known.has(identifier) ? identifier : undefined;
  const candidates = [...ENDINGS.map((ending) => path + ending), path.replace(/\.([cm]?)js$/, '.$1ts')];
  return candidates.find((candidate) => known.has(candidate));
}
