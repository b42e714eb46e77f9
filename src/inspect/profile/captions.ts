import { count } from '../words.js';
import type { Parts, Shared } from './profile.js';

// What the terminal and the page both say.

export const PARTS: readonly (readonly [part: keyof Parts, label: string])[] = [
  ['locate', 'locate'],
  ['compile', 'compile'],
  ['execute', 'execute'],
  ['builtins', 'built-ins'],
  ['other', 'other'],
];

export function overview({ modules, packages, builtins, node }: Shared): string {
  const files = `${count(modules.length, 'module')} in ${count(packages.length, 'package')}`;
  return `${files} and ${count(builtins.length, 'built-in')}, on Node ${node}`;
}

export function ending({ ending, exitCode }: Shared): string {
  if (ending === 'settled') return 'Stopped once start-up had settled.';
  if (ending === 'busy') return 'Stopped while still busy, after it had loaded its modules; so it was run only once.';
  return exitCode === 0 ? 'Ran until it exited.' : `It exited with code ${exitCode}, so it was run only once.`;
}

/** The runs that were made, in the order shown. */
export function starts({ startUp }: Shared): { run: 'plain' | 'cold' | 'warm'; label: string; time: number }[] {
  const labels = { plain: 'Plain Node', cold: 'Corelode, cold', warm: 'Corelode, warm' };
  return (['plain', 'cold', 'warm'] as const).flatMap((run) => {
    const time = startUp[run];
    return time === undefined ? [] : [{ run, label: labels[run], time }];
  });
}

export function gain({ startUp: { plain, warm } }: Shared): string {
  if (plain === undefined || warm === undefined) return '';
  return plain > warm * 1.05 ? `${(plain / warm).toFixed(1)}× as fast` : 'no faster';
}
