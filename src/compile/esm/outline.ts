// A syntax tree costs many times what V8 spends on a module, and little of it matters to linking. So brackets whose
// contents surely do not are emptied before the parse. V8 still checks their syntax, when it compiles the script.

import { matchesAt } from '../../host/text.js';
import { Abridged } from '../abridged.js';
import { bytesOf, endsHead, type Masked, openerOf } from '../mask.js';
import { findMentions, type Watched } from './mentions.js';

/** What a pair of brackets is taken for. Emptied, each is inert only if it was so in full. */
export type Gap = 'function' | 'call' | 'class' | 'subclass' | 'literal';

export interface Outline {
  readonly text: string;
  /** By where they end in `text`. They are guesses: the outline holds only if the parser finds each to be right. */
  readonly gaps: ReadonlyMap<number, Gap>;
  /** For each import that the gaps may name: whether they only read members of it by name. */
  readonly imports: ReadonlyMap<string, boolean>;
  originOf(position: number): number;
}

const OPENER = /[({[]/g;
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '{': '}', '[': ']' };
const CONTROL = 'if|for|while|switch|catch|await|extends';
const OPERATORS = 'return|typeof|instanceof|in|of|new|delete|void|throw|case|default|do|else|yield';
const AFTER_ARROW = /(?<==>\s*)/y;
const AFTER_PARENTHESIS = /(?<=\)\s*)/y;
const STARTS_PARAMETERS = new RegExp(
  String.raw`(?<=[\w$\]'"*]\s*)(?<!(?:(?<![\w$])(?:${CONTROL})|(?:\.|\b(?:extends|new)\s)\s*[\w$]+)\s*)`,
  'y',
);
const STARTS_ARGUMENTS = new RegExp(
  String.raw`(?<=[\w$\]] ?)(?<!(?<![\w$.])(?:${CONTROL}|${OPERATORS}|import|eval) ?)`,
  'y',
);
const ENDS_PARAMETERS = /\s*(?:\{|=>)/y;
const STARTS_CLASS = /(?<=(?<![\w$.])class(?:\s+[\w$]+)?(\s+extends\s+[\w$.]+)?\s*)/y;
const ACTIVE_MEMBER = /[[@]|\b(?:static|accessor)\b/;
const STARTS_VALUE = /(?<=(?:[=(,[]|[{,]\s*[\w$'"]+\s*:)\s*)/y;
const PRIMITIVE = String.raw`(?:-?\d\w*(?:\.\d+)?|""|''|true|false|null|![01])`;
const DATA = new RegExp(
  String.raw`(?:(?:\s*(?:[[{]|(?:[\w$]+|""|'')\s*:))*\s*(?:(?:${PRIMITIVE}|[\]}])[\s\]}]*)?(?:,|$)){1,100}`,
  'y',
);
const STARTS_WITH_CALL = /^(?:[^(=]{0,200}?:|\[(?:[^(={]{0,200}?,)?)\s*(?!function|async)[\w$.]+\(/;
const SHORTEST_LITERAL = 60;
/** Each bracket around a stop is followed up to it. Past this many, no more are tried, so that time stays linear. */
const DEEPEST = 64;

export function outline(source: string, masked: Masked, watched: Watched): Outline {
  const { code, comments, doubts } = masked;
  const { stops, stopsOutsideFunctions, stopsInArrows, reads } = findMentions(code, watched);
  const inFunction = cursor([...stops, ...doubts]);
  const inArrow = cursor(stopsInArrows);
  const outside = cursor(stopsOutsideFunctions);

  const bytes = bytesOf(code);
  const abridged = new Abridged(source);
  const gaps = new Map<number, Gap>();
  const imports = new Map<string, boolean>();
  const sure = masked.originOf(doubts.reduce((a, b) => Math.min(a, b), code.length));
  let comment = 0;
  const dropComments = (limit: number): void => {
    for (let each = comments[comment]; each && each[0] < Math.min(limit, sure); each = comments[++comment]) {
      if (each[0] >= abridged.taken) abridged.replace(each[0], each[1], each[2]);
    }
  };

  let read = 0;
  /** The ends of the brackets around this place that were followed and kept. */
  const kept: number[] = [];
  for (let at = 0; matchesAt(OPENER, code, at); ) {
    at = OPENER.lastIndex;
    const start = at - 1;
    const gap = gapAt(code, start);
    while ((kept.at(-1) ?? at) < at) kept.pop();
    if (gap === undefined || kept.length > DEEPEST) continue;
    let limit = Math.min(inFunction(start), code.length);
    if (gap !== 'function' || matchesAt(AFTER_ARROW, code, start)) limit = Math.min(limit, inArrow(start));
    if (gap !== 'function') limit = Math.min(limit, outside(start));
    const end = closerOf(bytes, start, limit);
    const filler = end < limit ? fillerOf(gap, code, bytes, start, end) : undefined;
    if (filler === undefined) {
      kept.push(end);
      continue;
    }
    const from = masked.originOf(start) + 1;
    dropComments(from);
    gaps.set(abridged.replace(from, masked.originOf(end), filler) + 1, gap);
    for (let each = reads[read]; each !== undefined && each[0] < end; each = reads[++read]) {
      if (each[0] > start) imports.set(each[1], each[2] && imports.get(each[1]) !== false);
    }
    at = end;
  }
  dropComments(source.length);
  return { text: abridged.text(), gaps, imports, originOf: (position) => abridged.originOf(position) };
}

function gapAt(code: string, start: number): Gap | undefined {
  const opener = code[start];
  if (code[start + 1] === CLOSERS[opener as string]) return undefined;
  if (opener === '(') {
    const isCall = code[start - 1] === ')' ? !endsHead(code, start - 1) : matchesAt(STARTS_ARGUMENTS, code, start);
    return isCall ? 'call' : undefined;
  }
  if (opener === '{') {
    if (matchesAt(AFTER_ARROW, code, start)) return 'function';
    if (matchesAt(AFTER_PARENTHESIS, code, start)) {
      const parameters = openerOf(code, code.lastIndexOf(')', start));
      return parameters !== -1 && matchesAt(STARTS_PARAMETERS, code, parameters) ? 'function' : undefined;
    }
    STARTS_CLASS.lastIndex = start;
    const head = STARTS_CLASS.exec(code);
    if (head !== null) return head[1] === undefined ? 'class' : 'subclass';
  }
  return matchesAt(STARTS_VALUE, code, start) ? 'literal' : undefined;
}

/** What may stand for the contents of these brackets. */
function fillerOf(gap: Gap, code: string, bytes: Uint8Array, start: number, end: number): string | undefined {
  if (gap === 'call') return matchesAt(ENDS_PARAMETERS, code, end + 1) ? undefined : '';
  if (gap === 'class') return ACTIVE_MEMBER.test(membersOf(code, bytes, start, end)) ? undefined : '';
  if (gap !== 'literal') return '';
  if (end - start < SHORTEST_LITERAL) return undefined;
  const literal = code.slice(start, end + 1);
  // A spread is not inert, as a call is not.
  if (STARTS_WITH_CALL.test(literal)) return '...0';
  let at = 0;
  while (at < literal.length && matchesAt(DATA, literal, at)) at = DATA.lastIndex;
  return at === literal.length ? '' : undefined;
}

/** A class's body without what is in braces or parentheses. */
function membersOf(code: string, bytes: Uint8Array, start: number, end: number): string {
  let text = '';
  for (let at = start + 1; at < end; ) {
    const next = matchesAt(OPENER, code, at) ? Math.min(OPENER.lastIndex, end) : end;
    text += code.slice(at, next);
    at = next < end ? closerOf(bytes, next - 1, end) : end;
  }
  return text;
}

/** Where the bracket that opens at `start` closes, or `limit` if not before that. */
function closerOf(bytes: Uint8Array, start: number, limit: number): number {
  const opener = bytes[start] as number;
  const closer = opener + (opener === 40 ? 1 : 2);
  for (let at = start, depth = 0; at < limit; at++) {
    const character = bytes[at];
    if (character === opener) depth++;
    else if (character === closer && --depth === 0) return at;
  }
  return limit;
}

/** Gives the first of `positions` past each of some rising ones. */
function cursor(positions: number[]): (position: number) => number {
  positions.sort((a, b) => a - b).push(2 ** 29);
  let next = 0;
  return (position) => {
    while ((positions[next] as number) <= position) next++;
    return positions[next] as number;
  };
}
