import { isBuiltin } from 'node:module';
import { dirname, extname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { disk } from '../files/disk.js';
import type { Probe } from '../files/files.js';
import { FilesProbe } from '../files/probe.js';
import type { CodedError } from '../host/errors.js';
import { Resolver, type Step } from '../resolve/resolver.js';
import { type Mention, scan } from './requests.js';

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
  '.json': 'json',
  '.node': 'addon',
};

/** The modules that an entry reaches by what its source says, found with the real resolver. Nothing is run. */
export class Tracer {
  /** By real path, in the order that a run would first load them. */
  readonly modules = new Map<string, TracedModule>();
  readonly resolver: Resolver;
  readonly #options: TraceOptions;
  readonly #outcomes = new Map<string, Outcome>();
  #through: string | undefined;

  constructor(options: TraceOptions = {}) {
    this.#options = options;
    this.resolver = new Resolver({
      probe: remembering(new FilesProbe(disk)),
      isCore: (name) => isBuiltin(name) || options.core?.includes(name.replace(/^node:/, '')) === true,
      trace: (step: Step) => {
        if (step.step === 'real-path' && step.path !== step.real) this.#through = step.path;
      },
    });
  }

  /** The real path of an entry, as `node` would find it from the command line. Throws if there is none. */
  locate(entry: string): string {
    const path = resolve(entry);
    return this.resolver.resolveRequire(path, path);
  }

  /** Adds a real path and all that it reaches. Returns the modules that are new. */
  add(file: string): TracedModule[] {
    const added: TracedModule[] = [];
    for (const stack = [file]; stack.length > 0; ) {
      const path = stack.pop() as string;
      if (this.modules.has(path) || this.#options.enters?.(path) === false) continue;
      const module = this.#read(path);
      this.modules.set(path, module);
      added.push(module);
      for (const { resolved } of module.requests.toReversed()) if (isFile(resolved)) stack.push(resolved);
    }
    return added;
  }

  #read(path: string): TracedModule {
    const extension = extname(path);
    const declared = KINDS[extension] ?? (extension === '.js' || extension === '' ? undefined : 'other');
    if (declared === 'json' || declared === 'addon' || declared === 'other') {
      return { path, kind: declared, requests: [] };
    }
    try {
      const source = disk.readText(path);
      const { kind, mentions, syntaxError } = scan(source, declared ?? this.resolver.packageScope(path)?.type);
      const requests = mentions.map((mention) => ({ ...mention, ...this.#follow(mention, path) }));
      return { path, kind, requests, syntaxError, source: this.#options.keepSource ? source : undefined };
    } catch (error) {
      return { path, kind: 'other', requests: [], syntaxError: (error as Error).message };
    }
  }

  #follow({ kind, identifier, computed }: Mention, parent: string): Outcome | undefined {
    if (computed) return undefined;
    const imports = kind === 'import' || kind === 'dynamic import';
    const key = `${imports} ${dirname(parent)}\0${identifier}`;
    const known = this.#outcomes.get(key);
    if (known !== undefined) return known;
    this.#through = undefined;
    try {
      const resolved = imports
        ? pathOf(this.resolver.resolveImport(identifier, pathToFileURL(parent).href))
        : this.resolver.resolveRequire(identifier, parent);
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
