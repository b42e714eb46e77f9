import { sep } from 'node:path';

/** In a pattern, stands for text that is known only at run time. */
export const ANYTHING = '\0';

const LAST_CHOICE = /^(.*)\{([^{},]*,[^{}]*)\}([^{}]*)$/s;
const WILDCARDS = /(?:\*\*[\\/]|\*|\{+[^{}]*\}+|[@+]\([^()]*\))+/g;

/** The patterns for a path that is a glob or a template, for a library to fill in. Its `folder` is taken as it is. */
export function withoutGlobs(path: string, folder: string): string[] {
  const below = path.slice(folder.length);
  const [, before, choices, after] = LAST_CHOICE.exec(below) ?? [];
  const each = choices?.split(',').map((choice) => before + choice + after) ?? [below];
  return each.map((glob) => folder + glob.replace(WILDCARDS, ANYTHING));
}

/** The folder where a pattern begins, and a test of paths from there. `ending` is more that a file's name may have. */
export function matcherOf(pattern: string, ending: string): [folder: string, matcher: RegExp] {
  const cut = pattern.lastIndexOf(sep, pattern.indexOf(ANYTHING));
  const parts = pattern
    .slice(cut)
    .replace(/[\\/]$/, '')
    .split(/\0+/);
  const source = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('.*');
  return [pattern.slice(0, cut) || sep, new RegExp(`^${source}${ending}(?:$|[\\\\/])`, 's')];
}
