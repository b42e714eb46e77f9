import { extname, isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type ModuleRecord, Slot } from '../../compile/esm/record.js';
import { builtin, isLoaded, isNodeFunction } from '../../host/builtin.js';
import { codedError } from '../../host/errors.js';
import { program } from '../../host/realm.js';
import { nodeMajor } from '../../host/version.js';
import { Content, UNSAVED } from '../../image/content.js';
import { parseJson } from '../commonjs/compile.js';
import { changedSinceLink } from '../compiler.js';
import type { Folder } from '../locator.js';
import { type CommonJsModule, node } from '../node-loader.js';
import type { System } from '../system.js';
import { type Attributes, checkKeys, checkType, NeedsNode, tooLong, unlowerable } from './errors.js';
import { EsModule, recordOfNames } from './module.js';

const fs = builtin('node:fs');
const isPosix = process.platform !== 'win32';

/** Makes the module for a URL, of whichever kind it is. Nothing runs here but Node's core modules. */
export class Kinds {
  readonly #system: System;
  readonly #warnedOf = new Set<string>();

  constructor(system: System) {
    this.#system = system;
  }

  create(url: string, attributes: Attributes | undefined): EsModule {
    if (attributes !== undefined) checkKeys(url, attributes);
    const module = url.startsWith('file:') ? this.#file(url, attributes) : this.#other(url, attributes);
    if (attributes !== undefined) checkType(url, module.kind === 'json', attributes.type);
    return module;
  }

  /** An ES module with this text. */
  source(url: string, filename: string | undefined, content: Content): EsModule {
    const { compiler, locator } = this.#system;
    if (compiler.isTooLong(content)) throw tooLong(filename ?? url);
    const record = compiler.record(content, filename ?? url);
    if (record === undefined) throw unlowerable(content.text(), url, filename);
    const module = new EsModule(url, record);
    module.content = content;
    module.filename = filename;
    module.folder = filename === undefined ? undefined : locator.folderOf(filename);
    return module;
  }

  /** The same for a plan, which knows enough of the record that reading it can wait. */
  planned(url: string, filename: string, folder: Folder, content: Content, traits: number, recordId: string): EsModule {
    const { compiler } = this.#system;
    const record = (): ModuleRecord => {
      const found = compiler.record(content, filename);
      if (found === undefined || compiler.recordId(content) !== recordId) throw changedSinceLink(filename);
      return found;
    };
    const module = new EsModule(url, record, traits);
    module.content = content;
    module.filename = filename;
    module.folder = folder;
    return module;
  }

  /** Whether `fs.readFileSync` is called for each source, as it is for a program that has replaced it. */
  get readsThroughHook(): boolean {
    return nodeMajor > 20 && fs.readFileSync !== node.readFileSync && !this.#system.embedder;
  }

  /** Whether a hook is on the reads of Node's ES loader that cannot be called from here. */
  get hookOnReads(): string | undefined {
    if (this.#system.embedder) return undefined;
    if (nodeMajor > 20) return fs.realpathSync === node.realpathSync ? undefined : 'fs.realpathSync';
    // Nobody can have patched a module that has not been loaded, and loading it takes two milliseconds.
    if (!isLoaded('internal/fs/promises')) return undefined;
    const { readFile } = fs.promises;
    if (readFile !== node.readFile && isNodeFunction(readFile, 'internal/fs/promises')) node.readFile = readFile;
    return readFile === node.readFile ? undefined : 'fs.promises.readFile';
  }

  #file(url: string, attributes: Attributes | undefined): EsModule {
    const { compiler, locator, typeScript } = this.#system;
    const filename = filenameOf(url);
    const extension = extname(filename);
    if (extension === '.json') {
      checkType(url, true, attributes?.type);
      return this.#jsonFile(url, filename);
    }
    if (typeScript.is(filename)) {
      const { content, format, converted } = typeScript.javaScript(filename, this.#read(url, filename));
      return format === 'module'
        ? this.source(url, filename, content)
        : this.#commonJs(url, filename, content, converted);
    }
    if (extension !== '.js' && extension !== '.mjs' && extension !== '.cjs' && extension !== '') {
      if (nodeMajor > 20 && (extension === '.wasm' || extension === '.node'))
        throw new NeedsNode(`an import of ${filename}`);
      throw codedError(
        'ERR_UNKNOWN_FILE_EXTENSION',
        `Unknown file extension "${extension}" for ${filename}`,
        'TypeError',
      );
    }
    const content = this.#read(url, filename);
    const scope = extension === '.js' || extension === '' ? locator.scope(locator.folderOf(filename)) : undefined;
    if (extension === '' && nodeMajor > 20 && content.text().startsWith('\0asm'))
      throw new NeedsNode(`an import of ${filename}`);
    const isDetected = scope?.type === '' && compiler.isModule(content, filename);
    if (isDetected && extension === '.js') this.#warnOfTypelessPackage(url, scope.path);
    const isModule = isDetected || extension === '.mjs' || scope?.type === 'module';
    return isModule ? this.source(url, filename, content) : this.#commonJs(url, filename, content, false);
  }

  #read(url: string, filename: string): Content {
    const system = this.#system;
    if (!this.readsThroughHook) return system.read(filename);
    return system.image.contents.ofText(filename, String(fs.readFileSync(new URL(url))));
  }

