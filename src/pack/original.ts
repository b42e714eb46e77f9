// For `--verify`: gives the original app, run from its own files under the preload, what only a pack would have.
import { pathToFileURL } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import type { Running } from '../boot/loader.js';
import { coreHooksFor, registerQuietly } from '../boot/pack/core-hooks.js';
import { running } from '../boot/start.js';
import { addCoreModules, addToProcess } from '../runtime/added-core.js';

type Names = Readonly<Record<string, string>>;

const { system } = running() as Running;

/** This file is also the hooks for Node's loader. Their thread has the same preloads. */
export const { resolve, load } = coreHooksFor(system);

export function add(core: Names, bindings: Names): void {
  addCoreModules(system, core);
  addToProcess(system, core, bindings);
  if (isMainThread) system.esm.onHandOver(() => registerQuietly(pathToFileURL(__filename).href));
}
