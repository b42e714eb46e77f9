import type { LoadHookSync, ResolveHookSync } from 'node:module';
import { withoutScheme } from '../../runtime/core-modules.js';
import { NodeModule } from '../../runtime/node-loader.js';
import type { System } from '../../runtime/system.js';

export interface Hooks {
  readonly resolve: ResolveHookSync;
  readonly load: LoadHookSync;
}

// Taken before the loader watches it.
const { register } = NodeModule;
const ADDED_CORE = 'corelode-core:';

/** Lets Node's ES loader import added core modules. */
export function coreHooksFor(system: System): Hooks {
  return {
    resolve: (specifier, context, next) =>
      system.core.isAdded(specifier)
        ? { url: ADDED_CORE + withoutScheme(specifier), shortCircuit: true }
        : next(specifier, context),
    load: (url, context, next) =>
      url.startsWith(ADDED_CORE)
        ? { format: 'module', source: facadeOf(system, url.slice(ADDED_CORE.length)), shortCircuit: true }
        : next(url, context),
  };
}

/** Node 26 deprecates `register`, and the program did not call it. */
export function registerQuietly(url: string): void {
  const { noDeprecation } = process;
  process.noDeprecation ||= true;
  try {
    register(url);
  } finally {
    if (!noDeprecation) delete process.noDeprecation;
  }
}

function facadeOf(system: System, name: string): string {
  const required = `process.getBuiltinModule(${JSON.stringify(name)})`;
  return facade(required, Object.keys(Object(system.core.load(name))), false);
}

/** An ES module that stands for what the expression `required` gives. */
export function facade(required: string, names: readonly string[], hasDefault: boolean): string {
  const named = [...new Set(names)].filter((name) => name !== 'default').map((name) => JSON.stringify(name));
  const exports = named.map((name, index) => `const _${index} = all[${name}]; export { _${index} as ${name} };`);
  return `const all = ${required}; export default all${hasDefault ? '.default' : ''}; ${exports.join(' ')}`;
}
