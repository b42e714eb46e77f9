// TypeScript for Node's own ES loader, once that owns the ES modules. This mostly runs on Node's thread for hooks,
// where there is no image, so each start transforms the files again.
import {
  isBuiltin,
  type LoadFnOutput,
  type LoadHookContext,
  type ResolveFnOutput,
  type ResolveHookContext,
} from 'node:module';
import { fileURLToPath } from 'node:url';
import type { Transformed } from '../compile/typescript.js';
import { disk } from '../files/disk.js';
import { FilesProbe } from '../files/probe.js';
import type { Resolver, ResolverOptions } from '../resolve/resolver.js';
import { formatByExtension, TypeScriptFiles, withSourceMap } from '../runtime/typescript.js';
import { installedTools } from './tools/installed.js';
import { commonJsNames } from './tools/typescript-files.js';

/** The same hooks serve `module.register`, which deals in promises, and `registerHooks`, which does not. */
type Eventual<T> = T | Promise<T>;
type Next<Context, Output> = (request: string, context: Context) => Eventual<Output>;

const tools = installedTools(__dirname);
const probe = new FilesProbe(disk);
const files = new TypeScriptFiles();
let resolver: Resolver;
let entryUrl: string | undefined;

export function initialize(options: Pick<ResolverOptions, 'conditions' | 'addons' | 'preserveSymlinks'>): void {
  resolver = tools.createResolver({ ...options, probe, isCore: isBuiltin });
}

export function resolve(
  specifier: string,
  context: ResolveHookContext,
  next: Next<ResolveHookContext, ResolveFnOutput>,
): Eventual<ResolveFnOutput> {
  if (isRequire(context)) return next(specifier, context);
  const parent = typeScriptAt(context.parentURL);
  const found = parent && tools.typeScript().resolve(resolver, probe, specifier, parent, 'import');
  files.reached(found);
  return after(next(found ?? specifier, context), (result) => {
    if (context.parentURL === undefined) entryUrl = result.url;
    return result;
  });
}

export function load(
  url: string,
  context: LoadHookContext,
  next: Next<LoadHookContext, LoadFnOutput>,
): Eventual<LoadFnOutput> {
  const filename = isRequire(context) ? undefined : typeScriptAt(url);
  if (filename === undefined) return next(url, context);
  const { format } = context;
  // Under this format Node reads any file, and leaves its text alone.
  return after(next(url, { ...context, format: 'module' }), (loaded) => {
    if (loaded.format !== 'module' || loaded.source === undefined) return loaded;
    const text =
      typeof loaded.source === 'string' ? loaded.source : new TextDecoder().decode(loaded.source as Uint8Array);
    const result = transform(filename, text);
    // CommonJS that Node can run by itself is better left to it.
    if (result.format === 'commonjs' && result.map === undefined) return next(url, { ...context, format });
    const source = result.format === 'module' ? withSourceMap(result) : facade(filename, result, url === entryUrl);
    return { ...loaded, source };
  });
}

/** `require` is still Corelode's, and knows TypeScript. */
function isRequire({ conditions }: { conditions: Iterable<string> }): boolean {
  return [...(conditions ?? [])].includes('require');
}

function after<T>(value: Eventual<T>, use: (value: T) => Eventual<T>): Eventual<T> {
  return value instanceof Promise ? value.then(use) : use(value);
}

function typeScriptAt(url: string | undefined): string | undefined {
  const filename = url?.startsWith('file:') ? fileURLToPath(url) : undefined;
  return filename !== undefined && files.has(filename) ? filename : undefined;
}

function transform(filename: string, text: string): Transformed {
  const format = formatByExtension(filename) ?? resolver.packageScope(filename)?.type;
  return tools.typeScript().transform(resolver, probe, filename, text, format);
}

/** An ES module that has Corelode load a CommonJS file, so that there is one instance of it, with a whole `require`. */
function facade(filename: string, { code, converted }: Transformed, isMain: boolean): string {
  const names = [...(commonJsNames(filename, code, required) ?? [])].filter(
    (name) => name !== 'default' && name.isWellFormed(),
  );
  return [
    'import Module from "node:module";',
    `const loaded = Module._load(${JSON.stringify(filename)}, undefined, ${isMain});`,
    `export default ${converted ? 'loaded?.__esModule && "default" in loaded ? loaded.default : loaded' : 'loaded'};`,
    ...names.map((name, index) => {
      const key = JSON.stringify(name);
      return `const $${index} = loaded?.[${key}]; export { $${index} as ${key} };`;
    }),
  ].join('\n');
}

function required(request: string, parent: string): [file: string, code: string | undefined] {
  const typed = files.has(parent) ? tools.typeScript().resolve(resolver, probe, request, parent, 'require') : undefined;
  const file = typed ?? resolver.resolveRequire(request, parent);
  const text = isBuiltin(file) ? undefined : probe.text(file);
  if (text === undefined || !files.has(file)) return [file, text];
  return [file, tools.typeScript().transform(resolver, probe, file, text, 'commonjs').code];
}
