import { isBuiltin, SourceMap } from 'node:module';
import { dirname, extname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseSync } from 'oxc-parser';
import { transformSync } from 'oxc-transform';
import { resolveFrom, transformFile } from '../boot/tools/typescript-files.js';
import { guarded } from '../compile/nesting.js';
import type { Transformed } from '../compile/typescript.js';
import { disk } from '../files/disk.js';
import type { Probe } from '../files/files.js';
import { FilesProbe } from '../files/probe.js';
import type { CodedError } from '../host/errors.js';
import { Resolver, type Step } from '../resolve/resolver.js';
import { type Mention, type Scan, scan } from './requests.js';

/** `other` is a file that only a hook could load, or one that is only ever resolved. */
export type ModuleKind = 'commonjs' | 'module' | 'json' | 'addon' | 'other';

/** A request that is not computed has either `resolved` or `error`. */
export interface Request extends Mention {
  /** A real path, `node:name`, or a URL that names no file. */
  readonly resolved?: string;
  /** The path as it was found, where a symlink made it differ from `resolved`. */
  readonly through?: string;
  readonly error?: CodedError;
}

export interface TracedModule {
  readonly path: string;
  readonly kind: ModuleKind;
  /** In source order. */
  readonly requests: readonly Request[];
  /** The JavaScript that runs; only with `keepSource`. */
  readonly source?: string;
  readonly syntaxError?: string;
  /** For TypeScript: the compiler's output, and the tsconfig files and manifests that were read to configure it. */
  readonly typeScript?: Transformed & { readonly settings: readonly string[] };
}

export interface TraceOptions {
  /** Names of core modules besides Node's. */
  readonly core?: readonly string[];
  readonly keepSource?: boolean;
  /** Files for which this is false are resolved but not entered. */
  enters?(path: string): boolean;
}

type Outcome = Pick<Request, 'resolved' | 'through' | 'error'>;

const KINDS: Readonly<Record<string, ModuleKind>> = {
  '.cjs': 'commonjs',
  '.mjs': 'module',
  '.cts': 'commonjs',
  '.mts': 'module',
  '.json': 'json',
  '.node': 'addon',
};

const OXC = { transformSync: guarded(transformSync), parseSync: guarded(parseSync) };

const TYPESCRIPT = /\.(?:[cm]?ts|[jt]sx)$/;

/** The modules that an entry reaches by what its source says, found with the real resolver. Nothing is run. */
export class Tracer {
  /** By real path, in the order that a run would first load them. */
  readonly modules = new Map<string, TracedModule>();
  readonly resolver: Resolver;
  readonly #options: TraceOptions;
  readonly #outcomes = new Map<string, Outcome>();
  readonly #probe = remembering(new FilesProbe(disk));
  /** TypeScript that is required by a file that became CommonJS becomes CommonJS too. */
  readonly #requiredByConverted = new Set<string | undefined>();
  #through: string | undefined;

  constructor(options: TraceOptions = {}) {
    this.#options = options;
    this.resolver = new Resolver({
      probe: this.#probe,
      isCore: (name) => isBuiltin(name) || options.core?.includes(name.replace(/^node:/, '')) === true,
      trace: (step: Step) => {
        if (step.step === 'real-path' && step.path !== step.real) this.#through = step.path;
      },
    });
  }

  /** The real path of an entry, as `node` would find it from the command line. Throws if there is none. */
  locate(entry: string): string {
    const path = resolve(entry);
    return this.resolver.resolveRequire(path, path, { extensions: ['.js', '.json', '.node', '.ts', '.tsx'] });
  }

