import { program } from '../../host/realm.js';
import type { Bodies } from './bodies.js';
import { namespaceEntries, resolveExport } from './exports.js';
import type { Facades } from './facades.js';
import { type Binding, type EsModule, type Members, NAMESPACE, UNSET } from './module.js';

export type Entry = readonly [name: string, binding: Binding | undefined];

/**
 * Namespace objects, of three sorts. A *facade* is a real one, from Node. A *proxy* stands in where Node's cannot:
 * before a cycle has run, and where it must be possible to free it. A *view* serves code that only reads members
 * by name, and costs neither a facade nor the modules that it does not read from.
 */
export class Namespaces {
  readonly #bodies: Bodies;
  readonly #facades: Facades | undefined;
  readonly #required = new WeakMap<EsModule, object>();
  readonly #fallbacks = new WeakMap<EsModule, object>();

  constructor(bodies: Bodies, facades: Facades | undefined) {
    this.#bodies = bodies;
    this.#facades = facades;
  }

  of(module: EsModule): object {
    if (module.namespace === undefined) {
      this.#make(module, namespaceEntries(module), true, (namespace) => {
        module.namespace = namespace;
      });
    }
    return module.namespace as object;
  }

  /** What `require` gives. Code compiled from ES modules looks for `__esModule` before it takes a default export. */
  required(module: EsModule): unknown {
    const entries = namespaceEntries(module);
    const find = (wanted: string): Binding | undefined => entries.find(([name]) => name === wanted)?.[1];
    const exports = find('module.exports');
    if (exports !== undefined) return this.#bodies.read(exports);
    if (!find('default') || find('__esModule')) return this.of(module);
    if (!this.#required.has(module)) {
      const all = [...entries, ['__esModule', undefined] as const].sort(([a], [b]) => (a < b ? -1 : 1));
      this.#make(module, all, false, (namespace) => this.#required.set(module, namespace));
    }
    return this.#required.get(module);
  }

  view({ module, names, bindings }: Members, importer: EsModule): object {
    const view = Object.create(this.#fallback(module)) as Record<string, unknown>;
    for (let index = 0; index < names.length; index++) {
      const name = names[index] as string;
      const binding = bindings[index];
      // Left out, a member is looked up in the namespace itself, which knows of dead zones and of missing names.
      if (binding === undefined || (binding.slot === NAMESPACE && !binding.module.hasRun)) continue;
      const writable = binding.module.mayChange(binding.slot);
      let isThere = false;
      const set = (value: unknown): void => {
        if (isThere) view[name] = value;
        else Object.defineProperty(view, name, { value, writable, enumerable: true });
        isThere = true;
      };
      this.#bodies.track(binding, set, importer);
    }
    return view;
  }

  /** The prototype of views. A function that is called as a view's member finds the other exports on `this`. */
  #fallback(module: EsModule): object {
    let fallback = this.#fallbacks.get(module);
    if (fallback === undefined) {
      const lookUp = (name: string | symbol): unknown => {
        if (typeof name === 'symbol') return name === Symbol.toStringTag ? 'Module' : undefined;
        const binding = resolveExport(module, name);
        return binding === null || binding === 'ambiguous' ? undefined : this.#valueOf(name, binding);
      };
      fallback = new Proxy(Object.create(null), {
        get: (_, name) => lookUp(name),
        has: (_, name) => name in this.of(module),
        set: () => false,
      }) as object;
      this.#fallbacks.set(module, fallback);
    }
    return fallback;
  }

  /** `keep` is called before the values are read, since a namespace may hold itself. */
  #make(module: EsModule, entries: readonly Entry[], isOwn: boolean, keep: (namespace: object) => void): void {
    const isReady = entries.every(([, binding]) => binding === undefined || binding.module.hasRun);
    if (this.#facades !== undefined && isReady) this.#facades.make(module, entries, isOwn, keep);
    else this.#proxy(module, entries, keep);
  }

  #proxy(module: EsModule, entries: readonly Entry[], keep: (namespace: object) => void): void {
    const bindings = new Map<string | symbol, Binding | undefined>(entries);
    const target = Object.create(null) as Record<string, unknown>;
    for (const [name] of entries) Object.defineProperty(target, name, { writable: true, enumerable: true });
    Object.preventExtensions(Object.defineProperty(target, Symbol.toStringTag, { value: 'Module' }));
    const get = (name: string): unknown => this.#valueOf(name, bindings.get(name));
    const describe = (_: object, name: string | symbol): PropertyDescriptor | undefined => {
      if (bindings.has(name)) target[name as string] = get(name as string);
      return Reflect.getOwnPropertyDescriptor(target, name);
    };
    keep(
      new Proxy(target, {
        get: (_, name) => (bindings.has(name) ? get(name as string) : Reflect.get(target, name)),
        set: () => false,
        getOwnPropertyDescriptor: describe,
        defineProperty(_, name, wanted): boolean {
          if (typeof name === 'symbol') return Reflect.defineProperty(target, name, wanted);
          const current = describe(target, name) as Record<string, unknown> | undefined;
          return (
            current !== undefined &&
            Object.entries(wanted).every(([key, value]) => key in current && Object.is(current[key], value))
          );
        },
      }),
    );
    // `util.inspect` prints a proxy's target and asks no trap.
    for (const [name, binding] of entries) {
      if (binding === undefined) target[name] = true;
      else this.#bodies.track(binding, (value) => Reflect.set(target, name, value), module);
    }
  }

  #valueOf(name: string, binding: Binding | undefined): unknown {
    const value = binding === undefined ? true : this.#bodies.read(binding);
    if (value === UNSET) throw new program.ReferenceError(`Cannot access '${name}' before initialization`);
    return value;
  }
}
