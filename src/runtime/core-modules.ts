import { builtin } from '../host/builtin.js';
import { node } from './node-loader.js';
import { during } from './observer.js';

/** Node's core modules, and any that a pack or a registry adds. Their cache is apart from `require.cache`. */
export class CoreModules {
  readonly #added = new Map<string, () => unknown>();
  readonly #exports = new Map<string, unknown>();
  readonly #listeners: ((name: string) => void)[] = [];

  /** `load` is called for each request and keeps its own cache, so that it can serve a cycle. */
  add(name: string, load: () => unknown): void {
    this.#added.set(name, load);
  }

  /** `listener` is given the name of one of Node's modules just before the program first receives it. */
  onFirstUse(listener: (name: string) => void): void {
    this.#listeners.push(listener);
  }

  /** With or without `node:`. */
  has(id: string): boolean {
    return id[0] !== '.' && id[0] !== '/' && (this.#exports.has(id) || node.isBuiltin(id) || this.isAdded(id));
  }

  isAdded(id: string): boolean {
    return this.#added.size > 0 && this.#added.has(withoutScheme(id));
  }

  load(id: string): unknown {
    let exports = this.#exports.get(id);
    if (exports !== undefined) return exports;
    const name = withoutScheme(id);
    const added = this.#added.get(name);
    if (added !== undefined) return added();
    exports = this.#exports.get(`node:${name}`);
    if (exports === undefined) {
      exports = during('execute', `node:${name}`, undefined, () => builtin(id));
      this.#exports.set(`node:${name}`, exports);
      for (const listener of this.#listeners) listener(name);
    }
    this.#exports.set(id, exports);
    return exports;
  }
}

export function withoutScheme(id: string): string {
  return id.startsWith('node:') ? id.slice(5) : id;
}
