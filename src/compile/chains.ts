/** V8 keeps a chain of one operator flat. oxc nests it, and past about twice this many overflows a worker's stack. */
const LONGEST_CHAIN = 15_000;
const OPERATORS = ['+', '-', '*', '/', '%', '|', '&', '^', '??', '<<', '>>'];
/** Texts and comments, to be skipped; then an operator; then what ends an expression. */
const TOKEN =
  /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|([-+*/%|&^]+|\?\?|<<|>>)|([;}]|\b(?:const|let|var)\b)/g;

/** Whether `source` seems to have an expression that Node runs and that would crash the parser. */
export function hasLongChain(source: string): boolean {
  if (source.length < 2 * LONGEST_CHAIN || !OPERATORS.some((operator) => isFrequent(source, operator))) return false;
  let length = 0;
  for (const token of source.matchAll(TOKEN)) {
    if (token[2] !== undefined) length = 0;
    else if (token[1] !== undefined && ++length > LONGEST_CHAIN) return true;
  }
  return false;
}

function isFrequent(source: string, operator: string): boolean {
  let count = 0;
  for (let at = source.indexOf(operator); at !== -1 && count <= LONGEST_CHAIN; at = source.indexOf(operator, at + 2))
    count++;
  return count > LONGEST_CHAIN;
}
