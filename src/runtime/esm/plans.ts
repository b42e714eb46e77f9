import type { Request, Shape } from '../../compile/esm/record.js';
import { debug } from '../../host/debug.js';
import type { Context, Grounds } from '../../image/answers.js';
import type { Folder, Scope } from '../locator.js';
import { observer } from '../observer.js';
import type { System } from '../system.js';
import type { Attributes } from './errors.js';
import type { Kinds } from './kinds.js';
import { PLAIN, putInOrder } from './link.js';
import type { Binding, EsModule } from './module.js';

/** A smaller graph is linked as quickly as its plan is read. */
const FEWEST_MODULES = 3;

/**
 * One module. Modules are known by their places among the steps, and `imports` has a module and a slot for each.
 * A plain ES module has a folder and a digest, and is made with no further questions while its text has that digest.
 */
type Step = [
  url: string,
  signature: string,
  folder: number,
  digest: string,
  traits: number,
  dependencies: number[],
  imports: number[],
  shape: Shape | 0,
  attributes?: Attributes,
];

/**
 * How a graph was loaded and linked. It is an answer that rests on every resolution in the graph, and beyond that it
 * holds while each module has the same signature. So an edit that leaves imports and exports alone keeps the plan.
 */
interface Plan {
  /** In the order in which the modules were first asked for. */
  readonly steps: Step[];
  /** The modules that were linked, in the order in which they run. */
  readonly order: number[];
  readonly folders: string[];
  /** Those of the answers beneath it, which are needed again once it fails. */
  readonly contexts: string[];
}

/** Gives the module at a URL, making it as an import would if it is new. */
export type Get = (url: string, attributes: Attributes | undefined) => EsModule;

/** Spares a warm start the resolving and linking of a graph, and the reading of its modules' records. */
export class Plans {
  readonly #system: System;
  readonly #kinds: Kinds;
  readonly #modules: Map<string, EsModule>;

  constructor(system: System, kinds: Kinds, modules: Map<string, EsModule>) {
    this.#system = system;
    this.#kinds = kinds;
    this.#modules = modules;
  }

