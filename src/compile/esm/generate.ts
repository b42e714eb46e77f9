import { withoutBom } from '../../host/text.js';
import { IMPORT } from '../import-calls.js';
import { applyInPlace } from './edits.js';
import { type Analysis, type Edit, type Shape, Slot, Trait } from './record.js';

export type Setter = (value: unknown) => void;

/** What a module's script is given, to hand its variables to the linker. */
export interface Port {
  /** By slot. The script calls one after each assignment. */
  readonly notify: Setter[];
  /** A setter for each import in the shape's `live`, and a getter for each slot that may change. */
  connect(setters: Setter[], getters: Record<number, () => unknown>): void;
  /** A closed module has run: the value of each slot. */
  finish(values: unknown[]): void;
  /** In an open module, these slots have these values now: a slot, its value, and so on. */
  publish(pairs: unknown[]): object;
  /** Names a function "default". */
  asDefault(fn: unknown): unknown;
}

type Arguments = [imports: unknown[], port: Port, importKeyword: unknown];

/** It runs the module, and gives a promise if that awaits. */
export type ClosedScript = (...args: Arguments) => Promise<void> | undefined;

/**
 * A generator that first yields the body and a function that assigns a late import. After that, each value sent to
 * it initialises the next late import, which until then is in its dead zone. The body is a generator too: its first
 * step hoists, and its second runs the module.
 */
export type OpenScript = (...args: Arguments) => Generator<unknown, void, unknown>;

const ENDS_LINE = /,?[ \t]*(?:[\n\r]|\/\/|$)/y;

function accessorName(number: number): string {
  return 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ$_'[number] ?? `_${number.toString(36)}`;
}

/**
 * The script for an ES module. Imports become variables of a function around its text, so that code which reads them
 * is unchanged and as fast as before. New values are pushed to them, and only assignments to exports are rewritten.
 */
export function generate(text: string, analysis: Analysis, { isOpen, live, late }: Shape): string {
  const source = withoutBom(text);
  const { record, prefix: $, locals, nameless } = analysis;
  const values = analysis.values.map((value, slot) => (isOpen && slot === nameless?.slot ? `${$}d` : value));
  const changing = isOpen ? Slot.live | Slot.settling : Slot.live;
  const edits = [
    ...analysis.edits,
    ...(nameless === undefined ? [] : isOpen ? [nameless.declaration] : nameless.expression),
  ];
  if (source.startsWith('#!')) edits.push([0, 2, '//']);

  const publish = (slots: readonly number[]): string =>
    `${$}p.publish([${slots.map((slot) => `${slot},${slot === nameless?.slot ? `${$}p.asDefault(${$}d)` : values[slot]}`)}])`;
  const variables = new Set([...live, ...late].map((index) => locals[index]));
  const accessors = rewriteWrites(analysis, isOpen, variables, edits);
  for (const [position, isBetweenDeclarators, slots] of isOpen ? analysis.checkpoints : []) {
    let call = publish(slots);
    ENDS_LINE.lastIndex = position;
    // In the middle of a line, a getter's short name moves the rest least.
    if (!ENDS_LINE.test(source)) {
      const key = accessorName(accessors.length);
      accessors.push(`get ${key}(){return ${call}}`);
      call = `${$}.${key}`;
    }
    edits.push([
      position,
      position,
      isBetweenDeclarators ? `,{}=${call}` : `${source[position - 1] === ';' ? '' : ';'}${call};`,
    ]);
  }
  const isLate = new Set(late);
  const declare = (keyword: string, isWanted: (name: string) => boolean): string => {
    const list = locals.flatMap((name, index) =>
      isWanted(name) && !isLate.has(index) ? `${name}=${$}i[${index}]` : [],
    );
    return list.length > 0 ? `${keyword} ${list};` : '';
  };
  let head = declare('const', (name) => !variables.has(name)) + declare('let', (name) => variables.has(name));
  if (values.some((value) => value.startsWith(`${$}d`)) && !(isOpen && nameless)) head += `var ${$}d;`;
  if (accessors.length > 0) head += `const ${$}n=${$}p.notify,${$}={${accessors}};`;
  const getters = values.flatMap((value, slot) =>
    (record.slots[slot] as number) & changing ? `${slot}:()=>${value}` : [],
  );
  if (live.length + getters.length > 0) {
    head += `${$}p.connect([${live.map((index) => `${$}=>{${locals[index]}=${$}}`)}],{${getters}});`;
  }

  const parameters = `${$}i,${$}p,${IMPORT}`;
  const async = record.traits & Trait.awaits ? 'async ' : '';
  if (!isOpen) {
    return `(${async}function(${parameters}){"use strict";${head}\n${applyInPlace(source, edits)}\n;${$}p.finish([${values}])})`;
  }

  const hoisted = [...values.keys()].filter((slot) => (record.slots[slot] as number) & Slot.hoisted);
  const body = `(${async}function*(){${head}${publish(hoisted)};yield;\n${applyInPlace(source, edits)}\n})()`;
  const assign = `(${$}k,${$})=>{switch(${$}k){${late.map((index, at) => `case ${at}:${locals[index]}=${$};break;`).join('')}}}`;
  const initialise = late.map((index) => `let ${locals[index]}=yield;`).join('');
  return `(function*(${parameters}){"use strict";yield[${body},${assign}];${initialise}})`;
}

/** Sends assignments through accessors: to tell the importers of an export, and to refuse for an import. */
function rewriteWrites(analysis: Analysis, isOpen: boolean, variables: ReadonlySet<unknown>, edits: Edit[]): string[] {
  const { prefix: $, values, writes } = analysis;
  const slots = new Map(values.map((name, slot) => [name, slot]));
  const keys = new Map<string, string>();
  const accessors: string[] = [];
  for (const { name, start, end, inFunction, shorthand, named } of writes) {
    const slot = slots.get(name);
    // Nobody can see a closed module's exports until its top level has run.
    if (slot === undefined ? !variables.has(name) : !inFunction && !isOpen) continue;
    let key = keys.get(name);
    if (key === undefined) {
      key = accessorName(accessors.length);
      keys.set(name, key);
      const assign = slot === undefined ? `const ${$}c=0;${$}c=${$}` : `${name}=${$};${$}n[${slot}](${$})`;
      accessors.push(`get ${key}(){return ${name}},set ${key}(${$}){${assign}}`);
    }
    edits.push([start, end, `${shorthand ? `${name}:` : ''}${$}.${key}`]);
    if (named !== undefined && slot !== undefined) edits.push([named, named, `${name}=`]);
  }
  return accessors;
}
