const { binding: legacyBinding, getBuiltinModule } = process as typeof process & { binding(name: string): unknown };

/** One of Node's modules, loaded when it is first needed, unseen by the program's hooks. */
export const builtin: typeof process.getBuiltinModule = getBuiltinModule;

/** One of the bindings that `process.binding` offers; undefined under the permission model, which withholds them. */
export function nodeBinding<T>(name: 'fs' | 'natives' | 'spawn_sync' | 'zlib'): T | undefined {
  return process.permission === undefined ? withoutDeprecations(() => legacyBinding(name) as T) : undefined;
}

/** Under `--pending-deprecation`, keeps Node from warning of something that the program did not do. */
export function withoutDeprecations<T>(work: () => T): T {
  if (legacyBinding.name !== 'deprecated' || process.noDeprecation) return work();
  process.noDeprecation = true;
  try {
    return work();
  } finally {
    delete process.noDeprecation;
  }
}

const { moduleLoadList } = process as unknown as { moduleLoadList: string[] };

/** Whether Node has loaded its module `id`. */
export function isLoaded(id: string): boolean {
  return Reflect.apply(Array.prototype.includes, moduleLoadList, [`NativeModule ${id}`]);
}

let sources: Record<string, string> | undefined;

/** Whether one of this Node's own modules holds `text`. It tells of changes that reached several release lines. */
export function nodeSourceHas(id: string, text: string): boolean {
  sources ??= nodeBinding('natives') ?? {};
  return sources[id]?.includes(text) === true;
}

/** Whether `fn` is a function of Node's module `id`, rather than something that a program put in its place. */
export function isNodeFunction(fn: unknown, id: string): boolean {
  return typeof fn === 'function' && nodeSourceHas(id, Function.prototype.toString.call(fn));
}
