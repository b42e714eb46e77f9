// What patterns can tell of a module's masked code. Each errs towards asking for the syntax tree.

import { matchesAt } from '../../host/text.js';
import { openerOf } from '../mask.js';

/** The variables whose uses must be known. */
export interface Watched {
  readonly imported: ReadonlySet<string>;
  /** Those of `imported` that are `import * as`. */
  readonly namespaces: ReadonlySet<string>;
  /** The exported variables that may be assigned. */
  readonly assignable: ReadonlySet<string>;
}

/** Positions in the masked code. */
export interface Mentions {
  /** What has to be rewritten, what a script takes otherwise than a module, and what it takes scopes to understand. */
  readonly stops: number[];
  /** These mean the same in a module as in its wrapper once any function is around them, and these once one that is no arrow is. */
  readonly stopsOutsideFunctions: number[];
  readonly stopsInArrows: number[];
  /** What may be a read of an import, and whether it only takes a member by name. */
  readonly reads: (readonly [position: number, name: string, isMember: boolean])[];
}

const NOTABLE = /import|eval|arguments|new\s*\.|await|yield|<!--|-->/g;
/** Names that the patterns here could miss. */
const UNUSUAL = /[\\\u0080-\uffff]/g;
const NOT_A_VARIABLE = /(?<=[\w$#]|[^.]\.)/y;
const IN_WORD = /[\w$]/y;
/** A script would refuse this `await` where a module does. */
const BEFORE_OPERAND = / (?!(?:in|instanceof|of|extends)\b)[\w$]/y;
const AFTER_OPERAND = /(?<=[\w$)\]])/y;
const WORD = /(?<![\w$#]|[^.]\.)[A-Za-z_$][\w$]*/g;
/** From this length, a pattern of the names themselves repays the time that it takes to compile. */
const LONG_CODE = 30_000;
const LONGEST_PATTERN = 15_000;

const ASSIGNED_AFTER = /[\s)]*(?:(?:[-+*/%&|^]|\*\*|<<|>>>?|&&|\|\||\?\?)?=(?![=>])|\+\+|--|(?:in|of)\b)/y;
const ASSIGNED_BEFORE = /(?<=(?:\+\+|--|delete)[\s(]*)/y;
const DECLARED = /(?<=(?<![\w$.#])(?:const|let|var) +)/y;
const MEMBER = /\s*\??\.\s*[A-Za-z_$][\w$]*/y;
const PLAIN_MEMBER = /(?<!(?:\+\+|--|delete)[\s(]*[\w$]+)\.[\w$]+[(.;]/y;
const KEY = /(?<=\{\s*|(?<!\bcase\b[^:]{0,200}),\s*)[\w$]+\s*:/y;
const ENDS_TARGET = /[\s)]*[,\]}]/y;
const ENDS_PATTERN = /[\]}]\s*(?:=(?![=>])|(?:in|of)\b)/g;
const INDEXES = /(?<=[\w$\]])(?<!\b(?:return|else|do|case|of|in|yield|throw|default))\[/y;
const DECLARATION =
  /import\b(?<![\w$.#]import)(?!\s*[(.:])([^'"`;]*?)from\s*['"]|export\s*(?:\{([^{}]*)\}(?!\s*from)|(?:default\s+)?(?:async\s+)?(?:var|let|class|function)\b[\s*]*([\w$]+))/g;

/** What a module seems to import and export. It may miss some. */
export function guessWatched(code: string): Watched {
  const imported = new Set<string>();
  const namespaces = new Set<string>();
  const assignable = new Set<string>();
  for (let match = DECLARATION.exec(code); match !== null; match = DECLARATION.exec(code)) {
    const { 1: clause, 2: list, 3: declared } = match;
    const names =
      clause?.match(/[\w$]+(?=\s*(?:[,}]|$))/g) ?? list?.replace(/\bas\s+[\w$]+/g, '').match(/[\w$]+/g) ?? [];
    for (const name of names) (clause === undefined ? assignable : imported).add(name);
    if (clause?.includes('*')) namespaces.add(names.at(-1) as string);
    if (declared !== undefined) assignable.add(declared);
  }
  return { imported, namespaces, assignable };
}

export function findMentions(code: string, watched: Watched): Mentions {
  const found: Mentions = { stops: [], stopsOutsideFunctions: [], stopsInArrows: [], reads: [] };
  for (let at = 0; matchesAt(UNUSUAL, code, at); at = UNUSUAL.lastIndex) found.stops.push(UNUSUAL.lastIndex - 1);
  for (let match = NOTABLE.exec(code); match !== null; match = NOTABLE.exec(code)) {
    const { 0: word, index } = match;
    const end = index + word.length;
    if (word === '<!--' || word === '-->') {
      if (word === '<!--' || !matchesAt(AFTER_OPERAND, code, index)) found.stops.push(index);
    } else if (matchesAt(NOT_A_VARIABLE, code, index)) continue;
    else if (word.startsWith('new')) found.stopsInArrows.push(index);
    else if (matchesAt(IN_WORD, code, end)) continue;
    else if (word === 'arguments') found.stopsInArrows.push(index);
    else if (word === 'yield' || (word === 'await' && matchesAt(BEFORE_OPERAND, code, end)))
      found.stopsOutsideFunctions.push(index);
    else found.stops.push(index);
  }
  if (watched.imported.size + watched.assignable.size > 0) findNames(code, watched, found);
  return found;
}

function findNames(code: string, { imported, namespaces, assignable }: Watched, { stops, reads }: Mentions): void {
  const pattern = (code.length >= LONG_CODE && anyOf([...imported, ...assignable])) || WORD;
  let isInPattern: ((position: number) => boolean) | undefined;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(code); match !== null; match = pattern.exec(code)) {
    const name = match[0];
    const isImport = imported.has(name);
    if (!isImport && !assignable.has(name)) continue;
    const { index } = match;
    const isPlain = matchesAt(PLAIN_MEMBER, code, pattern.lastIndex);
    const isMember = isPlain || matchesAt(MEMBER, code, pattern.lastIndex);
    if (isMember && !isImport) continue;
    if (!isPlain) {
      const end = isMember ? MEMBER.lastIndex : pattern.lastIndex;
      let isAssigned = matchesAt(ASSIGNED_AFTER, code, end) || matchesAt(ASSIGNED_BEFORE, code, index);
      if (isAssigned && matchesAt(DECLARED, code, index)) continue;
      if (!isAssigned && matchesAt(ENDS_TARGET, code, end)) {
        isInPattern ??= patternsIn(code);
        isAssigned = isInPattern(index);
      }
      if (isAssigned) stops.push(index);
      if (isAssigned || !isImport) continue;
    }
    if (isMember || matchesAt(KEY, code, index)) reads.push([index, name, true]);
    else if (namespaces.has(name)) stops.push(index);
    else reads.push([index, name, false]);
  }
}

function anyOf(names: readonly string[]): RegExp | undefined {
  const choices = names.filter((name) => /^[\w$]+$/.test(name)).join('|') || '(?!)';
  if (choices.length > LONGEST_PATTERN) return undefined;
  return new RegExp(String.raw`(?<![\w$#]|[^.]\.)(?:${choices.replaceAll('$', '\\$')})(?![\w$])`, 'g');
}

/** Tells whether each of some rising positions may be within the target of a destructuring assignment. */
function patternsIn(code: string): (position: number) => boolean {
  const ranges: (readonly [start: number, end: number])[] = [];
  for (const { index } of code.matchAll(ENDS_PATTERN)) {
    const start = openerOf(code, index);
    if (start !== -1 && (matchesAt(INDEXES, code, start) || matchesAt(DECLARED, code, start))) continue;
    while ((ranges.at(-1)?.[0] ?? -2) >= start) ranges.pop();
    ranges.push([start, index]);
  }
  let next = 0;
  return (position) => {
    while ((ranges[next]?.[1] ?? position) < position) next++;
    return (ranges[next]?.[0] ?? position) < position;
  };
}
