import { Script } from 'node:vm';
import { attempt } from '../host/attempt.js';
import { matchesAt } from '../host/text.js';
import { nodeMajor } from '../host/version.js';

/**
 * Stands for the keyword in `import()` and `import.meta`. It is as long, so that columns hold, and it is Latin-1, so
 * that the text stays one byte a character.
 */
export const IMPORT = '\u00efmport';

/** Stands for `Function` where that makes code which calls `import()`. */
export const IMPORTER = `${IMPORT}.F`;

/** How code that is compiled to CommonJS keeps an `import()` from its compiler. Many tools start with one. */
const MADE_IMPORTER = /Function(?<![\w$#.]Function)\(\s*(['"])(\w+)\1\s*,\s*(['"`])return import\(\2\);?\3\s*\)/y;
const IMPORT_CALL = /(?<![\w$#]|[^.]\.)import\s*(?:\(|\/[/*])/y;
/** `eval` and the function constructors, unless all that they are given is text with no `import` in it, or it is a method of that name. */
const EVALUATION =
  /(?<=(?<![\w$])(?:Async|Generator)*)(?:eval\s*[()]|Function\s*\()(?!(?:\s*(?:"[^"\\\n]*"|'[^'\\\n]*')\s*,?)*\s*\)|[\w ,]*\) ?\{)/y;
/** `import.source()` and `import.defer()` are left as they are, for Node. */
const PHASED_IMPORT = /\bimport\s*\.\s*(?:source|defer)\s*\(/y;
const EVALUATED_IMPORT =
  /(?:eval|Function)[\s()]+(?:\s*(?:"[^"\\\n]*"|'[^'\\\n]*')\s*,)*\s*['"][^\n]{0,200}?\bimport\b/y;
const BEFORE_BRACKET = /(?:eval|Function)\s*[()]/y;
/** Past this, a line is minified code, where telling text from code takes a parser. */
const LONGEST_PLAIN_LINE = 1000;

/** Asking V8 about each place takes two passes over the source. Past this many characters in all, a parser is quicker. */
const MOST_PROBED = 2 ** 21;

/** V8 finds a short text by its first letter, many times faster than a pattern. So each word is sought by a rare one. */
const SOUGHT_FROM = { import: 1, eval: 1, Function: 0 } as const;
type Word = keyof typeof SOUGHT_FROM;

/** False if `source` surely has no `import()`. It spares most CommonJS files the parser. */
export function mayCallImport(source: string): boolean {
  return placesInCode(source, 'import', IMPORT_CALL).length > 0;
}

/** Whether `source` may make new code that calls `import()`, which only Node's own loader can answer. */
export function mayEvaluateImport(source: string): boolean {
  const evaluates = (index: number): boolean =>
    matchesAt(EVALUATED_IMPORT, source, index) || (matchesAt(EVALUATION, source, index) && isInCode(source, index));
  return (
    placesOf(source, 'eval', BEFORE_BRACKET).some(evaluates) ||
    placesOf(source, 'Function', BEFORE_BRACKET).some(evaluates) ||
    (nodeMajor >= 24 && placesOf(source, 'import', PHASED_IMPORT).length > 0)
  );
}

/**
 * The offsets of the `import()` calls in a CommonJS source, or undefined if it takes a parser to find them.
 * Loading one would cost more than most first starts spend on compiling, so V8 is asked instead: a place is code if
 * a stray character there is an error, and it is a call, not the name of a method, if an expression there is none.
 */
export function probeImportCalls(source: string): number[] | undefined {
  const places = placesInCode(source, 'import', IMPORT_CALL);
  if (places.length === 0 || compilesWith(source, places, '@mport')) return [];
  if (2 * (places.length - 2) * source.length > MOST_PROBED) return undefined;
  if (!compilesWith(source, [], '')) return [];
  return places.filter((place) => !compilesWith(source, [place], '@mport') && compilesWith(source, [place], '0?.[0]'));
}

/** `source` with each `Function('x', 'return import(x)')` pointed at its own `import()`; undefined if it has none. */
export function withOwnImporters(source: string): string | undefined {
  const places = placesInCode(source, 'Function', MADE_IMPORTER);
  if (places.length * source.length > MOST_PROBED) return undefined;
  const calls = places.filter((place) => !compilesWith(source, [place], '@'));
  const imports = calls.map((call) => source.indexOf('return import(', call) + 'return '.length);
  return calls.length === 0 ? undefined : withOwnImports(source, calls, imports);
}

/**
 * Points evaluated code at its module's own `import()`. `makers` are the ascending offsets of the `Function`s that make
 * such code, and `imports` those of the keyword in its text. A direct `eval` needs no maker.
 */
export function withOwnImports(source: string, makers: readonly number[], imports: readonly number[]): string {
  return withImportsAs(withImportsAs(source, makers, IMPORTER), imports, IMPORT);
}

/** `source` with `word` written over it at each of the ascending offsets, and no shebang. */
export function withImportsAs(source: string, offsets: readonly number[], word: string): string {
  let text = '';
  let copied = 0;
  for (const offset of offsets) {
    text += source.slice(copied, offset) + word;
    copied = offset + word.length;
  }
  text += source.slice(copied);
  return text.startsWith('#!') ? `//${text.slice(2)}` : text;
}

function compilesWith(source: string, offsets: readonly number[], word: string): boolean {
  return attempt(() => new Script(`function probe() {\n${withImportsAs(source, offsets, word)}\n}`)) !== undefined;
}

/** Where `word` stands and the sticky `pattern` matches from its start. */
function placesOf(source: string, word: Word, pattern: RegExp): number[] {
  const skipped = SOUGHT_FROM[word];
  const part = word.slice(skipped, 6);
  const places: number[] = [];
  for (let at = source.indexOf(part, skipped); at !== -1; at = source.indexOf(part, at + 1)) {
    if (source[at - skipped] === word[0] && matchesAt(pattern, source, at - skipped)) places.push(at - skipped);
  }
  return places;
}

function placesInCode(source: string, word: Word, pattern: RegExp): number[] {
  return placesOf(source, word, pattern).filter((index) => isInCode(source, index));
}

function isInCode(source: string, index: number): boolean {
  const near = source.slice(Math.max(0, index - LONGEST_PLAIN_LINE), index);
  const start = near.lastIndexOf('\n') + 1;
  if (start === 0 && index > LONGEST_PLAIN_LINE) return true;
  const after = source.slice(index, index + LONGEST_PLAIN_LINE).split('\n', 1)[0] as string;
  return !isInText(near.slice(start), after);
}

/** Judges by its line alone whether a place is in a comment or a string, and says no when in doubt. */
function isInText(before: string, after: string): boolean {
  // A line of a doc comment, unless the star is a generator method's.
  if (/^\s*\*(?!\/|\s*[\w$#[\].]+\s*\(.*\)\s*\{)/.test(before) && !before.includes('*/')) return true;
  const open = before.replace(/^(?:[^'"`/]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\/\*.*?\*\/)*/, '');
  if (open.startsWith('//') || open.startsWith('/*')) return !/\$\{|\*\/|`.*[+(,;]\s*(await\s*)?$/.test(open);
  const quote = open[0];
  if (quote === undefined || quote === '/' || /\$\{|\*\//.test(open) || open.includes('`', 1)) return false;
  return after.includes(quote);
}
