import { extname } from 'node:path';

import type { ArchiveFiles } from '../../files/archive-files.js';
import { builtin } from '../../host/builtin.js';
import { nodeMajor } from '../../host/version.js';
import { NodeModule, node } from '../../runtime/node-loader.js';
import type { System } from '../../runtime/system.js';
import { coreHooksFor, facade, type Hooks, registerQuietly } from './core-hooks.js';
import { wrap } from './intercept.js';
import { packedPath } from './mount.js';
import { nodeHasLoaded, showManifestsToNode20, showToNode20 } from './node20.js';
import { type Manifest, type Place, starter } from './payload.js';

// Taken before the loader watches it.
const { registerHooks } = builtin('node:module');

const FORMATS: Readonly<Record<string, string>> = { '.mjs': 'module', '.cjs': 'commonjs', '.json': 'json' };

/** Lets Node's own loaders reach packed files. They look for files in native code, where the overlay does not reach. */
export class NodeLoaderAccess {
  readonly #system: System;
  readonly #files: ArchiveFiles;
  readonly #isShown: boolean;
  readonly #needsHooks: boolean;
  #place: Place | undefined;

  /** `place` is undefined in the thread of Node's hooks, whose imports go through the hooks that it runs. */
  constructor(system: System, files: ArchiveFiles, manifest: Manifest, place: Place | undefined) {
    this.#needsHooks = manifest.hasTypeScript || Object.keys(manifest.core).length > 0;
    this.#isShown = nodeMajor === 20 && showToNode20(files);
    this.#system = system;
    this.#files = files;
    this.#place = place;
    const findOnDisk = node._findPath;
    Reflect.set(node, '_findPath', (...args: Parameters<typeof findOnDisk>) => {
      const [request, paths, isMain] = args;
      const list = Array.from(paths ?? []);
      if (![request, ...list].some((path) => packedPath(files, path)))
        return Reflect.apply(findOnDisk, NodeModule, args);
      return system.locator.findPath(request, list, Object.keys(NodeModule._extensions), Boolean(isMain)) ?? false;
    });
    // The program's hooks call on to ours, so ours have to be in their thread first.
    wrap(NodeModule, 'register', (original, self, args) => {
      system.esm.handOver('module.register');
      this.#startThread();
      return Reflect.apply(original, self, args);
    });
  }

  /** Call it once, before Node's ES loader is first asked for anything. */
  open(): void {
    const files = this.#files;
    if (this.#isShown) showManifestsToNode20(files);
    if (this.#place === undefined) return;
    if (registerHooks === undefined) {
      // A thread takes as long to start as a process, so it is spared where Node needs only to see the files.
      if (!this.#isShown || this.#needsHooks) this.#startThread();
      return;
    }
    const { resolve, load } = hooksFor(this.#system, files);
    // A preload's hooks have a thread already, and that is where files will be read.
    if (nodeHasLoaded('internal/modules/esm/hooks')) this.#startThread();
    const isAlone = (): boolean => this.#place !== undefined;
    registerHooks({
      resolve: (specifier, context, next) => {
        if (Array.from(context.conditions ?? []).includes('require')) return next(specifier, context);
        if (isAlone()) return resolve(specifier, context, next);
        // `require` of an ES module may pass the thread by.
        try {
          return next(specifier, context);
        } catch (error) {
          return resolve(specifier, context, () => {
            throw error;
          });
        }
      },
      load: (url, context, next) => (isAlone() ? load(url, context, next) : next(url, context)),
    });
  }

  #startThread(): void {
    if (this.#place === undefined) return;
    const source = `export const { resolve, load } = ${starter(JSON.stringify(this.#place), '{ as: "hooks" }')};`;
    this.#place = undefined;
    registerQuietly(`data:text/javascript,${encodeURIComponent(source)}`);
  }
}

/** The innermost hooks. Each passes on what `next` gives untouched, so they serve both kinds of hook. */
export function hooksFor(system: System, files: ArchiveFiles): Hooks {
  const { core, locator, typeScript, image } = system;
  const added = coreHooksFor(system);
  const pathOf = (url: string | undefined): string | undefined =>
    url?.startsWith('file:') ? packedPath(files, new URL(url)) : undefined;
  const javaScript = (path: string) => typeScript.javaScript(path, image.contents.ofFile(path));
  const formatOf = (path: string): string | undefined => {
    if (typeScript.is(path)) return javaScript(path).format;
    const extension = extname(path);
    if (extension !== '.js' && extension !== '') return FORMATS[extension];
    const isModule = (): boolean => system.compiler.isModule(image.contents.ofFile(path), path);
    return locator.scope(locator.folderOf(path)).type || (isModule() ? 'module' : 'commonjs');
  };
  return {
    resolve(specifier, context, next) {
      if (core.isAdded(specifier)) return added.resolve(specifier, context, next);
      const { parentURL } = context;
      const parent = pathOf(parentURL);
      if (node.isBuiltin(specifier) || !(parent ?? pathOf(specifier) ?? packedPath(files, specifier))) {
        return next(specifier, context);
      }
      let url: string;
      try {
        const typed = parent && typeScript.import(specifier, parent);
        url = typed || locator.import(specifier, parentURL, parent ? locator.folderOf(parent) : undefined);
      } catch (error) {
        throw system.explained(error, specifier, parent, 'import');
      }
      const path = pathOf(url);
      return path === undefined ? next(url, context) : { url, format: formatOf(path), shortCircuit: true };
    },
    load(url, context, next) {
      const path = pathOf(url);
      if (path === undefined || !typeScript.is(path)) return added.load(url, context, next);
      const { format, content, converted } = javaScript(path);
      if (format === 'module') return { format, source: content.text(), shortCircuit: true };
      const required = `process.getBuiltinModule('node:module').createRequire(import.meta.url)(${JSON.stringify(path)})`;
      const [names] = system.compiler.commonJsExports(content);
      return { format: 'module', source: facade(required, names, converted), shortCircuit: true };
    },
  };
}