  #other(url: string, attributes: Attributes | undefined): EsModule {
    if (url.startsWith('node:')) return this.#core(url);
    const embedded = this.#system.embedder?.moduleAt(url);
    if (embedded !== undefined) return embedded;
    const { protocol, pathname, search } = new URL(url);
    if (protocol !== 'data:') {
      const onWindows =
        !isPosix && protocol.length === 2 ? '. On Windows, absolute paths must be valid file:// URLs' : '';
      throw codedError(
        'ERR_UNSUPPORTED_ESM_URL_SCHEME',
        `Only URLs with a scheme in: file, data, and node are supported by the default ESM loader${onWindows}. Received protocol '${protocol}'`,
      );
    }
    const data = nodeMajor === 20 ? pathname : pathname + search;
    const [, type = 'null', base64, body] = /^([^/,]+\/[^;,]+)?[^,]*?(;base64)?,(.*)$/s.exec(data) ?? [];
    if (body === undefined || (type === 'null' && nodeMajor === 20))
      throw codedError('ERR_INVALID_URL', 'Invalid URL', 'TypeError', { input: url });
    if (type === 'application/wasm' && nodeMajor > 20) throw new NeedsNode('an import of WebAssembly');
    const decoded = builtin('node:querystring').unescape(body);
    const text = base64 ? Buffer.from(decoded, 'base64').toString() : decoded;
    if (/^\s*(text|application)\/javascript\s*$/i.test(type))
      return this.source(url, undefined, new Content(UNSAVED, () => text).hold(text));
    if (type !== 'application/json') {
      throw codedError('ERR_UNKNOWN_MODULE_FORMAT', `Unknown module format: ${type} for URL ${url}`, 'RangeError');
    }
    checkType(url, true, attributes?.type);
    return json(url, parseJson(text, url));
  }

  #jsonFile(url: string, filename: string): EsModule {
    const { Module } = this.#system;
    // `require` and `import` share a JSON file's value, unless the URL has a query.
    const isShared = !/[?#]/.test(url);
    let cached = isShared ? Module._cache[filename] : undefined;
    if (!cached?.loaded) {
      const exports = parseJson(this.#system.readJson(filename), filename);
      cached = Object.assign(new program.Object(), { exports, loaded: true }) as CommonJsModule;
      if (isShared) Module._cache[filename] = cached;
    }
    const module = json(url, cached.exports);
    module.filename = filename;
    return module;
  }

  #core(url: string): EsModule {
    const { core } = this.#system;
    if (!core.has(url)) throw codedError('ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${url}`);
    const exports = core.load(url) as Record<string, unknown>;
    const names = Object.keys(Object(exports)).filter((name) => name !== 'default');
    const module = new EsModule(url, recordOfNames([...names, 'default'], Slot.live));
    module.kind = 'core';
    module.isNodes = !core.isAdded(url);
    // Values are those of this moment. A getter waits until its name is used, since some load more of Node.
    module.produce = (): unknown[] => {
      const getters: Record<number, () => unknown> = {};
      const values = names.map((name, slot) => {
        const { value, get } = Object.getOwnPropertyDescriptor(exports, name) ?? {};
        if (get !== undefined) getters[slot] = (): unknown => exports[name];
        return value;
      });
      module.connect([], getters);
      return [...values, exports];
    };
    return alreadyRun(module);
  }

  #commonJs(url: string, filename: string, content: Content, isConverted: boolean): EsModule {
    const { Module, exportsAtLoad } = this.#system;
    const wholes = nodeMajor > 22 ? ['default', 'module.exports'] : ['default'];
    const names = [...this.#commonJsNames(filename, content)].filter((name) => !wholes.includes(name));
    const module = new EsModule(url, recordOfNames([...names, ...wholes]));
    module.kind = isConverted ? 'converted' : 'commonjs';
    module.filename = filename;
    module.produce = (): unknown[] => {
      const loaded = Module._cache[filename]?.loaded
        ? undefined
        : Module._load(filename, undefined, url === this.#system.esm.entryUrl);
      const cached = Module._cache[filename];
      const exports =
        cached?.loaded && exportsAtLoad.has(cached) ? exportsAtLoad.get(cached) : (loaded ?? cached?.exports);
      const values = names.map((name) => ownValue(exports, name));
      return [...values, isConverted ? ownValue(exports, 'default') : exports, exports].slice(
        0,
        names.length + wholes.length,
      );
    };
    return module;
  }

  /** The names that Node's lexer finds in the file, and in the files whose exports it passes on. */
  #commonJsNames(first: string, firstContent: Content): Set<string> {
    const { Module, compiler, typeScript } = this.#system;
    const names = new Set<string>();
    const files = new Map([[first, firstContent]]);
    for (const [filename, content] of files) {
      const [own, reexports] = compiler.commonJsExports(content);
      for (const name of own) names.add(name);
      const parent = this.#reserved(filename);
      for (const request of reexports) {
        try {
          const found = Module._resolveFilename(request, parent);
          const extension = extname(found);
          if (files.has(found) || !isAbsolute(found) || (extension !== '.js' && Module._extensions[extension]))
            continue;
          const text = this.#system.read(found);
          files.set(found, typeScript.is(found) ? typeScript.javaScript(found, text).content : text);
        } catch {
          // Running the module will report it, if that `require` is ever reached.
        }
      }
    }
    return names;
  }

  /** Node caches a CommonJS module as soon as it is linked, so it has no parent even if a `require` is first to run it. */
  #reserved(filename: string): CommonJsModule {
    const { Module, marks, embedder } = this.#system;
    const module = new Module(filename);
    module.filename = filename;
    module.paths = Module._nodeModulePaths(module.path);
    if (!embedder && Module._cache[filename] === undefined && marks.reserve(module)) Module._cache[filename] = module;
    return module;
  }

  #warnOfTypelessPackage(url: string, manifest: string): void {
    if (manifest === '' || url.includes('/node_modules/') || this.#warnedOf.has(manifest)) return;
    this.#warnedOf.add(manifest);
    process.emitWarning(
      `Module type of ${url} is not specified and it doesn't parse as CommonJS.\nReparsing as ES module because module ` +
        `syntax was detected. This incurs a performance overhead.\nTo eliminate this warning, add "type": "module" to ${manifest}.`,
      { code: 'MODULE_TYPELESS_PACKAGE_JSON' },
    );
  }
}

function json(url: string, value: unknown): EsModule {
  const module = new EsModule(url, recordOfNames(['default']));
  module.kind = 'json';
  module.produce = (): unknown[] => [value];
  return alreadyRun(module);
}

export function alreadyRun(module: EsModule): EsModule {
  module.finish(module.produce?.() ?? []);
  module.complete();
  module.status = 'evaluated';
  return module;
}

function ownValue(exports: unknown, name: string): unknown {
  try {
    return Object.hasOwn(exports as object, name) ? (exports as Record<string, unknown>)[name] : undefined;
  } catch {
    return undefined;
  }
}

export function filenameOf(url: string): string {
  return isPosix && url.startsWith('file:///') && isPlain(url) ? url.slice('file://'.length) : fileURLToPath(url);
}

/** It has no escape, query or fragment. */
function isPlain(url: string): boolean {
  return !url.includes('%') && !url.includes('?') && !url.includes('#');
}
