import * as nodeModule from 'node:module';

/** The text that this Node would run for a TypeScript file, with every position kept; undefined if it would refuse. */
export function stripAsNode(source: string): string | undefined {
  // The public function warns that it is experimental. Node's loader does the same work without a word.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return nodeModule.stripTypeScriptTypes(source);
  } catch {
    return undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}
