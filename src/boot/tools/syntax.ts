import type { ParseResult, ParserOptions } from 'oxc-parser';
import { analyse } from '../../compile/esm/analyse.js';
import { LONGEST_OUTLINED, LONGEST_PARSED, type Syntax } from '../../compile/syntax.js';
import { debug } from '../../host/debug.js';
import { withoutBom } from '../../host/text.js';
import type { OpenAddon } from './installed.js';
import { commonJsExports } from './lexer.js';
import { parserFrom } from './oxc.js';

const AS_MODULE: ParserOptions = { sourceType: 'module', showSemanticErrors: true };

export function create(open: OpenAddon): Syntax {
  const parseSync = parserFrom(open);
  const parse = (filename: string, source: string, options: ParserOptions): ParseResult | undefined => {
    if (source.length > LONGEST_PARSED) return void debug?.(`not parsing ${filename}: it is too long`);
    try {
      const result = parseSync(filename, source, { lang: 'js', preserveParens: true, ...options });
      return result.errors.length === 0 ? result : undefined;
    } catch (error) {
      debug?.(`not parsing ${filename}: ${(error as Error).message}`);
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
    isModule: (source, filename) => parse(filename, withoutBom(source), AS_MODULE) !== undefined,
    analyse(source, filename) {
      if (source.length > LONGEST_OUTLINED) return undefined;
      try {
        return analyse(withoutBom(source), (text) => parse(filename, text, AS_MODULE)?.program);
      } catch (error) {
        // Nested too deeply for the stack.
        if (error instanceof RangeError) return undefined;
        throw error;
      }
    },
    commonJsExports,
  };
}
