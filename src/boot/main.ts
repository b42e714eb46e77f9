import { resolve } from 'node:path';
import { node } from '../runtime/node-loader.js';
import type { System } from '../runtime/system.js';

export function runMain(system: System, main: string): unknown {
  const found = system.Module._findPath(resolve(main), null, true);
  if (found && !found.endsWith('.mjs') && system.flags.values('--import').length === 0) {
    if (found.endsWith('.cjs') || system.locator.scope(system.locator.folderOf(found)).type !== 'module')
      return system.Module._load(main, null, true);
  }
  return node.runMain(main);
}
