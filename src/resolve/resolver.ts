import { Context, type ResolverOptions } from './context.js';
import { resolveImport } from './import.js';
import { findPath, type RequireOptions, resolveOwn, resolveRequire } from './require.js';

export type { ResolverOptions } from './context.js';
export type { Step } from './steps.js';

export interface PackageScope {
  /** Of the package.json itself. */
  path: string;
  type: 'module' | 'commonjs' | undefined;
  name?: string;
  version?: string;
}

/** The running Node's resolution, with its errors. It asks the probe afresh every time, and does no other I/O. */
export class Resolver {
  /** For the other files of this folder. */
  readonly context: Context;

  constructor(options: ResolverOptions) {
    this.context = new Context(options);
  }

  /** The `#imports` and self-reference steps of `Module._resolveFilename`. */
  resolveOwn(request: string, parentFile: string): string | undefined {
    return resolveOwn(this.context, request, parentFile);
  }

  /** `Module._findPath`. */
  findPath(
    request: string,
    paths: readonly string[],
    extensions: readonly string[],
    isMain: boolean,
  ): string | undefined {
    return findPath(this.context, request, paths, extensions, isMain);
  }

  /** `require.resolve`, except that a core module always has its `node:` prefix. */
  resolveRequire(request: string, parentFile: string, options: RequireOptions = {}): string {
    return resolveRequire(this.context, request, parentFile, options);
  }

  /** Node's default `resolve` hook. Without a parent, the specifier is an entry, found from the working folder. */
  resolveImport(specifier: string, parentUrl: string | undefined, isMain: boolean = parentUrl === undefined): string {
    const { locations, path } = this.context;
    const base = parentUrl ?? locations.toUrl(locations.child(path.resolve(), ''));
    return resolveImport(this.context, specifier, base, isMain);
  }

  /** The nearest package.json above a file. */
  packageScope(filename: string): PackageScope | undefined {
    const manifest = this.context.manifests.scope(filename, 'require');
    return manifest && { path: manifest.path, type: manifest.type, name: manifest.name, version: manifest.version };
  }
}
