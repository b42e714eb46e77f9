import type { ParseResult, ParserOptions } from 'oxc-parser';
import { hasLongChain } from '../../compile/chains.js';
import { analyse } from '../../compile/esm/analyse.js';
import { LONGEST_PARSED, type Syntax } from '../../compile/syntax.js';
import { debug } from '../../host/debug.js';
import { withoutBom } from '../../host/text.js';
import type { OpenAddon } from './installed.js';
import { commonJsExports } from './lexer.js';
import { parserFrom } from './oxc.js';

export function create(open: OpenAddon): Syntax {
  const parseSync = parserFrom(open);
  const parse = (filename: string, source: string, options: ParserOptions): ParseResult | undefined => {
    if (source.length > LONGEST_PARSED || hasLongChain(source))
      return void debug?.(`not parsing ${filename}: it is too long`);
    try {
      const result = parseSync(filename, source, { lang: 'js', preserveParens: true, ...options });
      return result.errors.length === 0 ? result : undefined;
    } catch (error) {
      debug?.(`no parser: ${(error as Error).message}`);
      return undefined;
    }
  };
  return {
    importCalls(source, filename) {
      const calls = parse(filename, source, { sourceType: 'commonjs' })?.module.dynamicImports;
      const isPlain = calls?.every(
        ({ start, moduleRequest }) => !/^import\s*\./.test(source.slice(start, moduleRequest.start)),
      );
      return isPlain ? calls?.map(({ start }) => start) : undefined;
    },
    analyse(text, filename) {
      const source = withoutBom(text);
      const result = parse(filename, source, { sourceType: 'module', showSemanticErrors: true });
      try {
        return result && analyse(result.program, source);
      } catch (error) {
        // Nested too deeply for the stack.
        if (error instanceof RangeError) return undefined;
        throw error;
      }
    },
    commonJsExports,
  };
}
