import { type Request, type Shape, Trait } from '../../compile/esm/record.js';
import { codeOf } from '../../host/errors.js';
import { program } from '../../host/realm.js';
import { nodeMajor } from '../../host/version.js';
import { Grounds } from '../../image/answers.js';
import { withoutScheme } from '../core-modules.js';
import type { Folder } from '../locator.js';
import { during, observer } from '../observer.js';
import type { System } from '../system.js';
import type { Bodies } from './bodies.js';
import { type Attributes, checkType, NeedsNode, unlowerable } from './errors.js';
import { filenameOf, Kinds } from './kinds.js';
import { link } from './link.js';
import type { EsModule } from './module.js';
import { Plans } from './plans.js';

/** Who asks for a module: an ES module, or a CommonJS one that calls `import()`. */
export interface Importer {
  readonly url: string | undefined;
  readonly filename: string | undefined;
  readonly folder: Folder | undefined;
}

/** The modules that have been imported, by URL, and the loading and linking that adds to them. */
export class Graph {
  readonly modules = new Map<string, EsModule>();
  readonly kinds: Kinds;
  readonly #system: System;
  readonly #bodies: Bodies;
  readonly #plans: Plans;
  /** Like Node, a process does not try again to link what has failed to. */
  readonly #failures = new Map<string, unknown>();
  readonly #located = new WeakMap<Importer, Map<string, string>>();
  readonly #isWatched = Boolean(process.env.WATCH_REPORT_DEPENDENCIES);

  constructor(system: System, bodies: Bodies) {
    this.#system = system;
    this.#bodies = bodies;
    this.kinds = new Kinds(system);
    this.#plans = new Plans(system, this.kinds, this.modules);
  }

