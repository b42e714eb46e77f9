import { join, resolve } from 'node:path';
import { builtin } from '../../host/builtin.js';
import { plainError } from '../../host/errors.js';
import { program, programArray } from '../../host/realm.js';
import { type CommonJsModule, NodeModule } from '../../runtime/node-loader.js';
import { AS_NODE } from './children.js';
import { compileAhead } from './compile-ahead.js';
import { hooksFor } from './hooks.js';
import { ROOT } from './mount.js';
import { parseNodeCommand } from './node-command.js';
import { type Launch, takeOver } from './take-over.js';

/** Why a pack's code is being started in this thread. */
export type Role =
  | { readonly as: 'script'; readonly module: NodeJS.Module; readonly isMain: boolean; readonly trains?: true }
  | { readonly as: 'executable' }
  /** Without a file, the worker goes on to run code that it was given. */
  | { readonly as: 'worker'; readonly file?: string; readonly imports?: boolean }
  | { readonly as: 'hooks' }
  | { readonly as: 'compiler'; readonly plan: string };

const MOUNTED = Symbol.for('corelode.pack');
const WORKERS_SETTLE = 700;
const EVAL_GLOBALS = ['require', 'module', 'exports', '__filename', '__dirname'];

/** The entry of a pack's main bundle. */
export function start(launch: Launch & { readonly role: Role }): unknown {
  const { role, payload } = launch;
  const isChild = process.env[AS_NODE] === payload.place.file;
  if (isChild) delete process.env[AS_NODE];
  if (role.as === 'script' && role.module.isPreloading && (isChild || !isMainThread())) {
    const at = process.execArgv.indexOf(role.module.filename);
    if (at > 0) process.execArgv.splice(at - 1, 2);
    // A worker inherits the preload that made its process a child of the pack, and is then started in its own way.
    if (!isChild) return void delete NodeModule._cache[role.module.filename];
  }
  if (Reflect.has(NodeModule, MOUNTED)) {
    const message = `${payload.place.file} is a pack, and this thread has loaded one already. Start it as a process of its own.`;
    throw plainError('ERR_CORELODE_PACK_TWICE', message);
  }
  Object.defineProperty(NodeModule, MOUNTED, { value: true });
  const entry = join(ROOT, payload.manifest.entry);

  switch (role.as) {
    case 'script': {
      const { module, isMain } = role;
      if (isMain || isChild) delete NodeModule._cache[module.filename];
      takeOver(launch, isChild ? undefined : entry, module);
      if (role.trains) waitForWorkersAtExit();
      if (isMain) return run(entry);
      if (!isChild) module.exports = NodeModule._load(entry, module as unknown as CommonJsModule);
      return undefined;
    }
    case 'executable':
      if (isChild) return standInForNode(launch);
      takeOver(launch, entry);
      return run(entry);
    case 'worker': {
      const { system } = takeOver(launch, role.file ?? '[worker eval]');
      if (role.imports) system.esm.handOver('import in the code of a worker');
      if (role.file === undefined) return undefined;
      for (const name of EVAL_GLOBALS) Reflect.deleteProperty(program.global, name);
      return run(role.file);
    }
    case 'hooks': {
      const running = takeOver(launch, '[hooks]');
      return hooksFor(running.system, running.mount.files);
    }
    case 'compiler':
      // The image is for a start with no flags.
      process.execArgv = [];
      return compileAhead(takeOver(launch, entry).system, entry, role.plan);
  }
}

function run(file: string): unknown {
  process.argv[1] = file;
  return NodeModule.runMain(file);
}

/** An executable is `process.execPath` to its app, so when the app starts it, it has to read Node's command line. */
function standInForNode(launch: Launch): unknown {
  const { flags, requires, code, prints, rest } = parseNodeCommand(process.argv.slice(2));
  const file = code === undefined ? resolve(rest.shift() ?? '') : undefined;
  process.execArgv = programArray(flags);
  process.argv = programArray([process.execPath, ...(file === undefined ? [] : [file]), ...rest]);
  takeOver(launch, file ?? '[eval]');
  const name = resolve('[eval]');
  const module = new NodeModule(name);
  module.filename = name;
  module.paths = NodeModule._nodeModulePaths(module.path);
  for (const request of requires) module.require(request);
  if (file !== undefined) return run(file);
  const result = module._compile(`return eval(${JSON.stringify(code)})`, name);
  if (prints) program.global.console.log(result);
  return undefined;
}

/** A worker saves its image once its start has settled, and would be ended before that by a short run. */
function waitForWorkersAtExit(): void {
  let hasWorkers = false;
  process.on('worker', () => {
    hasWorkers = true;
  });
  process.on('exit', () => hasWorkers && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, WORKERS_SETTLE));
}

function isMainThread(): boolean {
  return builtin('node:worker_threads').isMainThread;
}
