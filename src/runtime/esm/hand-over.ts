import { builtin, nodeSourceHas } from '../../host/builtin.js';
import { debug } from '../../host/debug.js';
import { nodeMajor } from '../../host/version.js';
import type { ImportFunction } from '../compiler.js';
import type { CoreModules } from '../core-modules.js';
import { runInNode } from '../node-loader.js';
import type { Bodies } from './bodies.js';
import type { EsModules } from './es-modules.js';
import { EvaluatedImports } from './evaluated-imports.js';
import { Facades, namespaceFromNode, unusedName } from './facades.js';
import type { Importer } from './graph.js';

/** A thread's ES modules have one owner. This passes them from Corelode to Node, once, with no module run twice. */
export class HandOver {
  readonly facades: Facades;
  readonly evaluatedImports = new EvaluatedImports(() => this.begin('import() in evaluated code'));
  isDone = false;
  readonly #esm: EsModules;
  readonly #listeners: (() => void)[] = [];
  readonly #imports = new WeakMap<Importer, ImportFunction>();
  readonly #resolvers = new WeakMap<Importer, (specifier: string) => string>();

  #hasProbed = false;
  #importChannel: { readonly hasSubscribers: boolean } | undefined;

  constructor(esm: EsModules, bodies: Bodies, core: CoreModules) {
    core.onFirstUse((name) => {
      if (name !== 'diagnostics_channel' || nodeMajor === 20) return;
      this.#importChannel = builtin('node:diagnostics_channel').tracingChannel('module.import');
    });
    this.#esm = esm;
    this.facades = new Facades(bodies);
  }

  /** Whether an import is Node's to serve, as it becomes once the program listens to Node's reports of them. */
  hasTakenOver(): boolean {
    if (!this.#hasProbed && !this.isDone && !this.#probe())
      this.begin('this Node lacks what a later hand-over would need');
    if (this.#importChannel?.hasSubscribers) this.begin('a listener on the module.import channel');
    return this.isDone;
  }

  listen(listener: () => void): void {
    if (this.isDone) listener();
    else this.#listeners.push(listener);
  }

  begin(cause: string): void {
    if (this.isDone) return;
    this.isDone = true;
    debug?.(`handing ES modules to Node: ${cause}`);
    const esm = this.#esm;
    const { modules } = esm.graph;
    const upcoming = new Set(esm.active);
    for (const module of upcoming) for (const dependency of module.dependencies) upcoming.add(dependency);
    // One that was linked for an import that then failed is not going to be run from here.
    for (const module of modules.values())
      if (module.status === 'linked' && !upcoming.has(module)) modules.delete(module.url);
    // Dependencies first, so that a namespace that another exports is there already.
    const ordered = [...modules.values()].sort((a, b) => a.order - b.order);
    this.facades.publish(
      ordered,
      (module) => esm.isAsync(module),
      (module) => esm.evaluate(module),
    );
    for (const listener of this.#listeners) listener();
  }

  /** Node's own `import()`, as if called in the importer's file. */
  import(specifier: unknown, options: unknown, importer: Importer): Promise<unknown> {
    let call = this.#imports.get(importer);
    if (call === undefined) {
      const referrer = importer.url ?? unusedName(process.cwd());
      call = runInNode(
        'return (specifier, options) => import(specifier, options)',
        referrer,
        'commonjs',
      )[1] as ImportFunction;
      this.#imports.set(importer, call);
    }
    return call(specifier, options);
  }

  /** Node's own `import.meta.resolve`, from the importer's folder. */
  resolve(specifier: string, importer: Importer): string {
    let call = this.#resolvers.get(importer);
    if (call === undefined) {
      const name = unusedName(importer.folder?.path ?? process.cwd());
      call = namespaceFromNode('export const { resolve } = import.meta', name).resolve as (specifier: string) => string;
      this.#resolvers.set(importer, call);
    }
    return call(specifier);
  }

  /** Facades and the signal of an evaluated `import()` are undocumented. Node 20 gets no more releases to change them. */
  #probe(): boolean {
    this.#hasProbed = true;
    return (
      nodeMajor === 20 ||
      (nodeSourceHas('internal/modules/esm/loader', '[kRequiredModuleSymbol] = job.module') &&
        nodeSourceHas('internal/modules/esm/utils', "emitExperimentalWarning('vm.USE_MAIN_CONTEXT_DEFAULT_LOADER')"))
    );
  }
}
