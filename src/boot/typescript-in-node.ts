import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { builtin } from '../host/builtin.js';
import { NodeModule } from '../runtime/node-loader.js';
import { mapStacks } from '../runtime/source-maps.js';
import type { System } from '../runtime/system.js';

const { register } = NodeModule;
const NAMES_TYPESCRIPT = /\.(?:[cm]?ts|tsx)(?:$|['"`?])/;
const LOADING_FLAGS = ['--import', '--eval', '-e', '--print', '-p', '-pe'];

/**
 * Teaches Node's ES loader TypeScript, once it owns the ES modules. That costs a thread, so it waits for a sign that
 * the program has any: in the command line, or a file that Corelode has transformed.
 */
export function keepTypeScriptAfterHandOver({ esm, flags, typeScript }: System, dist: string): void {
  let isRegistered = false;
  const addHooks = (): void => {
    if (isRegistered) return;
    isRegistered = true;
    mapStacks();
    const data = {
      conditions: flags.values('--conditions'),
      addons: flags.state('addons'),
      preserveSymlinks: flags.state('preserve-symlinks'),
    };
    // Node 26 deprecates this function. Its successor's hooks would run before, and hide, those that it registers.
    const { noDeprecation } = process;
    Reflect.set(process, 'noDeprecation', true);
    try {
      register(pathToFileURL(join(dist, 'typescript-hooks.cjs')).href, { data });
    } finally {
      if (noDeprecation === undefined) delete process.noDeprecation;
      else Reflect.set(process, 'noDeprecation', noDeprecation);
    }
  };
  esm.onHandOver(() => {
    if (!typeScript.isOn) return;
    const named = [process.argv[1] ?? '', ...LOADING_FLAGS.flatMap((flag) => flags.values(flag))];
    // The thread for hooks has the same flags, and must not register them again.
    if (named.some((text) => NAMES_TYPESCRIPT.test(text)) && builtin('node:worker_threads').isMainThread) addHooks();
    else typeScript.whenUsed(addHooks);
  });
}
