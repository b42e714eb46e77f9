import type { Analysis } from './esm/record.js';

/** What takes a parser to find out. A pack has none, and answers from what was found when it was made. */
export interface Syntax {
  /** The offsets of a CommonJS source's `import()` calls. Undefined if it cannot tell. */
  importCalls(source: string, filename: string): readonly number[] | undefined;
  /** Whether the source is a valid ES module. */
  isModule(source: string, filename: string): boolean;
  /** Undefined for a source that cannot be made a function, or that has a syntax error which V8 might not find in it. */
  analyse(source: string, filename: string): Analysis | undefined;
  /** The names that Node finds a CommonJS source to export, and the requests whose exports it passes on. */
  commonJsExports(source: string): readonly [names: readonly string[], reexports: readonly string[]];
}

/** A syntax tree takes up to 150 bytes for each character, so Node's own loader gets a module with a longer outline. */
export const LONGEST_PARSED = 2 ** 22;
export const LONGEST_OUTLINED = 2 ** 26;
