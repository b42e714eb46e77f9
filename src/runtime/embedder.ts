import type { Content } from '../image/content.js';
import type { Importer } from './esm/graph.js';
import type { EsModule } from './esm/module.js';
import type { CommonJsModule, Parent } from './node-loader.js';

/**
 * Whoever keeps a module system apart from the thread's own, as a registry does. It sees every request and every
 * read. Such a system heeds no hook on the thread's loader or on `fs`, and leaves no module to Node.
 */
export interface Embedder {
  /** In place of `process.mainModule`. */
  mainModule: unknown;
  read(filename: string): Content;
  /** A `require` has led to this file or core module. What it returns is served instead. */
  required(parent: Parent, filename: string): { readonly exports: unknown } | undefined;
  /** The URL of the module that is to serve an `import`. */
  locate(specifier: string, importer: Importer): string;
  /** The module for a URL that `locate` made up. */
  moduleAt(url: string): EsModule | undefined;
  /** Surrounds the loading and linking of a graph. No code may run inside, but an attempt that threw may be repeated. */
  link(attempt: () => EsModule): EsModule;
  /** Surrounds an `import()`. */
  import(attempt: () => Promise<unknown>): Promise<unknown>;
  /** Runs a source that the thread's own system would pass to Node's `_compile`. */
  compile(module: CommonJsModule, source: string, filename: string, format: string | undefined): unknown;
}
