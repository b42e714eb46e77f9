import { join } from 'node:path';
import { Script } from 'node:vm';
import type { Syntax } from '../../compile/syntax.js';
import { disk } from '../../files/disk.js';
import { FilesProbe } from '../../files/probe.js';
import { builtin } from '../../host/builtin.js';
import { plainError } from '../../host/errors.js';
import { PROGRAM, program } from '../../host/realm.js';
import type { Resolver, ResolverOptions } from '../../resolve/resolver.js';
import { node } from '../../runtime/node-loader.js';
import { during } from '../../runtime/observer.js';
import type { Tools, TypeScriptTool } from '../../runtime/tools.js';
import { type Bundle, FRAME_NAME } from '../bundles.js';

/** Opens the native half of one of Corelode's dependencies. */
export type OpenAddon = <T>(name: 'oxc-parser' | 'oxc-transform') => T;

const { dlopen } = process;

export type CompileTool = (text: string, filename: string) => Script;

const fromSource: CompileTool = (text, filename) => new Script(text, { filename });

/** Evaluates a tool's bundle in the realm that this code runs in. */
export function evaluateTool<T>(text: string, name: string, compile = fromSource): T {
  const realm = globalThis;
  const script = compile(text, `${FRAME_NAME}/${name}`);
  const isOwnRealm = builtin('node:vm').isContext(realm);
  if (isOwnRealm) Reflect.set(realm, PROGRAM, program);
  const bundle = (isOwnRealm ? script.runInContext(realm) : script.runInThisContext()) as Bundle;
  return bundle(builtin, process, Buffer, URL) as T;
}

/** The tools of the installed package, whose bundles are in the folder `dist`. */
export function installedTools(dist: string, compile?: CompileTool): Tools & { readonly openAddon: OpenAddon } {
  const once = <T>(name: string, finish: (bundle: never) => T): (() => T) => {
    let tool: T | undefined;
    return () => {
      tool ??= during('execute', 'corelode:tools', undefined, () =>
        finish(evaluateTool(disk.readText(join(dist, 'tools', `${name}.js`)), name, compile)),
      );
      return tool;
    };
  };
  const resolverClass = once('resolver', (bundle: { Resolver: typeof Resolver }) => bundle.Resolver);
  const createResolver = (options: ResolverOptions): Resolver => new (resolverClass())(options);
  const addons = new Map<string, unknown>();
  const openAddon = (<T>(name: string): T => {
    if (!addons.has(name)) {
      const resolver = createResolver({ probe: new FilesProbe(disk), isCore: node.isBuiltin });
      addons.set(name, openBinding(resolver, name, join(dist, 'file')));
    }
    return addons.get(name) as T;
  }) satisfies OpenAddon;
  return {
    openAddon,
    createResolver,
    syntax: once('syntax', (bundle: { create(open: OpenAddon): Syntax }) => bundle.create(openAddon)),
    typeScript: once('typescript', (bundle: { create(open: OpenAddon): TypeScriptTool }) => bundle.create(openAddon)),
  };
}

/**
 * oxc's own JavaScript is ES modules, which this very loader would have to load, in sight of the program's hooks.
 * So its binding is opened directly: the optional dependency for this platform that the package manager installed.
 */
function openBinding(resolver: Resolver, name: string, from: string): unknown {
  const locate = (request: string, parent: string): string =>
    process.versions.pnp ? node.createRequire(parent).resolve(request) : resolver.resolveRequire(request, parent);
  const manifest = locate(`${name}/package.json`, from);
  const { optionalDependencies } = JSON.parse(disk.readText(manifest)) as { optionalDependencies: object };
  let cause: unknown;
  for (const binding of Object.keys(optionalDependencies)) {
    if (!binding.includes(`-${process.platform}-${process.arch}`)) continue;
    try {
      const module = { exports: {} };
      Reflect.apply(dlopen, process, [module, locate(binding, manifest)]);
      return module.exports;
    } catch (error) {
      cause ??= error;
    }
  }
  throw plainError(
    'ERR_CORELODE_NO_BINDING',
    `${name} has no binding for ${process.platform}-${process.arch} here. Install Corelode again on this machine, with optional dependencies.`,
    { cause },
  );
}
