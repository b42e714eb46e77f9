import { builtin } from '../host/builtin.js';

/** A CommonJS module's object. The program may have put anything in its fields. */
export interface CommonJsModule {
  id: string;
  path: string;
  exports: unknown;
  filename: string | null;
  loaded: boolean;
  children: CommonJsModule[];
  paths?: string[];
  parent?: CommonJsModule | null;
  require(id: string): unknown;
  load(filename: string): void;
  _compile(source: string, filename: string, format?: string): unknown;
  [key: symbol]: unknown;
}

export type Parent = CommonJsModule | null | undefined;
export type Extension = (module: CommonJsModule, filename: string) => void;

export interface ResolveOptions {
  readonly paths?: unknown;
  readonly conditions?: ReadonlySet<string>;
}

/** `require('module')`, with the parts that are undocumented and that programs rely on all the same. */
export interface ModuleClass {
  new (id?: string, parent?: Parent): CommonJsModule;
  prototype: CommonJsModule;
  _cache: Record<string, CommonJsModule | undefined>;
  _pathCache: Record<string, string | undefined>;
  _extensions: Record<string, Extension | undefined>;
  _load(request: string, parent: Parent, isMain?: boolean, options?: unknown): unknown;
  _resolveFilename(request: string, parent: Parent, isMain?: boolean, options?: ResolveOptions): string;
  _resolveLookupPaths(request: string, parent: Parent): string[] | null;
  _findPath(
    request: string,
    paths: readonly string[] | null,
    isMain?: boolean,
    conditions?: ReadonlySet<string>,
  ): string | false;
  _nodeModulePaths(from: string): string[];
  _preloadModules(requests: string[]): void;
  _stat: unknown;
  _readPackage: unknown;
  wrap: unknown;
  wrapper: readonly string[];
  runMain(main?: string): unknown;
  createRequire(filename: string): NodeJS.Require;
  isBuiltin(name: string): boolean;
  builtinModules: readonly string[];
  syncBuiltinESMExports(): void;
  register(...args: unknown[]): unknown;
  registerHooks?(...args: unknown[]): unknown;
}

export const NodeModule = builtin('node:module') as unknown as ModuleClass;

/** The steps of loading that Corelode takes over. */
export type Steps = Pick<ModuleClass, '_load' | '_resolveFilename' | '_findPath' | '_nodeModulePaths'> &
  Pick<CommonJsModule, 'load' | '_compile'> & { '.js': Extension; '.json': Extension };

/** Where on `Module` a step is kept. */
export function holderOf(Module: ModuleClass, step: keyof Steps): Steps {
  const holder =
    step[0] === '.' ? Module._extensions : step === 'load' || step === '_compile' ? Module.prototype : Module;
  return holder as unknown as Steps;
}

const { _extensions, prototype, wrapper } = NodeModule;
const { readFileSync, realpathSync } = builtin('node:fs');

/** Node's loader as Corelode found it: what it falls back on, and what it compares with to notice a hook. */
export const node = {
  _load: NodeModule._load,
  _resolveFilename: NodeModule._resolveFilename,
  _resolveLookupPaths: NodeModule._resolveLookupPaths,
  _findPath: NodeModule._findPath,
  _nodeModulePaths: NodeModule._nodeModulePaths,
  _stat: NodeModule._stat,
  _readPackage: NodeModule._readPackage,
  runMain: NodeModule.runMain,
  createRequire: NodeModule.createRequire,
  isBuiltin: NodeModule.isBuiltin,
  load: prototype.load,
  _compile: prototype._compile,
  '.js': _extensions['.js'] as Extension,
  '.json': _extensions['.json'] as Extension,
  wrap: NodeModule.wrap,
  wrapper,
  wrapperText: [wrapper[0], wrapper[1]],
  readFileSync: readFileSync as unknown,
  realpathSync: realpathSync as unknown,
  /** `fs.promises.readFile`, once it has been looked at. */
  readFile: undefined as unknown,
};

/** Under this key `Module` keeps Node's own `_compile` once it is replaced, for a second copy of this code to find. */
export const NODES_COMPILE: symbol = Symbol.for('corelode.compile');

/** Has Node compile and run `source` as if it were the file, without a trace in `require.cache`. */
export function runInNode(source: string, filename: string, format: 'commonjs' | 'module'): [CommonJsModule, unknown] {
  const module = new NodeModule(filename);
  return [module, Reflect.apply(node._compile, module, [source, filename, format])];
}

/** One of the symbols under which Node keeps its own notes on a module. */
export function symbolOn(module: object, description: string): symbol | undefined {
  return Object.getOwnPropertySymbols(module).find((symbol) => symbol.description === description);
}
