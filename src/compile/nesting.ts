// oxc recurses with no limit, and an overflow of the native stack ends the process. So no source reaches it before
// the stack that it needs has been estimated. The costs are in bytes: the most that the parser or the transformer was
// seen to take for one more level.
import { builtin } from '../host/builtin.js';
import { codedError } from '../host/errors.js';
import { type Dialect, mask, matchesAt } from './mask.js';

const BRACKET = 2400;
/** An assignment, an arrow, a branch or a label, whose rest is nested in it. */
const HEAD = 1600;
/** Any other operator, a call or a member. V8 keeps a chain of these flat, and oxc nests it. */
const LINK = 360;

/** Of each megabyte of a thread's stack, the part that is left to oxc. */
const SHARE = 0.75 * 2 ** 20;
const MAIN_STACK_MB = 8;
const WORKER_STACK_MB = 4;
const LONGEST_COUNTED = 30_000;

const CONTROL = 'if|for|while|with|do';
const HEADS = `${CONTROL}|yield|extends|keyof|readonly`;
const KEYWORDS = `${HEADS}|else|new|await|typeof|void|delete|in|instanceof|as|satisfies`;
const DEEPENS = new RegExp(String.raw`[-+*/%&|^<=>!~?.:([{\`]|\b(?:${KEYWORDS})\b`, 'g');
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
  // Most sources have too few operators and brackets, wherever those stand.
  if (source.length * BRACKET < least) return false;
  if (source.length < LONGEST_COUNTED && (source.match(DEEPENS)?.length ?? 0) * BRACKET < least) return false;
  const needed = stackFor(mask(source, dialect).code, dialect);
  return (
    needed > least && needed > (builtin('node:worker_threads').resourceLimits.stackSizeMb ?? MAIN_STACK_MB) * SHARE
  );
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
