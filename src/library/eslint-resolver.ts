// For eslint-plugin-import-x: `createImportResolver()` in `import-x/resolver-next`, or by name in `import-x/resolver`.
import { isAbsolute } from 'node:path';
import { createResolver, type ModuleResolver, type ResolverOptions } from './resolver.js';
import { withShortMemory } from './short-memory.js';

/** A core module or a URL is found, and has no path. */
export type ImportResult = { found: true; path: string | null } | { found: false };

export interface ImportResolver {
  interfaceVersion: 3;
  name: string;
  resolve(identifier: string, file: string): ImportResult;
}

export function createImportResolver(options: ResolverOptions = {}): ImportResolver {
  // Bad options must fail here, where they cannot pass for a module that was not found.
  createResolver(options);
  const typed = { ...options, tsconfig: options.tsconfig ?? true };
  const remembering = withShortMemory(() => ({ plain: createResolver(options), typed: createResolver(typed) }));
  return {
    interfaceVersion: 3,
    name: 'corelode',
    resolve(identifier, file) {
      try {
        const isTyped = /\.[cm]?tsx?$/.test(file);
        const found = remembering(({ plain, typed }) => eitherKind(isTyped ? typed : plain, identifier, file));
        return { found: true, path: isAbsolute(found) ? found : null };
      } catch {
        return { found: false };
      }
    },
  };
}

/** The plugin does not say whether it saw `import` or `require`. */
function eitherKind(resolver: ModuleResolver, identifier: string, file: string): string {
  const [first, second] = /\.c[jt]s$/.test(file) ? (['require', 'import'] as const) : (['import', 'require'] as const);
  try {
    return resolver.resolve(identifier, file, first);
  } catch {
    return resolver.resolve(identifier, file, second);
  }
}

export const interfaceVersion = 2;

const bySettings = new Map<string, ImportResolver>();

export function resolve(identifier: string, file: string, options?: ResolverOptions | null): ImportResult {
  const key = JSON.stringify(options ?? {});
  const resolver = bySettings.get(key) ?? createImportResolver(options ?? {});
  bySettings.set(key, resolver);
  return resolver.resolve(identifier, file);
}
