import { join } from 'node:path';
import { disk } from '../files/disk.js';
import { programArray } from '../host/realm.js';
import { NodeModule } from '../runtime/node-loader.js';
import { observe } from '../runtime/observer.js';
import type { System } from '../runtime/system.js';
import { passOnToChildren } from './children.js';
import { type Hint, hintAtFatalFailures } from './hints.js';
import { type Installed, install, type Setup } from './install.js';
import { installedTools } from './tools/installed.js';
import { keepTypeScriptAfterHandOver } from './typescript-in-node.js';

/** What the preload exports. */
export interface Running extends Installed {
  readonly observe: typeof observe;
  /** Runs `process.argv[1]` as the program, in a process that was started for the `corelode` command. */
  launch(passesOn: boolean, lateFlags: readonly string[]): void;
}

/** The entry of the loader's main bundle, for the installed package. */
export function start(dist: string, setup: Omit<Setup, 'files' | 'tools'>): Running {
  const installed = install({ ...setup, files: disk, tools: (compile) => installedTools(dist, compile) });
  const { system } = installed;
  keepTypeScriptAfterHandOver(system, dist);
  const hint = (): void =>
    hintAtFatalFailures(system, () => (NodeModule._load(join(dist, 'cli', 'hint.cjs'), null) as { hint: Hint }).hint);
  // The command sets this for the process that it starts when it is given Node's flags.
  if (process.env.CORELODE_HINTS) hint();
  delete process.env.CORELODE_HINTS;
  return {
    ...installed,
    observe,
    launch(passesOn: boolean, lateFlags: readonly string[]): void {
      if (passesOn) passOnToChildren(system, join(dist, 'register.cjs'));
      hint();
      if (lateFlags.length > 0) obey(system, lateFlags);
      NodeModule.runMain(process.argv[1]);
    },
  };
}

/** Does what Node would have done had it been started with these flags. `runMain` sees to `--import`. */
function obey({ flags }: System, lateFlags: readonly string[]): void {
  process.execArgv.push(...lateFlags);
  flags.add(lateFlags);
  flags.hasLate = true;
  if (flags.state('enable-source-maps')) process.setSourceMapsEnabled(true);
  NodeModule._preloadModules(programArray(flags.values('--require')));
}
