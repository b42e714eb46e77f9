import { dirname } from 'node:path';
import { setImmediate } from 'node:timers';
import { pathToFileURL } from 'node:url';
import { Trait } from '../../compile/esm/record.js';
import { codedError, codeOf } from '../../host/errors.js';
import { program, programFunction, setOwn } from '../../host/realm.js';
import { nodeMajor, since } from '../../host/version.js';
import type { Content } from '../../image/content.js';
import { requireStack } from '../commonjs/resolve.js';
import type { ImportFunction } from '../compiler.js';
import { restoreImportInFunctionText, withImporterMaker } from '../function-text.js';
import type { CommonJsModule } from '../node-loader.js';
import { during, observer } from '../observer.js';
import type { System } from '../system.js';
import { Bodies } from './bodies.js';
import {
  type Attributes,
  explainMissingVariable,
  NeedsNode,
  requireInCycle,
  requireOfAsync,
  specifierOf,
} from './errors.js';
import { evaluate } from './evaluate.js';
import { Graph, type Importer } from './graph.js';
import { HandOver } from './hand-over.js';
import { attributesOf, specifierText } from './import-call.js';
import type { EsModule } from './module.js';
import { Namespaces } from './namespaces.js';
import { rethrow } from './uncaught.js';

const immediately = setImmediate;
/** About as many promise jobs as Node's loader takes before it evaluates, so that the program's own come first. */
const JOBS_BEFORE_EVALUATION = 8;

/** A module system's ES modules: `import()`, `require` of one, and `import.meta`. */
export class EsModules {
  readonly graph: Graph;
  readonly namespaces: Namespaces;
  /** The way to Node's loader, which only a thread's own module system has. */
  readonly node: HandOver | undefined;
  /** The roots of the imports that are under way. */
  readonly active = new Set<EsModule>();
  entryUrl: string | undefined;
  /** Runs an entry that was loaded as CommonJS and has turned out to be an ES module. */
  onEntry: ((url: string) => void) | undefined;
  /** Called with each new `import.meta`. */
  onMeta: ((meta: Record<string, unknown>, module: EsModule) => void) | undefined;
  readonly #system: System;
  readonly #bodies: Bodies;
  /** The CommonJS modules whose `require` is running an ES module. */
  readonly #requiring = new Set<CommonJsModule>();

