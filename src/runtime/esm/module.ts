import type { Port, Setter } from '../../compile/esm/generate.js';
import { type ModuleRecord, type Shape, Slot } from '../../compile/esm/record.js';
import type { Content } from '../../image/content.js';
import type { Folder } from '../locator.js';

/** These stand in a binding for a module's namespace, and for a view of it, which serves code that only reads members. */
export const NAMESPACE = -1;
export const VIEW = -2;

/** Where a name leads once re-exports are followed. */
export interface Binding {
  readonly module: EsModule;
  readonly slot: number;
}

export type Status = 'new' | 'linked' | 'evaluating' | 'waiting' | 'evaluated';

/** The value of a slot that is in its dead zone. */
export const UNSET: unknown = Symbol('unset');

const ignore: Setter = () => {};

/** One instance of a module, as `import` sees it: an ES module, or a CommonJS, JSON or core module in that guise. */
export class EsModule implements Port {
  readonly url: string;
  /** Those of its record, which a module that was linked by a plan may never need to read. */
  readonly traits: number;
  #record: ModuleRecord | (() => ModuleRecord);
  /** Both are undefined unless it is a file. */
  filename: string | undefined = undefined;
  folder: Folder | undefined = undefined;
  /** An ES module has a text. Any other kind has `produce`, which gives the value of each slot. */
  content: Content | undefined = undefined;
  produce: (() => unknown[]) | undefined = undefined;
  kind: 'module' | 'commonjs' | 'converted' | 'json' | 'core' = 'module';
  /** A core module that is Node's own, and not one that a pack or a registry put in its place. */
  isNodes = false;

  // Set by linking.
  dependencies: EsModule[] = [];
  imports: Binding[] = [];
  shape: Shape | undefined = undefined;
  /** Its script, while it waits to be run. */
  script: unknown = undefined;
  /** Its place in the order in which its graph will run. */
  order = -1;
  /** The names that have been followed, and what `export *` brings. Null marks a name that leads nowhere. */
  resolved: Map<string, Binding | null | 'ambiguous'> | undefined = undefined;
  starred: Map<string, EsModule[]> | undefined = undefined;

  // Set by evaluation. The names are the specification's.
  status: Status = 'new';
  failure: { readonly error: unknown } | undefined = undefined;
  dfsIndex = -1;
  dfsAncestorIndex = -1;
  cycleRoot: EsModule = this;
  asyncOrder = 0;
  pendingDependencies = 0;
  asyncParents: EsModule[] | undefined = undefined;
  /** Called when an asynchronous graph with this root has settled. */
  onSettled: (() => void)[] | undefined = undefined;
  /** It counts as evaluated, and will be run when one of its values is first needed. */
  isDeferred = false;
  /** It has run to its end, or is deferred. */
  hasRun = false;
  /** Neither it nor anything that it imports awaits. */
  isKnownSync = false;

  namespace: object | undefined = undefined;
  view: object | undefined = undefined;
  /** Undoes its following of other modules' variables, for when it is dropped. */
  releases: (() => void)[] | undefined = undefined;

  // Its variables.
  readonly notify: Setter[] = [];
  setters: Setter[] | undefined = undefined;
  onConnect: (() => void) | undefined = undefined;
  #values: unknown[] | undefined;
  #getters: Record<number, () => unknown> | undefined;
  #followers: Map<number, Set<Setter>> | undefined;
  #waiting: Map<number, (() => void)[]> | undefined;

  constructor(url: string, record: ModuleRecord | (() => ModuleRecord), traits = (record as ModuleRecord).traits) {
    this.url = url;
    this.#record = record;
    this.traits = traits;
  }

  get record(): ModuleRecord {
    if (typeof this.#record === 'function') this.#record = this.#record();
    return this.#record;
  }

  /** Whether the slot may get another value from now on. */
  mayChange(slot: number): boolean {
    return ((this.record.slots[slot] ?? 0) & (this.hasRun ? Slot.live : Slot.live | Slot.settling)) !== 0;
  }

  /** The slot's value, or `UNSET`. */
  read(slot: number): unknown {
    const values = this.#values;
    if (values === undefined || values[slot] === UNSET) return UNSET;
    const getter = this.#getters;
    return getter !== undefined && Object.hasOwn(getter, slot) ? (getter[slot] as () => unknown)() : values[slot];
  }

  get isAwaited(): boolean {
    return this.#waiting !== undefined;
  }

  /** Calls back when the slot is initialised, or for `NAMESPACE` when the module has run. */
  when(slot: number, callback: () => void): void {
    this.#waiting ??= new Map();
    const callbacks = this.#waiting.get(slot);
    if (callbacks === undefined) this.#waiting.set(slot, [callback]);
    else callbacks.push(callback);
  }

  /** Has `setter` called with each later value of the slot, until the function that this returns is called. */
  follow(slot: number, setter: Setter): () => void {
    this.#followers ??= new Map();
    const followers = this.#followers.get(slot) ?? new Set();
    this.#followers.set(slot, followers.add(setter));
    // V8 inlines a lone follower into the assignment.
    this.notify[slot] =
      followers.size === 1
        ? setter
        : (value): void => {
            for (const follower of followers) follower(value);
          };
    return () => {
      if (followers.delete(setter) && followers.size === 0) this.notify[slot] = ignore;
    };
  }

  connect(setters: Setter[], getters: Record<number, () => unknown>): void {
    this.setters = setters;
    this.#getters = getters;
    for (const slot of Object.keys(getters)) this.notify[Number(slot)] ??= ignore;
    this.onConnect?.();
  }

  finish(values: unknown[]): void {
    this.#values = values;
    if (this.#waiting === undefined) return;
    for (let slot = 0; slot < values.length; slot++) this.#wake(slot);
  }

  publish(pairs: unknown[]): object {
    this.#values ??= this.record.slots.map(() => UNSET);
    for (let index = 0; index < pairs.length; index += 2) {
      const slot = pairs[index] as number;
      this.#values[slot] = pairs[index + 1];
      this.notify[slot]?.(pairs[index + 1]);
      this.#wake(slot);
    }
    return this;
  }

  asDefault(fn: unknown): unknown {
    return Object.defineProperty(fn, 'name', { value: 'default' });
  }

  /** The module has run to its end. */
  complete(): void {
    this.hasRun = true;
    this.#wake(NAMESPACE);
    this.#waiting = undefined;
  }

  #wake(slot: number): void {
    const callbacks = this.#waiting?.get(slot);
    if (callbacks === undefined) return;
    this.#waiting?.delete(slot);
    for (const callback of callbacks) callback();
  }
}

/** The record of a module that is not an ES module and has these exports. */
export function recordOfNames(names: readonly string[], flags = 0): ModuleRecord {
  const slots = names.map(() => flags);
  return { traits: 0, requests: [], imports: [], unused: [], slots, names, targets: [...names.keys()], stars: [] };
}
