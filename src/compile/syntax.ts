import type { Analysis } from './esm/record.js';

/** What takes a parser to find out. A pack has none, and answers from what was found when it was made. */
export interface Syntax {
  /** The offsets of a CommonJS source's `import()` calls. Undefined if it cannot tell. */
  importCalls(source: string, filename: string): readonly number[] | undefined;
  /** Undefined for a source that is not a valid ES module, or that cannot be made a function. */
  analyse(source: string, filename: string): Analysis | undefined;
  /** The names that Node finds a CommonJS source to export, and the requests whose exports it passes on. */
  commonJsExports(source: string): readonly [names: readonly string[], reexports: readonly string[]];
}

/** A syntax tree takes up to 150 bytes for each character, so Node's own loader gets any longer source. */
export const LONGEST_PARSED = 2 ** 22;