  resolve(specifier: string, { url, filename, folder }: Importer): string {
    const { core, locator, typeScript } = this.#system;
    if (core.has(specifier)) return `node:${withoutScheme(specifier)}`;
    try {
      return (filename && typeScript.import(specifier, filename)) || locator.import(specifier, url, folder);
    } catch (error) {
      const missing = (error as { url?: unknown }).url;
      if (this.#isWatched && typeof missing === 'string') process.send?.({ 'watch:import': [missing] });
      throw this.#system.explained(error, specifier, filename, 'import');
    }
  }

  /** Resolves, for a request that is about to be loaded. */
  locate(specifier: string, importer: Importer): string {
    if (this.#system.embedder) return this.#system.embedder.locate(specifier, importer);
    if (observer === undefined) return this.resolve(specifier, importer);
    const from = importer.filename ?? importer.url;
    const url = during('locate', specifier, from, () => this.resolve(specifier, importer));
    observer.edge(from, url.startsWith('file:') ? filenameOf(url) : url);
    return url;
  }

  /** For `import()`. Like Node, it keeps to an earlier answer, though the file has since been moved or shadowed. */
  locateOnce(specifier: string, importer: Importer): string {
    if (this.#system.embedder) return this.locate(specifier, importer);
    const answers = this.#located.get(importer) ?? new Map<string, string>();
    let url = answers.get(specifier);
    if (url === undefined || !this.modules.has(url)) {
      url = this.locate(specifier, importer);
      this.#located.set(importer, answers.set(specifier, url));
    }
    return url;
  }

  /**
   * The module at `url`, linked with all that it imports, and compiled if the image does not have it. If that fails,
   * nothing new is kept. `create` makes the module if it is new, for a caller that already has its text.
   */
  load(url: string, attributes: Attributes | undefined, create?: () => EsModule): EsModule {
    if (this.#failures.has(url)) throw this.#failures.get(url);
    const added: EsModule[] = [];
    try {
      const root = this.#get(url, attributes, added, create);
      if (root.status !== 'new') return root;
      const hook = this.kinds.hookOnReads;
      if (hook !== undefined) throw new NeedsNode(`a hook on ${hook}`);
      const order = this.#link(root, added);
      for (let index = 0; index < order.length; index++) (order[index] as EsModule).status = 'linked';
      this.#bodies.instantiate(order);
      return root;
    } catch (first) {
      // Node parses a module before it looks at its imports.
      const { compiler } = this.#system;
      const isBroken = (each: EsModule): boolean =>
        !!each.content && compiler.hasSyntaxError(each.content, each.filename ?? each.url);
      const broken = first instanceof NeedsNode ? undefined : added.find(isBroken);
      const error = broken?.content ? unlowerable(broken.content.text(), broken.url, broken.filename) : first;
      for (const module of added) if (module.status === 'new') this.modules.delete(module.url);
      const isLasting =
        error instanceof program.SyntaxError || (nodeMajor < 26 && codeOf(error) === 'ERR_MODULE_NOT_FOUND');
      if (isLasting) this.#failures.set(url, error);
      throw error;
    }
  }

  forgetFailures(): void {
    this.#failures.clear();
  }

  /** The module's script, for its shape. */
  script(module: EsModule): unknown {
    const { content, url, filename } = module;
    if (module.script !== undefined || content === undefined) return module.script;
    const { compiler } = this.#system;
    if (module.traits & Trait.evaluates) compiler.hasEvaluators = true;
    const compile = (): unknown => compiler.esModule(content, url, filename, module.shape as Shape);
    const script = observer ? during('compile', filename ?? url, undefined, compile) : compile();
    if (script === undefined) throw unlowerable(content.text(), url, filename);
    return script;
  }

  /** Loads, links and compiles what is new under `root`. Returns it in the order in which it will run. */
  #link(root: EsModule, added: EsModule[]): EsModule[] {
    const { image, embedder } = this.#system;
    const { answers } = image;
    const isPlanned = !embedder && !this.#isWatched && root.filename !== undefined && !this.kinds.readsThroughHook;
    const outer = answers.grounds;
    try {
      const planned =
        isPlanned && this.#plans.follow(root, added, (url, attributes) => this.#get(url, attributes, added));
      if (planned) return this.#prepare(planned);
      const grounds = isPlanned ? new Grounds() : undefined;
      answers.grounds = grounds;
      const found = new Map<unknown, Map<string, EsModule>>();
      for (let index = 0; index < added.length; index++) this.#loadRequests(added[index] as EsModule, added, found);
      const order = this.#prepare(link(root));
      if (grounds !== undefined) this.#plans.note(root, order, grounds);
      return order;
    } finally {
      answers.grounds = outer;
    }
  }

  #get(url: string, attributes: Attributes | undefined, added: EsModule[], create?: () => EsModule): EsModule {
    let module = this.modules.get(url);
    if (module !== undefined) {
      if (attributes !== undefined || module.kind === 'json') checkType(url, module.kind === 'json', attributes?.type);
      return module;
    }
    if (this.#isWatched) process.send?.({ 'watch:import': [url] });
    if (create !== undefined) module = create();
    else if (observer === undefined || !url.startsWith('file:')) module = this.kinds.create(url, attributes);
    else module = during('compile', filenameOf(url), undefined, () => this.kinds.create(url, attributes));
    this.modules.set(url, module);
    added.push(module);
    return module;
  }

  /** `found` has where each folder's requests have led in this load, since most are made by many of its files. */
  #loadRequests(module: EsModule, added: EsModule[], found: Map<unknown, Map<string, EsModule>>): void {
    const { requests } = module.record;
    if (requests.length === 0) return;
    const { typeScript, embedder } = this.#system;
    const isAsOthers = module.filename !== undefined && !observer && !embedder && !typeScript.is(module.filename);
    const place = isAsOthers ? module.folder : module;
    let known = found.get(place);
    if (known === undefined) {
      known = new Map();
      found.set(place, known);
    }
    for (let index = 0; index < requests.length; index++) {
      const request = requests[index] as Request;
      let dependency: EsModule | undefined;
      if (typeof request !== 'string') {
        dependency = this.#get(this.locate(request[0], module), request[1], added);
      } else {
        dependency = known.get(request);
        if (dependency === undefined) {
          dependency = this.#get(this.locate(request, module), undefined, added);
          known.set(request, dependency);
        }
      }
      module.dependencies.push(dependency);
    }
  }

  /** A syntax error must come before anything runs, so only a script that has compiled before can wait. */
  #prepare(order: EsModule[]): EsModule[] {
    const { compiler } = this.#system;
    for (let index = 0; index < order.length; index++) {
      const module = order[index] as EsModule;
      const { content, url, traits } = module;
      if (content === undefined) continue;
      if (traits & Trait.asserts && nodeMajor > 20) throw unlowerable(content.text(), url, module.filename);
      if (traits & Trait.hasCode && !compiler.hasEsModule(content, url, module.shape as Shape))
        module.script = this.script(module);
    }
    return order;
  }
}