  /** Adds a real path and all that it reaches. Returns the modules that are new. */
  add(file: string): TracedModule[] {
    const added: TracedModule[] = [];
    for (const stack = [file]; stack.length > 0; ) {
      const path = stack.pop() as string;
      if (this.modules.has(path) || this.#options.enters?.(path) === false) continue;
      const module = this.read(path);
      added.push(module);
      for (const { resolved } of module.requests.toReversed()) if (isFile(resolved)) stack.push(resolved);
    }
    return added;
  }

  /** Adds a real path alone. */
  read(path: string): TracedModule {
    let module = this.modules.get(path);
    try {
      module ??= this.#examine(path);
    } catch (error) {
      module = { path, kind: 'other', requests: [], syntaxError: (error as Error).message };
    }
    this.modules.set(path, module);
    return module;
  }

  #examine(path: string): TracedModule {
    const extension = extname(path);
    const isTypeScript = TYPESCRIPT.test(extension);
    const named = KINDS[extension] ?? (extension === '.js' || extension === '' || isTypeScript ? undefined : 'other');
    if (named === 'json' || named === 'addon' || named === 'other') return { path, kind: named, requests: [] };
    const declared = named ?? this.resolver.packageScope(path)?.type;
    const typeScript = isTypeScript ? this.#transform(path, declared) : undefined;
    const source = typeScript?.code ?? disk.readText(path);
    const { kind, mentions, syntaxError } = scan(source, typeScript?.format ?? declared);
    const map = typeScript?.map === undefined ? undefined : new SourceMap(JSON.parse(typeScript.map));
    const requests = mentions.map((mention): Request => {
      const original = map?.findEntry(mention.line - 1, Number.MAX_SAFE_INTEGER);
      const line = original && 'originalLine' in original ? original.originalLine + 1 : mention.line;
      return { ...mention, line, ...this.#follow(mention, path) };
    });
    for (const { kind: how, resolved } of typeScript?.converted ? requests : []) {
      if (how === 'require') this.#requiredByConverted.add(resolved);
    }
    return { path, kind, requests, syntaxError, typeScript, source: this.#options.keepSource ? source : undefined };
  }

  #transform(path: string, declared: Scan['kind'] | undefined): TracedModule['typeScript'] {
    const settings: string[] = [];
    const text = (file: string): string | undefined => {
      const found = this.#probe.text(file);
      if (found !== undefined && !/\.c?js$/.test(file)) settings.push(file);
      return found;
    };
    const format = declared ?? (this.#requiredByConverted.has(path) ? 'commonjs' : undefined);
    const probe = { ...this.#probe, text };
    return {
      ...transformFile(OXC, this.resolver, probe, path, disk.readText(path), format),
      settings,
    };
  }

  #follow({ kind, identifier, computed }: Mention, parent: string): Outcome | undefined {
    if (computed) return undefined;
    const imports = kind === 'import' || kind === 'dynamic import';
    const isTypeScript = TYPESCRIPT.test(parent);
    const key = `${imports} ${isTypeScript} ${dirname(parent)}\0${identifier}`;
    const known = this.#outcomes.get(key);
    if (known !== undefined) return known;
    this.#through = undefined;
    try {
      const { resolver } = this;
      const typed = isTypeScript
        ? resolveFrom(resolver, this.#probe, identifier, parent, imports ? 'import' : 'require')
        : undefined;
      const resolved = imports
        ? pathOf(typed ?? resolver.resolveImport(identifier, pathToFileURL(parent).href))
        : (typed ?? resolver.resolveRequire(identifier, parent));
      const outcome = { resolved, through: this.#through };
      this.#outcomes.set(key, outcome);
      return outcome;
    } catch (error) {
      return { error: error as CodedError };
    }
  }
}

/** The graph of one entry, which is the first module. */
export function trace(entry: string, options?: TraceOptions): ReadonlyMap<string, TracedModule> {
  const tracer = new Tracer(options);
  tracer.add(tracer.locate(entry));
  return tracer.modules;
}

/** Whether a request's `resolved` names a file. */
export function isFile(resolved: string | undefined): resolved is string {
  return resolved !== undefined && !/^[a-z][a-z\d+.-]+:/i.test(resolved);
}

function pathOf(url: string): string {
  return url.startsWith('file:') ? fileURLToPath(url) : url;
}

/** Nothing changes during a trace, so each question goes to the disk once. */
function remembering(probe: Probe): Probe {
  const once = <T>(ask: (path: string) => T) => {
    const answers = new Map<string, T>();
    return (path: string): T => {
      if (!answers.has(path)) answers.set(path, ask(path));
      return answers.get(path) as T;
    };
  };
  return {
    kind: once((path) => probe.kind(path)),
    text: once((path) => probe.text(path)),
    realPath: (path) => probe.realPath(path),
  };
}
