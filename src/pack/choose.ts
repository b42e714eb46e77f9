import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { codedError } from '../host/errors.js';
import { Tracer } from '../inspect/trace.js';
import { checkBindingName, checkCoreName } from '../runtime/added-core.js';
import { addonFor } from './bindings.js';
import type { Progress } from './progress.js';
import { Selection } from './selection.js';
import { type Reason, shown } from './shipment.js';

/** What the user asked to have in a pack. */
export interface Order {
  readonly entry: string;
  readonly includes: readonly string[];
  readonly excludes: readonly string[];
  readonly core: ReadonlyMap<string, string>;
  readonly bindings: ReadonlyMap<string, string>;
}

/** Its paths are real ones. */
export interface Choice {
  readonly tracer: Tracer;
  readonly selection: Selection;
  readonly entry: string;
  readonly core: ReadonlyMap<string, string>;
  readonly bindings: ReadonlyMap<string, string>;
}

/** Bindings are built for the Node at `node`. */
export function choose(order: Order, node: string, progress: Progress): Choice {
  for (const name of order.core.keys()) checkCoreName(name);
  for (const name of order.bindings.keys()) checkBindingName(name);
  const tracer = new Tracer({ core: [...order.core.keys()], keepSource: true });
  const locate = (given: string, what: string): string => {
    try {
      return tracer.locate(given);
    } catch (error) {
      const cause = existsSync(given) ? (error as Error).message.split('\n')[0] : 'there is no such file';
      throw codedError('ERR_CORELODE_PACK_ENTRY', `Cannot pack ${what} ${given}: ${cause}.`);
    }
  };
  const entry = locate(order.entry, 'the entry');
  const core = new Map([...order.core].map(([name, file]) => [name, locate(file, 'the core module')]));
  const addons = [...order.bindings].map(([name, path]) => {
    progress.announce(`Building the binding ${name}`);
    return [name, resolve(addonFor(name, path, node))] as const;
  });

  const selection = new Selection(tracer, entry, order.includes, order.excludes);
  selection.onModule = () => progress.update(() => `Reading the app: ${selection.modules.size} modules`);
  const add = (path: string, reason: Reason): string => {
    const real = selection.addRoot(path, reason);
    if (real !== undefined) return real;
    throw codedError('ERR_CORELODE_PACK_ENTRY', `${shown(path)} is ${reason[0]}, so it cannot be left out.`);
  };
  add(entry, ['the entry']);
  for (const [name, file] of core) add(file, [`the core module ${name}`]);
  const bindings = new Map(addons.map(([name, addon]) => [name, add(addon, [`the binding ${name}`])]));
  selection.addIncludes();

  for (const path of [entry, ...core.values(), ...selection.certain]) {
    const { syntaxError } = tracer.read(path);
    // Any other JavaScript fails when it is loaded, as under Node. TypeScript cannot be packed uncompiled.
    if (syntaxError && (path === entry || [...core.values()].includes(path) || /\.(?:[cm]?ts|tsx)$/.test(path))) {
      throw codedError('ERR_CORELODE_PACK_SYNTAX', `Cannot pack ${shown(path)}: ${syntaxError}`);
    }
  }
  return { tracer, selection, entry, core, bindings };
}
