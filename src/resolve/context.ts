import * as platformPath from 'node:path';
import type { Kind, Paths, Probe } from '../files/files.js';
import { Locations } from './locations.js';
import { Manifests } from './manifests.js';
import { nodeModulePaths } from './module-paths.js';
import type { Step } from './steps.js';

export interface ResolverOptions {
  probe: Probe;
  path?: Paths;
  /** Asked of a name with or without `node:`. */
  isCore(name: string): boolean;
  /** The user's conditions, added to Node's own. */
  conditions?: readonly string[];
  /** For a tool that is not Node: the whole list, for both kinds of request, in place of Node's and the user's. */
  onlyConditions?: readonly string[];
  /** Whether the `node-addons` condition holds. It does unless this is false. */
  addons?: boolean;
  /** Whether the `module-sync` condition holds. It does unless this is false. */
  requireModule?: boolean;
  preserveSymlinks?: boolean;
  preserveSymlinksMain?: boolean;
  globalPaths?: () => readonly string[];
  warn?(message: string, type: string, code: string): void;
  trace?(step: Step): void;
}

export type RequestKind = 'require' | 'import';

/** What every step of a resolution works with. It holds no answer about the file system unless told to. */
export class Context {
  readonly options: ResolverOptions;
  readonly path: Paths;
  readonly locations: Locations;
  readonly manifests: Manifests;
  readonly conditions: Readonly<Record<RequestKind, ReadonlySet<string>>>;
  readonly trace: ((step: Step) => void) | undefined;
  /** By folder, the `node_modules` folders that exist for it. Kept only after `remember`. */
  #modulePaths: Map<string, readonly string[]> | undefined;
  readonly #warned = new Set<string>();

  constructor(options: ResolverOptions) {
    this.options = options;
    this.path = options.path ?? platformPath;
    this.trace = options.trace;
    this.locations = new Locations(this.path);
    this.manifests = new Manifests(options.probe, this.path, this.locations, this.trace);
    const shared = ['default', 'node', ...(options.conditions ?? [])];
    if (options.addons !== false) shared.push('node-addons');
    if (options.requireModule !== false) shared.push('module-sync');
    const { onlyConditions } = options;
    const conditionsOf = (kind: RequestKind) =>
      new Set(onlyConditions ? ['default', ...onlyConditions] : [...shared, kind]);
    this.conditions = { require: conditionsOf('require'), import: conditionsOf('import') };
  }

  /** For a probe whose answers stand: from now until the next call, what holds for a whole folder is found once. */
  remember(): void {
    this.#modulePaths = new Map();
    this.manifests.rememberScopes();
  }

  /** Where `require` looks for packages from a normalised folder, before the global folders. */
  modulePaths(folder: string): readonly string[] {
    const known = this.#modulePaths;
    if (known === undefined) return nodeModulePaths(folder, this.path);
    let paths = known.get(folder);
    if (paths === undefined) {
      const parent = this.path.dirname(folder);
      const own = this.locations.child(folder, 'node_modules');
      paths = parent === folder ? [] : this.modulePaths(parent);
      if (!folder.endsWith(`${this.path.sep}node_modules`) && this.hasModulePath(own)) paths = [own, ...paths];
      known.set(folder, paths);
    }
    return paths;
  }

  isCore(name: string): boolean {
    const found = this.options.isCore(name);
    this.trace?.({ step: 'core', name, found });
    return found;
  }

  kind(path: string, extension?: string): Kind {
    const kind = this.options.probe.kind(path);
    this.trace?.({ step: 'candidate', path, kind, ...(extension ? { extension } : {}) });
    return kind;
  }

  hasModulePath(path: string): boolean {
    const found = this.options.probe.kind(path) === 'directory';
    this.trace?.({ step: 'module-path', path, found });
    return found;
  }

  keepsSymlinks(isMain: boolean): boolean {
    return (isMain ? this.options.preserveSymlinksMain : this.options.preserveSymlinks) === true;
  }

  /** The name under which a file that was found is loaded. */
  filename(path: string, isMain: boolean): string {
    if (this.keepsSymlinks(isMain)) return path;
    const real = this.options.probe.realPath(path);
    this.trace?.({ step: 'real-path', path, real });
    return real;
  }

  /** With a `once` key, only the first such warning is given. */
  deprecate(code: string, message: string, once?: string): void {
    if (once !== undefined) {
      if (this.#warned.has(once)) return;
      this.#warned.add(once);
    }
    this.options.warn?.(message, 'DeprecationWarning', code);
  }
}
