import { codedError } from '../../host/errors.js';
import { addCoreModules, addToProcess, checkBindingName, checkCoreName } from '../../runtime/added-core.js';
import type { System } from '../../runtime/system.js';
import { openAddon } from './module-class.js';

type Names = Readonly<Record<string, string>>;

const shared = process as unknown as { binding: unknown; getBuiltinModule: unknown };
/** `process` is one object for all registries, so it shows the additions of all that are alive. */
const shown = new Map<System, { core: Names; bindings: Names }>();
let untouched: typeof shared | undefined;

/** Gives a registry core modules and bindings, by absolute file. Returns the way to take them off `process` again. */
export function add(system: System, core: Names, bindings: Names): () => void {
  if (Object.keys(core).length + Object.keys(bindings).length === 0) return () => {};
  for (const name of Object.keys(core)) checkCoreName(name);
  for (const [name, file] of Object.entries(bindings)) {
    checkBindingName(name);
    const other = [...shown.values()].find(
      (each) => Object.hasOwn(each.bindings, name) && each.bindings[name] !== file,
    );
    if (other === undefined) continue;
    throw codedError(
      'ERR_CORELODE_CORE_NAME',
      `Another registry has ${other.bindings[name]} as the binding '${name}'. Dispose of it first, or choose another name.`,
    );
  }
  addCoreModules(system, core);
  if (shown.size === 0) untouched = { binding: shared.binding, getBuiltinModule: shared.getBuiltinModule };
  shown.set(system, { core, bindings });
  addToProcess(system, core, bindings, openAddon);
  return () => {
    shown.delete(system);
    Object.assign(shared, untouched);
    for (const [other, each] of shown) addToProcess(other, each.core, each.bindings, openAddon);
  };
}
