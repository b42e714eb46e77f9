import type { Syntax } from '../compile/syntax.js';
import type { Format, Transformed } from '../compile/typescript.js';
import type { Probe } from '../files/files.js';
import type { Resolver, ResolverOptions } from '../resolve/resolver.js';

/** What only a miss needs. Each is loaded by its first call. */
export interface Tools {
  createResolver(options: ResolverOptions): Resolver;
  syntax(): Syntax;
  typeScript(): TypeScriptTool;
}

/** Both read only through the resolver and the probe, so that the image knows what their answers rest on. */
export interface TypeScriptTool {
  resolve(
    resolver: Resolver,
    probe: Probe,
    specifier: string,
    parentFile: string,
    kind: 'require' | 'import',
  ): string | undefined;
  transform(
    resolver: Resolver,
    probe: Probe,
    filename: string,
    source: string,
    format: Format | undefined,
  ): Transformed;
}
