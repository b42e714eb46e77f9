/**
 * Stands for the keyword in `import()` and `import.meta`. It is as long, so that columns hold, and it is Latin-1, so
 * that the text stays one byte a character.
 */
export const IMPORT = '\u00efmport';

const IMPORT_CALL = /(?<![\w$#]|[^.]\.)import\s*(?:\(|\/[/*]|\.\s*(?:source|defer)\b)/g;
/** `eval` and the function constructors, unless all that they are given is text with no `import` in it. */
const EVALUATION =
  /(?<![\w$])(?:eval\s*[()]|(?:Async|Generator)*Function\s*\()(?!(?:\s*(?:"[^"\\\n]*"|'[^'\\\n]*')\s*,?)*\s*\))/g;
const EVALUATED_IMPORT =
  /(?:eval|Function)[\s()]+(?:\s*(?:"[^"\\\n]*"|'[^'\\\n]*')\s*,)*\s*['"][^\n]{0,200}?\bimport\b/;
/** Past this, a line is minified code, where telling text from code takes a parser. */
const LONGEST_PLAIN_LINE = 1000;

/** False if `source` surely has no `import()`. It spares most CommonJS files the parser. */
export function mayCallImport(source: string): boolean {
  return hasCode(source, IMPORT_CALL);
}

/** Whether `source` may make new code that calls `import()`, which only Node's own loader can answer. */
export function mayEvaluateImport(source: string): boolean {
  return hasCode(source, EVALUATION) || EVALUATED_IMPORT.test(source);
}

function hasCode(source: string, pattern: RegExp): boolean {
  for (const { index } of source.matchAll(pattern)) {
    const near = source.slice(Math.max(0, index - LONGEST_PLAIN_LINE), index);
    const start = near.lastIndexOf('\n') + 1;
    if (start === 0 && index > LONGEST_PLAIN_LINE) return true;
    const after = source.slice(index, index + LONGEST_PLAIN_LINE).split('\n', 1)[0] as string;
    if (!isInText(near.slice(start), after)) return true;
  }
  return false;
}

/** Judges by its line alone whether a place is in a comment or a string, and says no when in doubt. */
function isInText(before: string, after: string): boolean {
  if (/^\s*\*(?!\/)/.test(before) && !before.includes('*/')) return true;
  const open = before.replace(/^(?:[^'"`/]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\/\*.*?\*\/)*/, '');
  if (open.startsWith('//') || open.startsWith('/*')) return !open.includes('${');
  const quote = open[0];
  if (quote === undefined || quote === '/' || open.includes('${') || open.includes('`', 1)) return false;
  return after.includes(quote);
}
