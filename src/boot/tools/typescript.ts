import { pathToFileURL } from 'node:url';
import { transformTypeScript } from '../../compile/typescript.js';
import { compilerOptionsFor } from '../../resolve/tsconfig.js';
import { resolveTypeScript } from '../../resolve/typescript.js';
import type { TypeScriptTool } from '../../runtime/tools.js';
import type { OpenAddon } from './installed.js';
import { parserFrom } from './oxc.js';

export function create(open: OpenAddon): TypeScriptTool {
  const parseSync = parserFrom(open);
  return {
    resolve: resolveTypeScript,
    transform(resolver, probe, filename, source, format) {
      const { transformSync } = open<typeof import('oxc-transform')>('oxc-transform');
      const resolvesUnderNode = (specifier: string): boolean => {
        try {
          return Boolean(resolver.resolveImport(specifier, pathToFileURL(filename).href));
        } catch {
          return false;
        }
      };
      const tools = { transformSync, parseSync, resolvesUnderNode };
      return transformTypeScript(tools, filename, source, compilerOptionsFor(filename, probe), format);
    },
  };
}
