import { parse } from 'cjs-module-lexer';
import type { Syntax } from '../../compile/syntax.js';

export const commonJsExports: Syntax['commonJsExports'] = (source) => {
  try {
    const { exports, reexports } = parse(source);
    return [exports, reexports];
  } catch {
    return [[], []];
  }
};
