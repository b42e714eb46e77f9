import { Script } from 'node:vm';
import { IMPORT, withImportsAs, withOwnImporters } from './import-calls.js';

/** The lines of wrapper that come before a module's first line. */
export const WRAPPER_LINES = 1;

const FUNCTION = '(function (exports, require, module, __filename, __dirname) {\n';

/**
 * The script for a CommonJS source. Its value is an array of one function: the module's, or, if it
 * calls `import()` (at the offsets `importCalls`), one that takes an `import` function and gives the module's. The array makes a stray
 * `})` in the source a syntax error, as it is to Node.
 */
export function wrapCommonJs(source: string, importCalls: readonly number[]): string {
  const redirected = withOwnImporters(source);
  const offsets = importCalls.toSorted((a, b) => a - b);
  const body = withImportsAs(redirected ?? source, offsets, IMPORT);
  return `[${redirected !== undefined || offsets.length > 0 ? `${IMPORT}=>` : ''}${FUNCTION}${body}\n})]`;
}

/** What a source's failure to compile as CommonJS says of its being an ES module, by Node's rules of detection. */
export function moduleSyntaxIn({ message }: Error): 'surely' | 'if it parses' | 'no' {
  if (/^(Cannot use import statement|Unexpected token 'export'|Cannot use 'import\.meta')/.test(message))
    return 'surely';
  const redeclared = /^Identifier '(module|exports|require|__filename|__dirname)' has already been declared/;
  return redeclared.test(message) || /^(await is only valid|[Mm]issing [)}]|Unexpected)/.test(message)
    ? 'if it parses'
    : 'no';
}

/** Syntax detection with no parser but V8, for a source that is taken to be valid. */
export function formatOf(source: string): 'module' | 'commonjs' {
  try {
    new Script(wrapCommonJs(source, []));
    return 'commonjs';
  } catch (error) {
    return moduleSyntaxIn(error as Error) === 'no' ? 'commonjs' : 'module';
  }
}
