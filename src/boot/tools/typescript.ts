import { guarded } from '../../compile/nesting.js';
import type { TypeScriptTool } from '../../runtime/tools.js';
import type { OpenAddon } from './installed.js';
import { parserFrom } from './oxc.js';
import { resolveFrom, transformFile } from './typescript-files.js';

export function create(open: OpenAddon): TypeScriptTool {
  const parseSync = parserFrom(open);
  return {
    resolve: resolveFrom,
    transform(...args) {
      const { transformSync } = open<typeof import('oxc-transform')>('oxc-transform');
      return transformFile({ transformSync: guarded(transformSync), parseSync }, ...args);
    },
  };
}
