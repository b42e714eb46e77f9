import { parse } from 'cjs-module-lexer';
import type { Syntax } from '../../compile/syntax.js';

const GAP = String.raw`(?:\s|//.*\n|/\*(?:[^*]|\*(?!/))*\*/)*`;
const STRING = String.raw`(?:'[^'\\\n]*'|"[^"\\\n]*")`;
const KEY = `(?:[\\w$]+|${STRING})`;
const REQUIRE = String.raw`require\(\s*${STRING}\s*\)`;
const PLAIN_ENTRY = `(?:${KEY}(?:${GAP}:${GAP}[\\w$]+)?|\\.\\.\\.(?:${REQUIRE}|[\\w$]+))`;
/** The entry of `module.exports = {…}` at which a lexer stops, if it is a `require` or a getter. */
const LAST_ENTRY = new RegExp(
  `(module\\.exports\\s*=\\s*\\{(?:${GAP}${PLAIN_ENTRY}${GAP},)*${GAP})(?:(${KEY})${GAP}:${GAP}(${REQUIRE})|get\\s+(?=[\\w$]))`,
  'g',
);

/** Newer Nodes have a lexer of their own, merve, which no program can call. */
export const commonJsExports: Syntax['commonJsExports'] = (source) => {
  try {
    return process.versions.merve ? lexAsMerve(source) : lex(source);
  } catch {
    return [[], []];
  }
};

function lex(source: string): [string[], string[]] {
  const { exports, reexports } = parse(source);
  return [exports, reexports];
}

/**
 * merve differs in three ways. It takes `key: require(…)` in an exported literal for a re-export too, it does not take
 * a getter there for the name `get`, and it keeps an assigned name that a getter of an unknown form also defines.
 */
function lexAsMerve(source: string): [string[], string[]] {
  const text = source.replace(LAST_ENTRY, (_, before, key, call) => `${before}${key ? `${key}:_,...${call},` : ''}0,`);
  const [names, reexports] = lex(text);
  const assigned = text.includes('defineProperty') ? lex(text.replaceAll('defineProperty', 'hidden'))[0] : [];
  return [[...new Set([...names, ...assigned])], reexports];
}