  /**
   * Links the graph under `root`, which is all that `added` has, and returns what `link` would. Undefined if no plan
   * holds. What has been added by then is what loading would have added first, so loading can go on from there.
   */
  follow(root: EsModule, added: EsModule[], get: Get): EsModule[] | undefined {
    const { answers } = this.#system.image;
    const json = answers.recall(this.#contextOf(root), root.url);
    if (json === undefined) return undefined;
    const plan = JSON.parse(json) as Plan;
    const all = this.#gather(plan, root, added, get);
    if (all === undefined) return undefined;
    for (let index = 0; index < plan.contexts.length; index++) answers.spare(plan.contexts[index] as string);
    const order = plan.order.map((index) => connect(all, all[index] as EsModule, plan.steps[index] as Step));
    putInOrder(order);
    debug?.(`linked ${root.url} by its plan`);
    if (observer !== undefined) for (const module of all) if (module.status === 'new') report(module);
    return order;
  }

  /** Remembers how the graph has just been linked. `grounds` has the answers that loading it used. */
  note(root: EsModule, order: readonly EsModule[], grounds: Grounds): void {
    const { image, locator } = this.#system;
    // A plan that failed only for what had been loaded before it would be made again at every other start.
    if (order.length < FEWEST_MODULES || !image.hadNews) return;
    const linked = new Set(order);
    const places = new Map([[root, 0]]);
    const asked = new Map<EsModule, Request>();
    for (const module of places.keys()) {
      // What an earlier graph holds could not be checked. TypeScript marks a `.jsx` file as it resolves it.
      if (!linked.has(module) && (module.kind === 'module' || !module.hasRun)) return;
      if (module.url.endsWith('.jsx')) return;
      module.dependencies.forEach((dependency, request) => {
        if (places.has(dependency)) return;
        places.set(dependency, places.size);
        asked.set(dependency, module.record.requests[request] as Request);
      });
    }
    const placeOf = (module: EsModule): number => places.get(module) as number;
    const folders = new Map<Folder, readonly [place: number, scope: Scope]>();
    const plainFolderOf = ({ kind, url, filename, folder }: EsModule): number => {
      if (kind !== 'module' || folder === undefined || url !== `file://${filename}`) return -1;
      if (!folders.has(folder)) folders.set(folder, [folders.size, locator.scopeNow(folder)]);
      const { 0: place, 1: scope } = folders.get(folder) as [number, Scope];
      return url.endsWith('.mjs') || (url.endsWith('.js') && scope.type === 'module') ? place : -1;
    };
    const steps = Array.from(places.keys(), (module): Step => {
      const { url, content, traits, dependencies, imports, shape = PLAIN } = module;
      const pairs: number[] = [];
      for (let at = 0; at < imports.length; at++)
        pairs.push(placeOf((imports[at] as Binding).module), (imports[at] as Binding).slot);
      const step: Step = [
        url,
        this.#signatureOf(module),
        plainFolderOf(module),
        content?.digest ?? '',
        traits,
        dependencies.map(placeOf),
        pairs,
        shape === PLAIN ? 0 : shape,
      ];
      const request = asked.get(module);
      if (typeof request === 'object') step.push(request[1]);
      return step;
    });
    if (!grounds.isWhole) return;
    const plan: Plan = {
      steps,
      order: order.map(placeOf),
      folders: Array.from(folders.keys(), ({ path }) => path),
      contexts: Array.from(grounds.contexts, ({ name }) => name),
    };
    image.answers.conclude(this.#contextOf(root), root.url, JSON.stringify(plan), grounds);
  }

  #gather({ steps, folders: paths }: Plan, root: EsModule, added: EsModule[], get: Get): EsModule[] | undefined {
    const { locator, image } = this.#system;
    const { contents } = image;
    const modules = this.#modules;
    const folders = paths.map((path) => locator.folder(path));
    if (this.#signatureOf(root) !== steps[0]?.[1]) return undefined;
    const all = [root];
    for (let index = 1; index < steps.length; index++) {
      const step = steps[index] as Step;
      const { 0: url, 1: signature, 2: folder } = step;
      let module = modules.get(url);
      if (module !== undefined && (module.kind === 'module' || !module.hasRun)) return undefined;
      const filename = module === undefined && folder !== -1 ? url.slice('file://'.length) : undefined;
      const content = filename === undefined ? undefined : contents.ofFile(filename);
      if (content?.digest === step[3]) {
        module = this.#kinds.planned(url, filename as string, folders[folder] as Folder, content, step[4], signature);
        modules.set(url, module);
        added.push(module);
      } else {
        module = get(url, step[8]);
        if (this.#signatureOf(module) !== signature) return undefined;
      }
      all.push(module);
    }
    return all;
  }

  /** All that linking takes from the module. */
  #signatureOf({ kind, content, hasRun, record }: EsModule): string {
    return content ? this.#system.compiler.recordId(content) : JSON.stringify([kind, hasRun, record.names]);
  }

  #contextOf(root: EsModule): Context {
    return this.#system.image.answers.context(`plan ${root.url}`);
  }
}

function connect(all: readonly EsModule[], module: EsModule, { 5: dependencies, 6: pairs, 7: shape }: Step): EsModule {
  // The plan's own lists are filled anew, which spares making more.
  const modules = dependencies as unknown[];
  for (let at = 0; at < modules.length; at++) modules[at] = all[dependencies[at] as number];
  module.dependencies = modules as EsModule[];
  for (let at = 0; at < pairs.length; at += 2)
    module.imports.push({ module: all[pairs[at] as number] as EsModule, slot: pairs[at + 1] as number });
  module.shape = shape || PLAIN;
  return module;
}

function report({ filename, url, dependencies }: EsModule): void {
  for (const each of dependencies) observer?.edge(filename ?? url, each.filename ?? each.url);
}
