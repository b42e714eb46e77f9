import { resolve, sep } from 'node:path';
import type { Probe } from '../files/files.js';
import { folderName } from '../files/names.js';
import type { Flags } from '../host/flags.js';
import type { Context } from '../image/answers.js';
import type { Image } from '../image/image.js';
import { nodeModulePaths } from '../resolve/module-paths.js';
import type { Resolver } from '../resolve/resolver.js';
import { type FileName, fileName } from './file-name.js';
import type { Tools } from './tools.js';

/** The nearest package.json. All three are empty where there is none. */
export interface Scope {
  readonly type: string;
  readonly name: string;
  readonly path: string;
}

/** A folder that holds modules, and what is the same for all of them. */
export interface Folder {
  readonly path: string;
  modulePaths: readonly string[] | undefined;
  scope: Scope | undefined;
  /** The answers to `require` from here, while `require.extensions` has these keys. */
  extensions: Extensions | undefined;
  requires: Context | undefined;
  imports: Context | undefined;
}

/** The keys of `require.extensions`. The same object stands for them until they change. */
export interface Extensions {
  readonly list: readonly string[];
  readonly key: string;
}

const NOT_FOUND = '';

/** The resolver with the image in front of it. */
export class Locator {
  readonly #image: Image;
  readonly #tools: Tools;
  readonly #flags: Flags;
  readonly #isCore: (name: string) => boolean;
  readonly #folders = new Map<string, Folder>();
  readonly #names = new Map<string, FileName>();
  readonly #scopes = new Map<string, Scope>();
  #resolver: Resolver | undefined;
  #question: { probe: Probe; discard(): void } | undefined;

  constructor(image: Image, tools: Tools, flags: Flags, isCore: (name: string) => boolean) {
    this.#image = image;
    this.#tools = tools;
    this.#flags = flags;
    this.#isCore = isCore;
  }

  folder(path: string): Folder {
    let folder = this.#folders.get(path);
    if (folder === undefined) {
      folder = {
        path,
        modulePaths: undefined,
        scope: undefined,
        extensions: undefined,
        requires: undefined,
        imports: undefined,
      };
      this.#folders.set(path, folder);
    }
    return folder;
  }

  nameOf(filename: string): FileName {
    let name = this.#names.get(filename);
    if (name === undefined) {
      name = fileName(filename, this.folder(folderName(filename)));
      this.#names.set(filename, name);
    }
    return name;
  }

  /** `filename` is absolute. */
  folderOf(filename: string): Folder {
    return this.nameOf(filename).folder;
  }

  modulePaths(folder: Folder): readonly string[] {
    if (folder.modulePaths !== undefined) return folder.modulePaths;
    const { path } = folder;
    const end = path.lastIndexOf(sep);
    const name = path.slice(end + 1);
    if (sep !== '/' || end <= 0 || name === '' || path.includes('/.') || path.includes('//')) {
      folder.modulePaths = nodeModulePaths(path);
    } else {
      // A plain name adds one to its parent's, and the strings are shared.
      const above = this.modulePaths(this.folder(path.slice(0, end)));
      folder.modulePaths = name === 'node_modules' ? above : [`${path}/node_modules`].concat(above);
    }
    return folder.modulePaths;
  }

  /** The package that the folder's files are in. Like Node, a process looks once. */
  scope(folder: Folder): Scope {
    folder.scope ??= this.scopeNow(folder);
    return folder.scope;
  }

  scopeNow(folder: Folder): Scope {
    const text = this.answer('scope', folder.path, (resolver) => {
      const scope = resolver.packageScope(resolve(folder.path, 'file'));
      return scope ? `${scope.type ?? ''}\0${scope.path}\0${scope.name ?? ''}` : NOT_FOUND;
    });
    let scope = this.#scopes.get(text);
    if (scope === undefined) {
      const { 0: type = '', 1: path = '', 2: name = '' } = text.split('\0');
      scope = { type, name, path };
      this.#scopes.set(text, scope);
    }
    return scope;
  }

