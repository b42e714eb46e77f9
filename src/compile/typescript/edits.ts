/** Generated code, and the `mappings` of its source map unless its positions are the source's own. */
export interface Output {
  readonly code: string;
  readonly mappings: string | undefined;
}

/** Puts `text`, which is one line, in place of a span. Edits do not overlap; those at one place keep their order. */
export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

export const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });
export const replace = ({ start, end }: { start: number; end: number }, text: string): Edit => ({ start, end, text });

/** Every line stays where it is, so only columns move in the source map. */
export function applyEdits({ code, mappings }: Output, edits: readonly Edit[]): Output {
  /** By line, with columns for offsets. */
  const moves = new Map<number, Edit[]>();
  let edited = '';
  let copied = 0;
  let line = 0;
  let lineStart = 0;
  let lineEnd = code.indexOf('\n');
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    for (; lineEnd !== -1 && lineEnd < start; line++) {
      lineStart = lineEnd + 1;
      lineEnd = code.indexOf('\n', lineStart);
    }
    const firstEnd = lineEnd === -1 ? end : Math.min(end, lineEnd);
    edited += code.slice(copied, start) + text + code.slice(firstEnd, end).replace(/[^\n]/g, ' ');
    copied = end;
    const onLine = moves.get(line) ?? [];
    onLine.push({ start: start - lineStart, end: firstEnd - lineStart, text });
    moves.set(line, onLine);
  }
  return {
    code: edited + code.slice(copied),
    mappings: mappings
      ?.split(';')
      .map((segments, index) => moveColumns(segments, moves.get(index)))
      .join(';'),
  };
}

/** A segment begins with its generated column, as a base 64 VLQ distance from the one before. The rest is kept. */
function moveColumns(segments: string, edits: readonly Edit[] | undefined): string {
  if (edits === undefined || segments === '') return segments;
  let column = 0;
  let previous = 0;
  let shift = 0;
  let next = 0;
  const move = (segment: string): string => {
    let length = 0;
    let distance = 0;
    for (let more = true; more; length++) {
      const digit = DIGITS.indexOf(segment[length] as string);
      distance += (digit & 31) << (5 * length);
      more = digit >= 32;
    }
    column += distance >> 1;
    let edit = edits[next];
    for (; edit && edit.end <= column; edit = edits[++next]) shift += edit.text.length - (edit.end - edit.start);
    const moved = Math.min(column, edit?.start ?? column) + shift;
    let digits = '';
    for (let rest = (moved - previous) << 1; rest > 0 || digits === ''; rest >>= 5) {
      digits += DIGITS[(rest & 31) | (rest > 31 ? 32 : 0)];
    }
    previous = moved;
    return digits + segment.slice(length);
  };
  return segments.split(',').map(move).join(',');
}
