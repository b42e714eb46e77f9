import { fileURLToPath } from 'node:url';
import type { OxcError } from 'oxc-parser';
import { invalidSyntax } from '../../compile/typescript/syntax-error.js';
import { attempt } from '../../host/attempt.js';
import type { Failure } from '../../runtime/system.js';
import { isInPackage } from './packages.js';
import type { Parse } from './pool.js';

export interface Place {
  readonly file: string;
  readonly line: number | undefined;
}

/** A syntax error's stack begins with its place. Any other has frames. */
const PLACES = /^(?:(?! )(.+):(\d+)$| +at (?:async )?(?:.*? \()?(.+):(\d+):\d+\)?$)/gm;

/**
 * Where an error arose among the registry's files, in the app's own for choice. `textOf` gives undefined for any other
 * file. `missing` is the request that was not found, if that is the error.
 */
export function placeOf(
  error: unknown,
  missing: Failure | undefined,
  textOf: (file: string) => string | undefined,
): Place | undefined {
  const { stack, message } = Object(error) as Partial<Error>;
  const [, json = '', position] = /^(.+?\.json): (?:.*at position (\d+))?/s.exec(String(message)) ?? [];
  const jsonText = textOf(json);
  if (jsonText !== undefined) return { file: json, line: lineAt(jsonText, Number(position ?? faultInJson(jsonText))) };

  const places = Array.from(
    String(stack).matchAll(PLACES),
    ([, first, firstLine, name = first ?? '', line = firstLine]) => ({
      file: name.startsWith('file:') ? fileURLToPath(name) : name,
      line: Number(line),
    }),
  ).filter(({ file }) => textOf(file) !== undefined);
  const place = places.find(({ file }) => !isInPackage(file)) ?? places[0];
  if (missing?.from === undefined || missing.from === place?.file) return place;
  const text = textOf(missing.from) ?? '';
  const offset = Math.max(...['"', "'"].map((quote) => text.indexOf(quote + missing.identifier + quote)));
  return { file: missing.from, line: offset === -1 ? undefined : lineAt(text, offset) };
}

/** Node gives the place of an ES module's syntax error only when it is fatal, so the parser is asked. */
export function syntaxErrorIn(file: string, text: string, parse: Parse): Error | undefined {
  if (!/\.m?js$/.test(file)) return undefined;
  const faultAs = (sourceType: 'module' | 'commonjs'): OxcError | undefined =>
    attempt(() => parse(file, text, { sourceType, showSemanticErrors: true }).errors[0]);
  const fault = faultAs('module');
  return fault && (file.endsWith('.mjs') || faultAs('commonjs')) && invalidSyntax(fault, file, text);
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** V8 gives no position for an unexpected token. It is where the shortest start of the text that has one ends. */
function faultInJson(text: string): number {
  let low = 0;
  let high = text.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (hasUnexpectedToken(text.slice(0, middle + 1).replace(/^\uFEFF/, ' '))) high = middle;
    else low = middle + 1;
  }
  return low;
}

function hasUnexpectedToken(text: string): boolean {
  try {
    JSON.parse(text);
    return false;
  } catch (error) {
    return (error as Error).message.startsWith('Unexpected token');
  }
}