  /** A `require` of a `#` import, or of the requiring package by its own name. */
  own(request: string, parentFile: string, folder: Folder): string | undefined {
    const { name } = this.scope(folder);
    if (request[0] !== '#' && (name === '' || !request.startsWith(name))) return undefined;
    return (
      this.answer(`own ${folder.path}`, request, (resolver) => resolver.resolveOwn(request, parentFile)) || undefined
    );
  }

  /** `findPath` in the folder itself if the request is relative, and otherwise in its usual module paths. */
  findFrom(folder: Folder, request: string, isRelative: boolean, extensions: Extensions): string | undefined {
    if (folder.requires === undefined || folder.extensions !== extensions) {
      folder.extensions = extensions;
      folder.requires = this.#image.answers.context(`require ${extensions.key} ${folder.path}`);
    }
    const found =
      this.#image.answers.recall(folder.requires, request) ??
      this.#learn(folder.requires, request, (resolver) =>
        resolver.findPath(request, isRelative ? [folder.path] : this.modulePaths(folder), extensions.list, false),
      );
    return found || undefined;
  }

  findPath(
    request: string,
    paths: readonly string[],
    extensions: readonly string[],
    isMain: boolean,
  ): string | undefined {
    const absolute = paths.map((path) => (path[0] === sep && sep === '/' ? path : resolve(path)));
    const context = `find ${isMain} ${extensions.join()} ${absolute.join('\0')}`;
    return (
      this.answer(context, request, (resolver) => resolver.findPath(request, absolute, extensions, isMain)) || undefined
    );
  }

  /** The URL that an `import` leads to. `folder` is the importer's, if that is a file. */
  import(specifier: string, parentUrl: string | undefined, folder: Folder | undefined): string {
    if (folder === undefined || specifier.includes('?') || specifier.startsWith('data:')) {
      // A query is mostly there to differ each time, so remembering one would only fill the image.
      return this.#learn(this.#image.answers.context(''), specifier, (resolver) => {
        this.#question?.discard();
        return resolver.resolveImport(specifier, parentUrl);
      });
    }
    folder.imports ??= this.#image.answers.context(`import ${folder.path}`);
    return (
      this.#image.answers.recall(folder.imports, specifier) ??
      this.#learn(folder.imports, specifier, (resolver) => resolver.resolveImport(specifier, parentUrl))
    );
  }

  /** Any question whose answer depends on nothing but `context`, `question` and what `work` asks of the probe. */
  answer(context: string, question: string, work: (resolver: Resolver, probe: Probe) => string | undefined): string {
    const answers = this.#image.answers.context(context);
    return this.#image.answers.recall(answers, question) ?? this.#learn(answers, question, work);
  }

  /** Drops a context's answers, for one whose questions do not come again. */
  clear(context: string): void {
    this.#image.answers.clear(this.#image.answers.context(context));
  }

  /** Has manifests and symlinks looked at again, except for the scopes of the folders that `keeps` names. */
  forget(keeps?: (folder: string) => boolean): void {
    this.#image.answers.forget();
    for (const folder of this.#folders.values()) if (!keeps?.(folder.path)) folder.scope = undefined;
  }

  #learn(context: Context, question: string, work: (resolver: Resolver, probe: Probe) => string | undefined): string {
    this.#resolver ??= this.#createResolver();
    const resolver = this.#resolver;
    return this.#image.answers.learn(context, question, (probe, discard) => {
      const outer = this.#question;
      this.#question = { probe, discard };
      try {
        return work(resolver, probe) ?? NOT_FOUND;
      } finally {
        this.#question = outer;
      }
    });
  }

  #createResolver(): Resolver {
    const probe = (): Probe => (this.#question as { probe: Probe }).probe;
    const flags = this.#flags;
    return this.#tools.createResolver({
      probe: {
        kind: (path) => probe().kind(path),
        realPath: (path) => probe().realPath(path),
        text: (path) => probe().text(path),
      },
      isCore: this.#isCore,
      conditions: flags.values('--conditions'),
      addons: flags.state('addons') ?? true,
      preserveSymlinks: flags.state('preserve-symlinks') ?? false,
      preserveSymlinksMain: flags.state('preserve-symlinks-main') ?? false,
      warn: (message, type, code) => {
        // The next start must warn too.
        this.#question?.discard();
        process.emitWarning(message, type, code);
      },
    });
  }
}
