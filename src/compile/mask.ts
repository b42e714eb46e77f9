import { matchesAt } from '../host/text.js';
import { Abridged } from './abridged.js';

/** `jsx` is TypeScript with JSX. Only JavaScript is masked exactly. */
export type Dialect = 'js' | 'ts' | 'jsx';

type Comment = readonly [start: number, end: number, space: string];

export interface Masked {
  /** Each comment is one white space, and each string, template or regular expression has only its ends. */
  readonly code: string;
  /** As they stand in the source, with the white space of each. */
  readonly comments: readonly Comment[];
  /** The slashes in `code` that only a parser can tell to divide or to start a regular expression. What follows may be wrong. */
  readonly doubts: readonly number[];
  originOf(position: number): number;
}

const STARTS_TEXT = /['"`/]/g;
const STARTS_TEXT_OR_BRACE = /['"`/{}]/g;
// Each stops after 1,000 escapes, since V8 keeps a way back to every turn of a group.
const IN_QUOTES = /[^"\\\n\r]*(?:\\(?:\r\n|[\s\S])[^"\\\n\r]*){0,1000}/y;
const IN_APOSTROPHES = /[^'\\\n\r]*(?:\\(?:\r\n|[\s\S])[^'\\\n\r]*){0,1000}/y;
const IN_TEMPLATE = /[^`\\$]*(?:(?:\\[\s\S]|\$(?!\{))[^`\\$]*){0,1000}/y;
const IN_CLASS = /[^\]\\\n\r]*(?:\\.[^\]\\\n\r]*){0,1000}/y;
const IN_PATTERN = /[^/[\\\n\r]*(?:\\.[^/[\\\n\r]*){0,1000}/y;
const REST_OF_LINE = /.*/y;
const LINE_BREAK = /[\n\r\u2028\u2029]/;
const SPACE = /\s/;
const ENDS_OPERAND = /[\w$\]'"`\u0080-\uffff]/;
const KEYWORD_BEFORE =
  /(?<=(?<![\w$#\u0080-\uffff])(return|typeof|instanceof|in|of|new|delete|void|throw|case|default|do|else|yield|await|extends))/y;
const CONTROL_BEFORE = /(?<=(?<![\w$])(?:if|for|while|with|await)\s*)/y;
const USE_OF_PATTERN = /[a-z]*\s*\.(?:test|exec)\(/y;
/** How far back an opening bracket is looked for. */
const REACH = 1000;

/** A byte for each character. V8 compiles a loop over a string anew for each way in which it keeps strings. */
export function bytesOf(code: string): Uint8Array {
  return Buffer.from(code.replace(/[\u0080-\uffff]/g, '@'), 'latin1');
}

/** Where the bracket that closes at `index` in masked code opens, or -1 if that is far. */
export function openerOf(code: string, index: number): number {
  const closer = code.charCodeAt(index);
  const opener = closer - (closer === 41 ? 1 : 2);
  for (let at = index, depth = 0; at >= 0 && at > index - REACH; at--) {
    const character = code.charCodeAt(at);
    if (character === closer) depth++;
    else if (character === opener && --depth === 0) return at;
  }
  return -1;
}

/** Whether the parenthesis that closes at `index` in masked code may end the head of an `if` or a loop. */
export function endsHead(code: string, index: number): boolean {
  const opener = openerOf(code, index);
  return opener === -1 || matchesAt(CONTROL_BEFORE, code, opener);
}

/** Takes the comments and literals out of a source, so that patterns see only code. It is many times quicker than a parse. */
export function mask(source: string, dialect: Dialect = 'js'): Masked {
  const scanner = new Scanner(source, dialect);
  scanner.run();
  const { abridged, comments, doubts, divisions } = scanner;
  const code = abridged.text();
  for (const slash of divisions) if (endsHead(code, code.lastIndexOf(')', slash))) doubts.push(slash);
  return { code, comments, doubts, originOf: (position) => abridged.originOf(position) };
}

class Scanner {
  readonly abridged: Abridged;
  readonly comments: Comment[] = [];
  readonly doubts: number[] = [];
  /** Those after a parenthesis, which are right unless that ends the head of a statement. */
  readonly divisions: number[] = [];
  readonly #source: string;
  readonly #dialect: Dialect;
  /** The last slash that closed a regular expression. */
  #patternEnd = -1;

  constructor(source: string, dialect: Dialect) {
    this.abridged = new Abridged(source);
    this.#source = source;
    this.#dialect = dialect;
  }

  run(): void {
    const source = this.#source;
    /** For each brace that is open within a template, whether it starts a substitution. */
    const braces: boolean[] = [];
    let at = source.startsWith('#!') ? this.#comment(0, this.#skip(REST_OF_LINE, 0)) : 0;
    for (;;) {
      const starts = braces.length > 0 ? STARTS_TEXT_OR_BRACE : STARTS_TEXT;
      if (!matchesAt(starts, source, at)) return;
      at = starts.lastIndex;
      const character = source[at - 1];
      if (character === '/') at = this.#slash(at - 1);
      else if (character === '"' || character === "'") at = this.#string(at, character);
      else if (character === '{') braces.push(false);
      else if (character === '`' || braces.pop()) {
        at = this.#hide(at, this.#skip(IN_TEMPLATE, at)) + 1;
        if (source[at - 1] !== '$') continue;
        braces.push(true);
        at++;
      }
    }
  }

  #string(start: number, quote: string): number {
    const end = this.#skip(quote === '"' ? IN_QUOTES : IN_APOSTROPHES, start);
    const isProse = this.#dialect === 'jsx' && /\w/.test(this.#source[start - 2] ?? '');
    return this.#source[end] !== quote || isProse ? start : this.#hide(start, end) + 1;
  }

  #slash(at: number): number {
    const source = this.#source;
    if (source[at + 1] === '*') {
      const end = source.indexOf('*/', at + 2);
      return this.#comment(at, end === -1 ? source.length : end + 2);
    }
    if (source[at + 1] === '/') {
      const isAddress = this.#dialect === 'jsx' && source[at - 1] === ':';
      return isAddress ? at + 2 : this.#comment(at, this.#skip(REST_OF_LINE, at));
    }
    const before = this.#before(at);
    const verdict = this.#verdict(before, at);
    let end = verdict === 'divides' ? -1 : this.#endOfPattern(at);
    if (end !== -1 && verdict === 'either') {
      if (!matchesAt(USE_OF_PATTERN, source, end + 1)) end = -1;
      (end === -1 && source[before] === ')' ? this.divisions : this.doubts).push(this.abridged.positionOf(at));
    }
    if (end === -1) return at + 1;
    this.#patternEnd = this.#hide(at + 1, end);
    return end + 1;
  }

  /** What the token that ends at `before` says of the slash at `at`. */
  #verdict(before: number, at: number): 'divides' | 'starts' | 'either' {
    const source = this.#source;
    const last = source[before] ?? ';';
    if (this.#dialect !== 'js' && (last === '<' || (last === '!' && /[\w$)\]]/.test(source[before - 1] ?? ''))))
      return 'divides';
    if (last === ')' || last === '}' || ((last === '+' || last === '-') && source[before - 1] === last))
      return 'either';
    if (last === '.') return source[before - 1] === '.' ? 'starts' : 'divides';
    if (before !== this.#patternEnd && !ENDS_OPERAND.test(last)) return 'starts';
    KEYWORD_BEFORE.lastIndex = before + 1;
    const keyword = KEYWORD_BEFORE.exec(source)?.[1];
    if (keyword !== undefined)
      return keyword === 'of' || source[this.#before(before + 1 - keyword.length)] === '.' ? 'either' : 'starts';
    // A line break ends `let x` and `break`, whatever follows.
    return last > '\u007f' || LINE_BREAK.test(source.slice(before, at)) ? 'either' : 'divides';
  }

  /** The slash that closes a regular expression, or -1 if the line has none. */
  #endOfPattern(start: number): number {
    let at = this.#skip(IN_PATTERN, start + 1);
    while (this.#source[at] === '[') at = this.#skip(IN_PATTERN, this.#skip(IN_CLASS, at));
    return this.#source[at] === '/' ? at : -1;
  }

  /** The last character of code before `index`. */
  #before(index: number): number {
    let last = this.comments.length - 1;
    while ((this.comments[last]?.[0] ?? -1) >= index) last--;
    for (let at = index - 1; ; at--) {
      if (this.comments[last]?.[1] === at + 1) at = (this.comments[last--] as Comment)[0];
      else if (!SPACE.test(this.#source[at] ?? '')) return at;
    }
  }

  #skip(pattern: RegExp, start: number): number {
    let at = start;
    while (matchesAt(pattern, this.#source, at) && pattern.lastIndex - at >= 1000) at = pattern.lastIndex;
    return Math.max(at, pattern.lastIndex);
  }

  #comment(start: number, end: number): number {
    const space = LINE_BREAK.test(this.#source.slice(start, end)) ? '\n' : ' ';
    this.comments.push([start, end, space]);
    this.abridged.replace(start, end, space);
    return end;
  }

  #hide(start: number, end: number): number {
    this.abridged.replace(start, end, '');
    return end;
  }
}
