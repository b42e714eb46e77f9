import type { Syntax } from '../../compile/syntax.js';
import type { Transformed } from '../../compile/typescript.js';
import { checksumOf } from '../../files/archive-codec.js';

/** What the packer found out about one module with a parser and a compiler, which a pack does not carry. */
export interface ModuleNote {
  /** Of the JavaScript that the next two describe, since a hook may give the loader another text for the file. */
  readonly fingerprint: string;
  readonly importCalls?: ReturnType<Syntax['importCalls']>;
  readonly analysis?: ReturnType<Syntax['analyse']>;
  readonly typeScript?: Transformed;
}

/** The tools' bundles that a pack carries, by their paths in `dist`. */
export const TOOLS = {
  resolver: 'tools/resolver.js',
  lexer: 'pack/lexer.js',
  typeScriptResolver: 'pack/typescript-resolver.js',
} as const;

const MAP_COMMENT = '\n//# sourceMappingURL=data:';

/** The loader adds an inline source map to compiled TypeScript, which changes nothing that a note says. */
export function fingerprintOf(source: string): string {
  const last = source.lastIndexOf('\n');
  const code =
    source.startsWith(MAP_COMMENT, last) && !/[\r\u2028\u2029]/.test(source.slice(last))
      ? source.slice(0, last)
      : source;
  return `${code.length} ${checksumOf(code)}`;
}
