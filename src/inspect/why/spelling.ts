import type { Diagnosis } from './attempt.js';

/** The `names` that `wanted` could be a slip for, likeliest first. Letter case costs nothing. */
export function nearNames(wanted: string, names: Iterable<string>): string[] {
  const most = wanted.length < 3 ? 0 : wanted.length < 7 ? 1 : 2;
  // Measuring is slow, and a slip at both ends of one name is rare.
  const lower = wanted.toLowerCase();
  const sharesAnEnd = (name: string): boolean => name[0] === lower[0] || name.at(-1) === lower.at(-1);
  return [...new Set(names)]
    .filter(
      (name) => name !== wanted && Math.abs(name.length - wanted.length) <= most && sharesAnEnd(name.toLowerCase()),
    )
    .map((name) => ({ name, slips: distance(lower, name.toLowerCase()) }))
    .filter(({ slips }) => slips <= most)
    .sort((a, b) => a.slips - b.slips)
    .map(({ name }) => name);
}

/** How many letters must be added, dropped, changed or swapped with the next. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swapped = a[i] === b[j - 1] && a[i - 1] === b[j] ? (older[j - 1] as number) + 1 : Number.POSITIVE_INFINITY;
      const changed = (last[j] as number) + Number(a[i] !== b[j]);
      row.push(Math.min(changed, swapped, (last[j + 1] as number) + 1, (row[j] as number) + 1));
    }
    [older, last] = [last, row];
  }
  return last[b.length] as number;
}

/** `written` and `actual` are the one name that differs; `meant` is the whole identifier put right. */
export function misspelt(written: string, actual: string, meant: string): Diagnosis {
  const fix = `Write '${meant}'.`;
  if (written.toLowerCase() !== actual.toLowerCase()) {
    return { cause: 'misspelt', problem: `There is no '${written}', but there is '${actual}'.`, fix };
  }
  const problem = `The letter case is wrong: it is '${actual}', not '${written}'.`;
  return { cause: 'wrong-case', problem, fix };
}
