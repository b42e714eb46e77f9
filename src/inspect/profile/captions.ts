import { count } from '../words.js';
import type { Parts, Shared } from './profile.js';

// What the terminal and the page both say.

export const PARTS: readonly (readonly [part: keyof Parts, label: string])[] = [
  ['locate', 'locate'],
  ['compile', 'compile'],
  ['execute', 'execute'],
  ['builtins', 'built-ins'],
  ['loader', 'loader'],
  ['other', 'other'],
];

export function overview({ modules, packages, builtins, node }: Shared): string {
  const files = `${count(modules.length, 'module')} in ${count(packages.length, 'package')}`;
  return `${files} and ${count(builtins.length, 'built-in')}, on Node ${node}`;
}

/** What the reader should know of how the runs went, if anything. */
export function remarks({ ending, exitCode, handedOver, startUp }: Shared): string[] {
  const cases: [applies: boolean, remark: string][] = [
    [ending === 'settled', 'Stopped once start-up had settled.'],
    [ending === 'busy', 'It was still busy long after its last module, so it was run only once.'],
    [exitCode !== 0, `It exited with code ${exitCode}, so it was run only once.`],
    [startUp.warm !== undefined && startUp.plain === undefined, 'It did not run the same way on plain Node.'],
    [handedOver, "Node's loader took over ES modules, and those it loaded are not listed."],
  ];
  return cases.filter(([applies]) => applies).map(([, remark]) => remark);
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
