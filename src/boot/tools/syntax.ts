import { parse as lex } from 'cjs-module-lexer';
import type { ParseResult, ParserOptions } from 'oxc-parser';
import { analyse } from '../../compile/esm/analyse.js';
import type { Syntax } from '../../compile/syntax.js';
import { debug } from '../../host/debug.js';
import type { OpenAddon } from './installed.js';
import { parserFrom } from './oxc.js';

export function create(open: OpenAddon): Syntax {
  const parseSync = parserFrom(open);
  const parse = (filename: string, source: string, options: ParserOptions): ParseResult | undefined => {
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
    analyse(source, filename) {
      const result = parse(filename, source, { sourceType: 'module', showSemanticErrors: true });
      return result && analyse(result.program, source);
    },
    commonJsExports(source) {
      try {
        const { exports, reexports } = lex(source);
        return [exports, reexports];
      } catch {
        return [[], []];
      }
    },
  };
}
