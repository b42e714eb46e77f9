// oxc recurses with no limit, and an overflow of the native stack ends the process. So no source reaches it before
// the stack that it needs has been estimated. The costs are in bytes: the most that the parser or the transformer was
// seen to take for one more level.
import { builtin } from '../host/builtin.js';
import { codedError } from '../host/errors.js';
import { matchesAt } from '../host/text.js';
import { bytesOf, type Dialect, mask } from './mask.js';

const BRACKET = 2400;
/** An assignment, an arrow, a branch or a label, whose rest is nested in it. */
const HEAD = 1600;
/** Any other operator, a call or a member. V8 keeps a chain of these flat, and oxc nests it. */
const LINK = 360;

/** Of each megabyte of a thread's stack, the part that is left to oxc. */
const SHARE = 0.75 * 2 ** 20;
const MAIN_STACK_MB = 8;
const WORKER_STACK_MB = 4;

const CONTROL = 'if|for|while|with|do';
const HEADS = `${CONTROL}|yield|extends|keyof|readonly`;
const KEYWORDS = `${HEADS}|else|new|await|typeof|void|delete|in|instanceof|as|satisfies`;
const IS_CONTROL = new Set(CONTROL.split('|'));
const IS_HEAD = new Set([...HEADS.split('|'), '=', '=>', ':']);
const TOKEN = new RegExp(
  [
    String.raw`[=!]==?|(?<![<>])[<>]=|=>|\?[?.]|&&|\|\||<\/|\/>|\(\)|[-+*/%&|^<=>!~?.:()[\]{},;\`]|\n(?=[ \t]*[\w$#@'"])`,
    String.raw`\b(?<![$.#])(?:${KEYWORDS}|case|type(?= +[\w$]+ *[=<]))\b|\b(?:namespace|module) +[\w$]+ *\.[\w$. ]+`,
  ].join('|'),
  'g',
);
const GOES_ON = /\s*(?:else|while|catch|finally|in|instanceof|as|satisfies|extends)\b/y;
const STARTS_STATEMENT = /[ \t]*[\w$#@'"]/y;
const ENDS_WITH_OPERAND = /(?<=[\w$'"`)\]}>]\s*)/y;
const STARTS_ANGLE = /[\w$>{[(]/y;

export function tooDeep(filename: string): Error {
  const message = `${filename} is nested too deeply for Corelode to parse. Split its deepest expression or its longest chain of operators, or move such data to a JSON file.`;
  return codedError('ERR_CORELODE_TOO_DEEP', message, 'RangeError');
}

/** One of oxc's functions, made to throw where it might have ended the process. */
export function guarded<F extends (filename: string, source: string, options?: never) => unknown>(call: F): F {
  return ((filename: string, source: string, options?: { lang?: string }) => {
    const language = options?.lang ?? filename;
    if (isTooDeep(source, language.endsWith('sx') ? 'jsx' : language.endsWith('ts') ? 'ts' : 'js'))
      throw tooDeep(filename);
    return call(filename, source, options as never);
  }) as F;
}

/** Whether oxc could overflow this thread's stack on `source`. */
export function isTooDeep(source: string, dialect: Dialect = 'js'): boolean {
  const least = WORKER_STACK_MB * SHARE;
  if (source.length * BRACKET < least) return false;
  const { code } = mask(source, dialect);
  if (dialect !== 'jsx' && mostSteps(bytesOf(`${code})`), code.length, dialect === 'js') * BRACKET < least)
    return false;
  const needed = stackFor(code, dialect);
  return (
    needed > least && needed > (builtin('node:worker_threads').resourceLimits.stackSizeMb ?? MAIN_STACK_MB) * SHARE
  );
}

/**
 * A quick bound on how many levels deep code is, which settles nearly every file. Each mark counts as one, and so does
 * each word that a space follows. Only a semicolon, and a comma within `()` or `[]`, are known to end an expression.
 */
function mostSteps(bytes: Uint8Array, length: number, commasEnd: boolean): number {
  const outer: number[] = [];
  let opener = 123;
  let run = 0;
  let inner = 0;
  let height = 0;
  let isInWord = false;
  // The byte past the end closes what is left open.
  for (let at = 0; at < length || outer.length > 0; at++) {
    const character = bytes[Math.min(at, length)] as number;
    const wasInWord = isInWord;
    const letter = character | 32;
    isInWord = (letter >= 97 && letter <= 122) || (character >= 48 && character <= 57) || character === 95;
    if (isInWord || (character <= 32 && !wasInWord)) continue;
    if (character === 40 || character === 91 || character === 123) {
      outer.push(opener, run + 1, inner, height);
      opener = character;
      run = inner = height = 0;
    } else if ((character === 41 || character === 93 || character === 125) && outer.length > 0) {
      const closed = Math.max(height, run + inner) + 1;
      height = outer.pop() as number;
      inner = Math.max(outer.pop() as number, closed);
      run = outer.pop() as number;
      opener = outer.pop() as number;
    } else if (character === 59 ? !mayGoOn(bytes, at + 1) : character === 44 && commasEnd && opener !== 123) {
      height = Math.max(height, run + inner);
      run = inner = 0;
    } else run++;
  }
  return Math.max(height, run + inner);
}

/** Whether the next word starts as `else` or `while` does. */
function mayGoOn(bytes: Uint8Array, from: number): boolean {
  let at = from;
  while ((bytes[at] as number) <= 32) at++;
  return bytes[at] === 119 || (bytes[at] === 101 && bytes[at + 1] === 108);
}

/** What stands between two brackets. */
class Level {
  readonly opener: string;
  /** The cost of the statement so far, and the part of that which a comma does not end. */
  run = 0;
  control = 0;
  /** A union of types is flat. */
  isType = false;
  /** The greatest cost of a bracket in this statement, and of a statement. */
  inner = 0;
  height = 0;

  constructor(opener: string) {
    this.opener = opener;
  }

  endExpression(): void {
    this.height = Math.max(this.height, this.run + this.inner);
    this.run = this.control;
    this.inner = 0;
  }

  endStatement(): void {
    this.control = 0;
    this.isType = false;
    this.endExpression();
  }
}

function stackFor(code: string, dialect: Dialect): number {
  const outer: Level[] = [];
  let level = new Level('');
  const open = (opener: string): void => {
    outer.push(level);
    level = new Level(opener);
  };
  const close = (): void => {
    level.endStatement();
    const { height } = level;
    level = outer.pop() ?? level;
    level.inner = Math.max(level.inner, height + BRACKET);
    level.run += LINK;
  };
  // A `<` may have been a comparison.
  const closeAngles = (): void => {
    while (level.opener === '<' || level.opener === 'tag') close();
  };
  /** The end of the last keyword or head of a statement, after which a line break ends nothing. */
  let pending = -1;
  let last = '';
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(code); match !== null; match = TOKEN.exec(code)) {
    const token = match[0];
    const end = TOKEN.lastIndex;
    if (outer.length * BRACKET > 2 ** 30) return Number.POSITIVE_INFINITY;
    if (token === '\n') {
      if (level.run === 0) continue;
      const isBreak = matchesAt(ENDS_WITH_OPERAND, code, end);
      const isPending = isBreak && pending !== -1 && code.slice(pending, end).trim() === '';
      if (isBreak && !isPending && !matchesAt(GOES_ON, code, end)) level.endStatement();
      continue;
    }
    pending = -1;
    if (token === '(' || token === '[' || token === '{') {
      open(token === '(' && IS_CONTROL.has(last) ? 'head' : token);
    } else if (token === ')' || token === ']' || token === '}') {
      closeAngles();
      if (level.opener === 'head') pending = end;
      if (outer.length > 0) close();
      if (token === '}' && matchesAt(STARTS_STATEMENT, code, end) && !matchesAt(GOES_ON, code, end))
        level.endStatement();
    } else if (token === ',') {
      level.endExpression();
    } else if (token === ';' || token === 'case') {
      while (level.opener === '<') close();
      if (!matchesAt(GOES_ON, code, end)) level.endStatement();
    } else if (token === '<' && dialect !== 'js' && matchesAt(STARTS_ANGLE, code, end)) {
      open(dialect === 'jsx' && !/[\w$]/.test(code[end - 2] ?? '') ? 'tag' : '<');
    } else if (token === '>' && level.opener === '<') {
      close();
    } else if ((token === '</' || token === '/>') && level.opener === 'tag') {
      close();
      if (level.opener === 'tag') level.endStatement();
    } else if (token === 'type') {
      level.isType = dialect !== 'js';
    } else if (token !== '|' || !level.isType) {
      // Each name of `namespace a.b.c` is a level.
      level.run += IS_HEAD.has(token) ? HEAD : token.includes(' ') ? token.length * LINK : LINK;
      if (IS_CONTROL.has(token)) level.control = level.run;
      if (token === '=>' || (token >= 'a' && token < '{')) pending = end;
    }
    if (token !== 'await' || last !== 'for') last = token;
  }
  while (outer.length > 0) close();
  level.endStatement();
  return level.height;
}
