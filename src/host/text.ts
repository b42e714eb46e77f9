export function withoutBom(text: string): string {
  return text[0] === '\uFEFF' ? text.slice(1) : text;
}

/** Whether a sticky or global pattern matches from `index`. Its `lastIndex` is then the end of the match. */
export function matchesAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}
