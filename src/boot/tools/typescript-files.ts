// Joins TypeScript's resolution and its transform, which know nothing of each other.

import { fileURLToPath, pathToFileURL } from 'node:url';
import { parse as lex } from 'cjs-module-lexer';
import { type Format, type Transformed, type TypeScriptTools, transformTypeScript } from '../../compile/typescript.js';
import type { Probe } from '../../files/files.js';
import { attempt } from '../../host/attempt.js';
import { codeOf } from '../../host/errors.js';
import type { RequestKind } from '../../resolve/context.js';
import type { Resolver } from '../../resolve/resolver.js';
import { compilerOptionsFor } from '../../resolve/tsconfig.js';
import { resolveTypeScript } from '../../resolve/typescript.js';

export type Oxc = Pick<TypeScriptTools, 'transformSync' | 'parseSync'>;

/** A tsconfig that cannot be used is reported by the transform, unless Node would run the file without it. */
export function resolveFrom(
  resolver: Resolver,
  probe: Probe,
  specifier: string,
  parentFile: string,
  kind: RequestKind,
): string | undefined {
  try {
    return resolveTypeScript(resolver, probe, specifier, parentFile, kind);
  } catch (error) {
    if (codeOf(error) === 'ERR_INVALID_TSCONFIG') return undefined;
    throw error;
  }
}

export function transformFile(
  oxc: Oxc,
  resolver: Resolver,
  probe: Probe,
  filename: string,
  source: string,
  format: Format | undefined,
): Transformed {
  const resolvesUnderNode = (specifier: string, names: readonly string[] = []): boolean => {
    try {
      const url = resolver.resolveImport(specifier, pathToFileURL(filename).href);
      const found =
        names.length > 0 && url.startsWith('file:') ? lexedNames(resolver, probe, fileURLToPath(url)) : undefined;
      return found === undefined || names.every((name) => found.has(name));
    } catch {
      return false;
    }
  };
  const tools = { ...oxc, resolvesUnderNode };
  try {
    return transformTypeScript(tools, filename, source, compilerOptionsFor(filename, probe), format);
  } catch (error) {
    if (codeOf(error) !== 'ERR_INVALID_TSCONFIG' || !process.features.typescript) throw error;
    const result = transformTypeScript(tools, filename, source, {}, format);
    if (result.map !== undefined) throw error;
    return result;
  }
}

/** What `import` can name in a file of CommonJS JavaScript; undefined for any other file. */
function lexedNames(resolver: Resolver, probe: Probe, file: string): Set<string> | undefined {
  const mayBeCommonJs =
    file.endsWith('.cjs') || (file.endsWith('.js') && resolver.packageScope(file)?.type !== 'module');
  const code = mayBeCommonJs ? probe.text(file) : undefined;
  if (code === undefined) return undefined;
  return commonJsNames(file, code, (request, parent) => {
    const found = resolver.resolveRequire(request, parent);
    return [found, found.startsWith('node:') ? undefined : probe.text(found)];
  });
}

/**
 * The names that Node's lexer finds in CommonJS code, and in the files whose exports it passes on. `follow` gives the
 * file and the code for a request. Undefined if the code is an ES module.
 */
export function commonJsNames(
  file: string,
  code: string,
  follow: (request: string, parent: string) => readonly [file: string, code: string | undefined],
): Set<string> | undefined {
  // What fails here fails again, and is reported, if the program reaches it.
  const first = attempt(() => lex(code));
  if (first === undefined) return undefined;
  const lexed = new Map([[file, first]]);
  for (const [parent, { reexports }] of lexed) {
    for (const request of reexports) {
      const [found, text] = attempt(() => follow(request, parent)) ?? [];
      if (found === undefined || text === undefined || lexed.has(found)) continue;
      lexed.set(found, attempt(() => lex(text)) ?? { exports: [], reexports: [] });
    }
  }
  return new Set([...lexed.values()].flatMap(({ exports }) => exports));
}
