import { program } from '../../host/realm.js';
import type { Bodies } from './bodies.js';
import { namespaceEntries, resolveExport } from './exports.js';
import type { Facades } from './facades.js';
import { type Binding, type EsModule, UNSET } from './module.js';

/** Adding to a prototype costs about as much as this many reads through a proxy, and most members are read once. */
const READS_BEFORE_KEEPING = 8;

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

  /**
   * A view finds a member as it is read, and keeps one that is read often on its prototype. V8 treats what a
   * prototype holds as constants, so from then on a member costs no more than one of a real namespace.
   */
  view(module: EsModule): object {
    if (module.view !== undefined) return module.view;
    // A function that could compare its `this` with the namespace gets the namespace, if there is one to compare with.
    if (module.namespace !== undefined && module.hasRun && this.#hasExaminers(module)) {
      module.view = module.namespace;
      return module.view;
    }
    const found = new Map<string, { readonly binding: Binding; reads: number }>();
    const find = (name: string | symbol): unknown => {
      if (typeof name === 'symbol') return undefined;
      let member = found.get(name);
      if (member === undefined) {
        const binding = resolveExport(module, name);
        if (binding === null || binding === 'ambiguous') return undefined;
        member = { binding, reads: 0 };
        found.set(name, member);
      }
      const value = this.#valueOf(name, member.binding);
      if (++member.reads === READS_BEFORE_KEEPING) keepMember(name, member.binding, value);
      if (member.reads === 1 && !isFilled && mayExamineThis(value)) fill();
      return value;
    };
    const keepMember = (name: string, binding: Binding, value: unknown): void => {
      const writable = binding.module.mayChange(binding.slot);
      Object.defineProperty(members, name, { value, writable });
      if (writable) this.#bodies.track(binding, (next) => Reflect.set(members, name, next), module);
    };
    // A function that is called as a member has the view for its `this`, and one that could tell gets them all.
    const fill = (): void => {
      isFilled = true;
      for (const [name, binding] of namespaceEntries(module)) {
        const keep = (value: unknown): unknown =>
          Object.defineProperty(view, name, { value, enumerable: true, configurable: true });
        this.#bodies.track(binding, keep, module);
      }
    };
    let isFilled = false;
    const finder = new Proxy(Object.create(null), {
      get: (_, name) => find(name),
      has: (_, name) => name in this.of(module),
      set: () => false,
    });
    const members = Object.create(finder, { [Symbol.toStringTag]: { value: 'Module' } }) as object;
    const view = Object.create(members) as object;
    module.view = view;
    return view;
  }

  #hasExaminers(module: EsModule): boolean {
    return namespaceEntries(module).some(
      ([, binding]) => binding && binding.slot >= 0 && mayExamineThis(this.#bodies.read(binding)),
    );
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

/** Whether it is a function that does more with `this` than read a member by name or pass it to another. */
function mayExamineThis(value: unknown): boolean {
  if (typeof value !== 'function') return false;
  const text = Function.prototype.toString.call(value);
  return (
    text.includes('this') &&
    !text.startsWith('class') &&
    /(?<!\.(?:apply|call)\()\bthis\b(?!\.[\w$#]+\b(?!\s*=[^=]))/.test(text)
  );
}
