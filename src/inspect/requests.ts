import { type ParseResult, parseSync } from 'oxc-parser';
import { isTooDeep } from '../compile/nesting.js';

export type RequestKind = 'require' | 'resolve' | 'import' | 'dynamic import';

/** One place where a module asks for another. */
export interface Mention {
  readonly kind: RequestKind;
  /** For a computed request, the source of its expression. */
  readonly identifier: string;
  readonly computed: boolean;
  readonly line: number;
}

export interface Scan {
  readonly kind: 'commonjs' | 'module';
  readonly mentions: Mention[];
  readonly syntaxError?: string;
}

// Reading a syntax tree costs several times the parse. So each call of `require` is respelt as `import(`, whose places
// the parser lists without one, and the white space before the parenthesis records what it was.
const REQUIRE = '\v';
const RESOLVE = '\f';
const ANY_ARGUMENTS = String.raw`(?!\s*(?:\)|\.\.\.))`;
const ONE_STRING = String.raw`(?=\s*(?:'[^'\n]*'|"[^"\n]*")\s*\))`;
const NOT_A_CALL_OF_IT = /(?:[$#]|(?<!\.\.)\.[ \t]*|\b(?:new|function)[\s*]+)$/;
const MADE_REQUIRE = /(?<![\w$])([\w$]+)\s*=\s*(?:\(0, *)?(?:[\w$]+\.)?_*createRequire[\w$]*\)?\(/g;
const LITERAL = /^(?:'([^'\\]*)'|"([^"\\]*)"|`((?:[^`\\$]|\$(?!\{))*)`)$/;

/** The parser takes about 50 bytes of memory for each character, and fails near 50 million. */
const LONGEST_PARSED = 16 * 2 ** 20;

export function isParseable(source: string): boolean {
  return source.length <= LONGEST_PARSED && !isTooDeep(source);
}

/** Its fourth group is the identifier. */
export const REQUEST_IN_TEXT: RegExp = /\b(require|import|from) *(\( *)?(['"])([^'"\n]{1,256})\3/g;

/** The requests in JavaScript source. Without a `declared` kind, syntax decides, as it does in Node. */
export function scan(source: string, declared: Scan['kind'] | undefined): Scan {
  if (!isParseable(source)) return skim(source, declared);
  let parsed = parse(respell(source, ANY_ARGUMENTS), declared);
  // Some calls are not valid as `import`, such as one with three arguments.
  if (parsed.errors.length > 0) parsed = parse(respell(source, ONE_STRING), declared);
  const { text, errors, result } = parsed;
  const { hasModuleSyntax, staticImports, staticExports, dynamicImports } = result.module;

  const found = new Map<number, Omit<Mention, 'line'>>();
  const addImport = (at: number, identifier: string) => found.set(at, { kind: 'import', identifier, computed: false });
  for (const { moduleRequest } of [...staticImports, ...staticExports.flatMap(({ entries }) => entries)]) {
    if (moduleRequest) addImport(moduleRequest.start, moduleRequest.value);
  }
  // The record of exports has no entry for `export {} from`, which still loads its module.
  for (const match of hasModuleSyntax ? text.matchAll(/^export\s*\{\s*\}\s*from\s*(['"])(.*?)\1/gm) : []) {
    addImport(match.index, match[2] as string);
  }
  for (const { start, moduleRequest } of dynamicImports) {
    const mark = text[start + 'import'.length];
    const kind = mark === REQUIRE ? 'require' : mark === RESOLVE ? 'resolve' : 'dynamic import';
    const expression = text.slice(moduleRequest.start, moduleRequest.end);
    const literal = LITERAL.exec(expression);
    const identifier = literal ? (literal[1] ?? literal[2] ?? (literal[3] as string)) : unspell(expression);
    found.set(start, { kind, identifier, computed: literal === null });
  }

  const lineAt = lineCounter(text);
  const mentions = [...found].sort(([a], [b]) => a - b).map(([at, mention]) => ({ ...mention, line: lineAt(at) }));
  const kind = declared ?? (hasModuleSyntax ? 'module' : 'commonjs');
  const [error] = errors;
  if (error === undefined) return { kind, mentions };
  return { kind, mentions, syntaxError: `line ${lineCounter(text)(error.labels[0]?.start ?? 0)}: ${error.message}` };
}

/** Reads no syntax, so it may also find what only looks like a request. */
function skim(source: string, declared: Scan['kind'] | undefined): Scan {
  const lineAt = lineCounter(source);
  const mentions = [...source.matchAll(REQUEST_IN_TEXT)].map(
    ({ 1: word, 2: call, 4: identifier = '', index }): Mention => {
      const kind = word === 'require' ? 'require' : call ? 'dynamic import' : 'import';
      return { kind, identifier, computed: false, line: lineAt(index) };
    },
  );
  return { kind: declared ?? (/^(?:import|export)[\s{*]/m.test(source) ? 'module' : 'commonjs'), mentions };
}

function respell(source: string, lookahead: string): string {
  const names = ['require', '__require'];
  if (source.includes('createRequire')) {
    for (const [, name] of source.matchAll(MADE_REQUIRE)) names.push((name as string).replaceAll('$', '\\$'));
  }
  const call = new RegExp(String.raw`\b(?:${names.join('|')})(\.resolve)?[ \t]*\(${lookahead}`, 'g');
  return source.replace(call, (whole, resolve, at: number) =>
    NOT_A_CALL_OF_IT.test(source.slice(Math.max(0, at - 12), at)) ? whole : `import${resolve ? RESOLVE : REQUIRE}(`,
  );
}

function unspell(expression: string): string {
  return expression.replaceAll(`import${REQUIRE}(`, 'require(').replaceAll(`import${RESOLVE}(`, 'require.resolve(');
}

function parse(
  text: string,
  declared: Scan['kind'] | undefined,
): { text: string; errors: ParseResult['errors']; result: ParseResult } {
  const result = parseSync('module.js', text, { sourceType: declared ?? 'unambiguous', preserveParens: false });
  const { errors } = result;
  // A script may not `return` at its top, and CommonJS may.
  if (errors.length > 0 && declared === undefined && !result.module.hasModuleSyntax) return parse(text, 'commonjs');
  return { text, errors, result };
}

/** Gives the line of each offset, which must be asked for in rising order. */
function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let next = text.indexOf('\n');
  return (offset) => {
    for (; next !== -1 && next < offset; next = text.indexOf('\n', next + 1)) line++;
    return line;
  };
}
