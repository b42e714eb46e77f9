import { join } from 'node:path';
import { disk } from '../files/disk.js';
import { NodeModule } from '../runtime/node-loader.js';
import { observe } from '../runtime/observer.js';
import { passOnToChildren } from './children.js';
import { type Hint, hintAtFatalFailures } from './hints.js';
import { type Installed, install, type Setup } from './install.js';
import { installedTools } from './tools/installed.js';
import { keepTypeScriptAfterHandOver } from './typescript-in-node.js';

/** What the preload exports. */
export interface Running extends Installed {
  readonly observe: typeof observe;
  /** Runs `process.argv[1]` as the program, in a process that was started for the `corelode` command. */
  launch(passesOn: boolean): void;
}

/** The entry of the loader's main bundle, for the installed package. */
export function start(dist: string, setup: Omit<Setup, 'files' | 'tools'>): Running {
  const installed = install({ ...setup, files: disk, tools: installedTools(dist) });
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
    launch(passesOn: boolean): void {
      if (passesOn) passOnToChildren(system, join(dist, 'register.cjs'));
      hint();
      NodeModule.runMain(process.argv[1]);
    },
  };
}
