import type { Edit } from './record.js';

const LINE_BREAK = /[\n\r\u2028\u2029]/;
const NOT_LINE_BREAK = /[^\n\r\u2028\u2029]/g;
const ENDS_PLAIN_CODE = /['"`/}\n\r\u2028\u2029]/;
const OPERATOR = /[-+*/%&|^<>=!?.]/;
const WORD = /[\w$\\\u0080-\uffff]/;

/**
 * Applies edits so that all other text keeps its line, and its column if there is any room: a shorter replacement is
 * padded, and a longer one eats the next spare spaces and the padding of later edits on its line.
 */
export function applyInPlace(source: string, edits: readonly Edit[]): string {
  const sorted = edits.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  let output = '';
  let copied = 0;
  /** How far to the right the current line has been pushed. */
  let excess = 0;
  sorted.forEach(([from, to, text], index) => {
    const nextEdit = sorted[index + 1]?.[0] ?? source.length;
    let start = from;
    let end = to;
    if (excess > 0 && LINE_BREAK.test(source.slice(copied, start))) excess = 0;
    const blank = source.slice(start, end).replace(NOT_LINE_BREAK, ' ');
    const lineBreak = blank.search(LINE_BREAK);
    excess += text.length - (lineBreak === -1 ? blank.length : lineBreak);
    for (; excess > 0 && start > copied && isSpare(source, start - 1, -1, text[0]); excess--) start--;
    output += source.slice(copied, start) + text;
    // A quote or a slash may start text, and after a brace a template may go on. There, spaces are not spare.
    for (let last = text.at(-1); lineBreak === -1 && excess > 0 && end < nextEdit; end++) {
      const next = source[end] as string;
      if (ENDS_PLAIN_CODE.test(next)) break;
      if (isSpare(source, end, 1, last)) {
        excess--;
      } else {
        output += next;
        last = next;
      }
    }
    if (lineBreak !== -1) output += blank.slice(lineBreak);
    else if (excess < 0) output += ' '.repeat(-excess);
    if (lineBreak !== -1 || excess < 0) excess = 0;
    copied = end;
  });
  return output + source.slice(copied);
}

/** Whether there is a space at `index` that is not all that keeps `beside` from joining the token beyond it. */
function isSpare(source: string, index: number, direction: 1 | -1, beside = ''): boolean {
  if (source[index] !== ' ' && source[index] !== '\t') return false;
  const beyond = source[index + direction] ?? '';
  if (OPERATOR.test(beside)) return !OPERATOR.test(beyond) && beside !== '.';
  // A number would take a dot, and a regular expression would take a word for its flags.
  return !(WORD.test(beside) && (WORD.test(beyond) || beyond === (direction === 1 ? '.' : '/')));
}
