import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { builtin } from '../host/builtin.js';
import { NodeModule, node } from '../runtime/node-loader.js';
import { mapStacks } from '../runtime/source-maps.js';
import type { System } from '../runtime/system.js';
import type { initialize } from './typescript-hooks.js';

type HookOptions = Parameters<typeof initialize>[0];

const { register, registerHooks } = NodeModule;
const NAMES_TYPESCRIPT = /\.(?:[cm]?ts|tsx)(?:$|['"`?])/;
const LOADING_FLAGS = ['--import', '--eval', '-e', '--print', '-p', '-pe'];

/**
 * Teaches Node's ES loader TypeScript, once it owns the ES modules. That can cost a thread, so it waits for a sign that
 * the program has any: in the command line, or a file that Corelode has transformed.
 */
export function keepTypeScriptAfterHandOver({ esm, flags, typeScript }: System, dist: string): void {
  // Our hooks are of the program's kind. Synchronous ones would hide those on a thread, and Node 22 cannot mix the two.
  let add = addOnThread;
  if (NodeModule.registerHooks) {
    NodeModule.registerHooks = new Proxy(NodeModule.registerHooks, {
      apply(target, self, args): unknown {
        add = addHere;
        return Reflect.apply(target, self, args);
      },
    });
  }
  let areAdded = false;
  const addHooks = (): void => {
    if (areAdded) return;
    areAdded = true;
    mapStacks();
    add(join(dist, 'typescript-hooks.cjs'), {
      conditions: flags.values('--conditions'),
      addons: flags.state('addons'),
      preserveSymlinks: flags.state('preserve-symlinks'),
    });
  };
  esm.onHandOver(() => {
    if (!typeScript.isOn) return;
    const named = [process.argv[1] ?? '', ...LOADING_FLAGS.flatMap((flag) => flags.values(flag))];
    // The thread for hooks has the same flags, and must not register them again.
    if (named.some((text) => NAMES_TYPESCRIPT.test(text)) && builtin('node:worker_threads').isMainThread) addHooks();
    else typeScript.whenUsed(addHooks);
  });
}

function addHere(file: string, options: HookOptions): void {
  const module = new NodeModule(file);
  Reflect.apply(node['.js'], undefined, [module, file]);
  const hooks = module.exports as typeof import('./typescript-hooks.js');
  hooks.initialize(options);
  registerHooks?.({ resolve: hooks.resolve, load: hooks.load });
}

function addOnThread(file: string, data: HookOptions): void {
  // Node 26 deprecates `register`, and the program did not call it.
  const { noDeprecation } = process;
  Reflect.set(process, 'noDeprecation', true);
  try {
    register(pathToFileURL(file).href, { data });
  } finally {
    if (noDeprecation === undefined) delete process.noDeprecation;
    else Reflect.set(process, 'noDeprecation', noDeprecation);
  }
}
