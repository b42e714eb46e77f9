import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Setter } from '../../compile/esm/generate.js';
import { attempt } from '../../host/attempt.js';
import { NodeModule, runInNode, symbolOn } from '../node-loader.js';
import type { Bodies } from './bodies.js';
import { namespaceEntries } from './exports.js';
import { type EsModule, NAMESPACE } from './module.js';
import type { Entry } from './namespaces.js';

/** Where a facade that Node runs later, or that throws, finds the function that it is to call. */
const CALLS = 'corelode.facades';

let made = 0;

/** A name under which Node's loader may keep a module that is no file. */
export function unusedName(folder: string): string {
  return join(folder, `[corelode ${made++}]`);
}

/** Runs an ES module in Node's loader, and gives its namespace. `require` itself would give it only for some. */
export function namespaceFromNode(source: string, filename: string): Record<string, unknown> {
  const [module] = runInNode(source, filename, 'module');
  const wrap = module[symbolOn(module, 'kRequiredModuleSymbol') as symbol] as {
    getNamespace(): Record<string, unknown>;
  };
  return wrap.getNamespace();
}

/**
 * A facade is a real ES module in Node's loader, whose exports are variables that we set. It has a real namespace,
 * and under a file's URL it is what Node's loader finds when asked for that file, which keeps it to one instance.
 */
export class Facades {
  readonly #bodies: Bodies;
  readonly #published = new Set<EsModule>();
  readonly #calls: unknown[] = [];
  /** After the hand-over, Node may have a module of its own under any URL. */
  #isClosed = false;

  constructor(bodies: Bodies) {
    this.#bodies = bodies;
  }

  /** `isOwn` marks the module's own namespace. `keep` is given the namespace before its values are read. */
  make(module: EsModule, entries: readonly Entry[], isOwn: boolean, keep: (namespace: object) => void): void {
    if (isOwn && module.kind === 'core' && module.isNodes) {
      keep(namespaceFromNode(`export * as it from ${JSON.stringify(module.url)}`, unusedName('/')).it as object);
      return;
    }
    const isPublic = isOwn && this.#mayPublish(module);
    if (isPublic) this.#published.add(module);
    const text = facadeText(entries, (set) => (entries.length > 0 ? `v0=${set}` : ''));
    // The first export starts out as the way in, and is then overwritten like the rest.
    const run = (filename: string): Record<string, unknown> => namespaceFromNode(text, filename);
    const namespace = isPublic ? underUrlOf(module, run) : run(unusedName('/'));
    const set = namespace[entries[0]?.[0] ?? ''] as (index: number, value: unknown) => void;
    if (entries.length > 0) set(0, undefined);
    keep(namespace);
    this.#fill(entries, set);
  }

  /** Lets Node's loader find each of these modules. `finish` evaluates one that awaits, or throws what it threw. */
  publish(
    modules: readonly EsModule[],
    isAsync: (module: EsModule) => boolean,
    finish: (module: EsModule) => Promise<void>,
  ): void {
    // Node finds a CommonJS module that has yet to run in `require.cache`, whoever runs it.
    const wanted = modules.filter(
      (module) => (module.kind !== 'commonjs' || module.hasRun || module.failure) && this.#mayPublish(module),
    );
    for (const module of wanted) {
      if (this.#published.has(module)) continue;
      const failure = module.failure ?? module.cycleRoot.failure;
      const entries = namespaceEntries(module);
      if (failure !== undefined && Object(failure.error) !== failure.error) {
        // Node would print a line of its own for a thrown value that cannot carry one.
        this.#publishCall(module, entries, 'await', () => Promise.reject(failure.error));
      } else if (failure !== undefined) {
        this.#publishCall(module, entries, 'throw', () => failure.error);
      } else if (!module.hasRun && isAsync(module)) {
        this.#publishCall(module, entries, 'await', async (set) => {
          await finish(module);
          this.#fill(entries, set);
        });
      } else {
        this.make(module, entries, true, (namespace) => {
          module.namespace ??= namespace;
        });
      }
    }
    this.#isClosed = true;
  }

  #publishCall(module: EsModule, entries: readonly Entry[], keyword: string, call: (set: never) => unknown): void {
    if (this.#calls.length === 0) Object.defineProperty(NodeModule, Symbol.for(CALLS), { value: this.#calls });
    const callee = `M[Symbol.for("${CALLS}")][${this.#calls.push(call) - 1}]`;
    const text = facadeText(entries, (set) => `import M from "node:module";${keyword} ${callee}(${set})`);
    // It fails, as it should, or is refused for awaiting. Either way Node now holds it.
    attempt(() => underUrlOf(module, (filename) => runInNode(text, filename, 'module')));
  }

  #fill(entries: readonly Entry[], set: (index: number, value: unknown) => void): void {
    entries.forEach(([, binding], index) => {
      const setter: Setter = (value) => set(index, value);
      if (binding === undefined) setter(true);
      else if (binding.slot !== NAMESPACE || binding.module.hasRun) this.#bodies.track(binding, setter, undefined);
      else binding.module.when(NAMESPACE, () => this.#bodies.track(binding, setter, undefined));
    });
  }

  #mayPublish({ filename, url, kind }: EsModule): boolean {
    // Node keeps JSON modules apart, and finds their values in `require.cache`.
    return !this.#isClosed && kind !== 'json' && (filename !== undefined || url.startsWith('data:'));
  }
}

/**
 * Has `run` give Node a module that it keeps under this one's URL. Node takes only a file's name, and reads the `href`
 * of that name's URL. So for a URL that no name leads to, as with a query or `data:`, that one read is answered here.
 */
function underUrlOf<T>({ url, filename }: EsModule, run: (filename: string) => T): T {
  if (filename !== undefined && pathToFileURL(filename).href === url) return run(filename);
  const name = unusedName('/');
  const standIn = pathToFileURL(name).href;
  const href = Object.getOwnPropertyDescriptor(URL.prototype, 'href') as PropertyDescriptor;
  Reflect.defineProperty(URL.prototype, 'href', {
    get(): unknown {
      const real: unknown = Reflect.apply(href.get as () => string, this, []);
      return real === standIn ? url : real;
    },
  });
  try {
    return run(name);
  } finally {
    Reflect.defineProperty(URL.prototype, 'href', href);
  }
}

/** `use` gives the statement that passes on the function which sets a variable. */
function facadeText(entries: readonly Entry[], use: (set: string) => string): string {
  const variables = entries.map((_, index) => `v${index}`);
  const exports = entries.map(([name], index) => `v${index} as ${JSON.stringify(name)}`);
  // The parentheses have V8 compile it at once. Later, it would search the module's list for each variable.
  const set = `(function(k,v){${assignment(0, entries.length)}})`;
  return `let _${variables.map((name) => `,${name}`).join('')};export{${exports}};${use(set)}`;
}

/** Assigns `v` to variable number `k`, found by halving: V8 would try the cases of a long `switch` one by one. */
function assignment(from: number, to: number): string {
  const middle = (from + to) >> 1;
  if (to - from < 2) return to > from ? `v${from}=v` : '';
  return `k<${middle}?${assignment(from, middle)}:${assignment(middle, to)}`;
}