  constructor(system: System, isThreads: boolean) {
    this.#system = system;
    this.#bodies = new Bodies({
      script: (module) => this.graph.script(module),
      importKeyword: (module) => this.#importKeyword(module),
      namespace: (module) => this.namespaces.of(module),
      view: (module) => this.namespaces.view(module),
      ran: () => system.compiler.hasEvaluators && this.watchForEvaluatedImport(),
    });
    this.graph = new Graph(system, this.#bodies);
    this.node = isThreads ? new HandOver(this, this.#bodies, system.core) : undefined;
    this.namespaces = new Namespaces(this.#bodies, this.node?.facades);
  }

  /** From now on Node's loader has the ES modules, and finds those that were ours. */
  handOver(cause: string): void {
    this.node?.begin(cause);
  }

  /** `listener` is called at the hand-over, or at once if that is past. */
  onHandOver(listener: () => void): void {
    this.node?.listen(listener);
  }

  watchForEvaluatedImport(): void {
    this.node?.evaluatedImports.watch();
  }

  /** Loads and links a graph without running it. Undefined if ES modules are, or have just become, Node's. */
  link(url: string, attributes?: Attributes, create?: () => EsModule): EsModule | undefined {
    if (this.node?.hasTakenOver()) return create && this.graph.modules.get(url);
    try {
      const { embedder } = this.#system;
      const load = (): EsModule => this.graph.load(url, attributes, create);
      if (embedder) return embedder.link(load);
      // In a profile, linking counts as part of compiling the graph's root.
      return observer ? during('compile', url, undefined, load) : this.graph.load(url, attributes, create);
    } catch (error) {
      if (!(error instanceof NeedsNode)) throw error;
      if (this.node === undefined)
        throw codedError('ERR_CORELODE_NEEDS_NODE', `Only Node's own loader can serve ${error.cause}`);
      return void this.handOver(error.cause);
    }
  }

  /** Runs a linked graph. The promise is this realm's, and so not for the program. */
  async evaluate(module: EsModule): Promise<void> {
    this.evaluateNow(module);
    const root = module.cycleRoot;
    if (root.status === 'waiting') {
      await new Promise<void>((resolve) => {
        root.onSettled = [...(root.onSettled ?? []), resolve];
      });
    }
    this.active.delete(module);
    const failure = module.failure ?? root.failure;
    if (failure) throw this.explained(failure.error, module);
  }

  /** Runs all of a linked graph that does not have to wait. */
  evaluateNow(module: EsModule): void {
    this.active.add(module);
    evaluate(module, this.#bodies.execute);
    if (module.cycleRoot.status !== 'waiting') this.active.delete(module);
  }

  explained(error: unknown, root: EsModule): unknown {
    explainMissingVariable(error, root, () => root.folder && this.#system.locator.scope(root.folder));
    return error;
  }

  /** The `import()` of a CommonJS file. */
  importFor(filename: string): ImportFunction {
    let importer: Importer | undefined;
    return (specifier, options) => {
      importer ??= { url: pathToFileURL(filename).href, filename, folder: this.#system.locator.folderOf(filename) };
      return this.import(specifier, options, importer);
    };
  }

  import(specifier: unknown, options: unknown, importer: Importer): Promise<unknown> {
    if (this.node?.hasTakenOver()) return this.node.import(specifier, options, importer);
    const { embedder } = this.#system;
    if (embedder) return embedder.import(() => this.#import(specifier, options, importer));
    return this.#import(specifier, options, importer);
  }

  #import(specifier: unknown, options: unknown, importer: Importer): Promise<unknown> {
    return new program.Promise((resolve, reject) => {
      const text = specifierText(specifier);
      const attributes = attributesOf(options);
      const known = this.graph.modules.size;
      this.#system.image.sightings.nextStretch();
      const module = this.link(this.graph.locateOnce(text, importer), attributes);
      if (module === undefined) return resolve(this.node?.import(text, attributes && { with: attributes }, importer));
      const hasRead = this.graph.modules.size > known && module.filename !== undefined;
      this.afterLoading(module, hasRead)
        .then(() => this.evaluate(module))
        .then(() => resolve(this.namespaces.of(module)))
        .catch(reject);
    });
  }

  /** Fills `module` from the ES module in `content`. False if that is for Node to do. */
  require(module: CommonJsModule, filename: string, content: Content): boolean {
    const url = pathToFileURL(filename).href;
    if (module[this.#system.marks.isMain] && this.onEntry && !this.node?.isDone) {
      setOwn(this.#system.embedder ?? process, 'mainModule', undefined);
      this.onEntry(url);
      return true;
    }
    const known = this.graph.modules.size;
    const root = this.link(url, undefined, () => this.graph.kinds.source(url, filename, content));
    if (root === undefined) return false;
    const stack = (): string[] => requireStack(module).slice(1);
    if (root.status === 'evaluating') throw requireInCycle(`require() ES Module ${filename}`, stack()[0]);
    // Before 24, Node tells of a module's failure sooner than of its `await`.
    if (!(root.failure && nodeMajor < 24) && this.isAsync(root)) throw requireOfAsync(filename, stack());
    this.#refuseRunningImports(root, known);
    this.#requiring.add(module);
    this.evaluateNow(root);
    this.#requiring.delete(module);
    if (root.failure) rethrow(nodeMajor > 20 ? this.explained(root.failure.error, root) : root.failure.error);
    module.exports = this.namespaces.required(root);
    return true;
  }

  /** A cycle may see a CommonJS module unfinished, but not an ES module that `require` is running. */
  refuseCycle(module: CommonJsModule): void {
    if (this.#requiring.has(module)) throw requireInCycle(`require() ES Module ${module.id}`, requireStack(module)[1]);
  }

  /** Whether the module or any that it imports has top-level `await`. */
  isAsync(root: EsModule): boolean {
    const modules = new Set([root]);
    for (const module of modules) {
      if ((module.traits & Trait.awaits) !== 0) return true;
      if (!module.isKnownSync) for (const dependency of module.dependencies) modules.add(dependency);
    }
    for (const module of modules) module.isKnownSync = true;
    return false;
  }

  /** `module.syncBuiltinESMExports`. */
  syncCoreExports(): void {
    for (const module of this.graph.modules.values()) {
      if (module.kind !== 'core') continue;
      const values = module.produce?.() ?? [];
      module.finish(values);
      for (const slot of values.keys()) module.notify[slot]?.(module.read(slot));
    }
  }

  /** Node notices such a cycle only while it loads, so only among the modules that came after the first `known`. */
  #refuseRunningImports(root: EsModule, known: number): void {
    const isNew = (module: EsModule): boolean => [...this.graph.modules.values()].includes(module, known);
    const { Module, marks } = this.#system;
    const modules = new Set(root.status === 'linked' ? [root] : []);
    for (const module of modules) {
      module.dependencies.forEach((dependency, request) => {
        const isCommonJs = dependency.content === undefined;
        const isRunning =
          isCommonJs && dependency.status === 'linked' && Module._cache[dependency.filename ?? '']?.[marks.isExecuting];
        if (isRunning ? isNew(dependency) : dependency.status === 'evaluating' && isNew(module)) {
          throw requireInCycle(
            `import ${isRunning ? 'CommonJS ' : ''}Module ${specifierOf(module, request)}`,
            module.filename,
          );
        }
        if (dependency.status === 'linked') modules.add(dependency);
      });
    }
  }

  /**
   * Waits as long as Node would between linking a graph and running it, which an open module that awaits also needs.
   * Node 20 reads files in the background, so there the program's immediates come first.
   */
  async afterLoading(root: EsModule, hasRead: boolean): Promise<void> {
    this.active.add(root);
    if (hasRead && nodeMajor === 20) await new Promise((resolve) => immediately(() => immediately(resolve)));
    for (let job = 0; job < JOBS_BEFORE_EVALUATION; job++) await undefined;
  }

  #importKeyword(module: EsModule): unknown {
    if ((module.traits & Trait.usesImport) === 0) return undefined;
    restoreImportInFunctionText();
    const keyword = (specifier: unknown, options: unknown): Promise<unknown> => this.import(specifier, options, module);
    const { url, filename } = module;
    const meta = Object.create(null) as Record<string, unknown>;
    if (filename !== undefined) Object.assign(meta, { dirname: dirname(filename), filename });
    if (since([22, 18], [24, 2])) meta.main = url === this.entryUrl;
    const { resolve } = {
      resolve: (specifier: unknown): string => this.#resolveForMeta(specifierText(specifier), module),
    };
    Object.assign(meta, { resolve: programFunction(resolve), url });
    this.onMeta?.(meta, module);
    return Object.assign(withImporterMaker(keyword), { meta });
  }

  #resolveForMeta(specifier: string, module: EsModule): string {
    if (this.node?.isDone) return this.node.resolve(specifier, module);
    try {
      this.#system.image.sightings.nextStretch();
      return this.graph.resolve(specifier, module);
    } catch (error) {
      // It names a place, whether or not a module is there.
      const { url } = error as { url?: string };
      if (url && /^ERR_(MODULE_NOT_FOUND|UNSUPPORTED_DIR_IMPORT)$/.test(codeOf(error) ?? '')) return url;
      throw error;
    }
  }
}
