import { withoutDeprecations } from '../host/builtin.js';
import { codedError } from '../host/errors.js';
import { program, programArray, programFunction } from '../host/realm.js';
import { withoutScheme } from './core-modules.js';
import { type CommonJsModule, node } from './node-loader.js';
import type { System } from './system.js';

type Names = Readonly<Record<string, string>>;

const NAME = /^(?:@[\w.-]+\/)?\w[\w.-]*(?:\/[\w.-]+)*$/;

/** Throws unless a core module of the user's may have this name. */
export function checkCoreName(name: string): void {
  if (node.isBuiltin(name) || node.isBuiltin(`node:${name}`) || name.startsWith('internal/')) throw taken(name);
  checkSpelling(name);
}

/** Throws unless a binding of the user's may have this name. */
export function checkBindingName(name: string): void {
  checkSpelling(name);
  if (node.isBuiltin(name) || NODE_BINDINGS.includes(name)) throw taken(name);
}

// What `process.binding` has offered in any Node from 20 on, besides the names of modules.
const NODE_BINDINGS = (
  'async_wrap cares_wrap config contextify fs_event_wrap http_parser icu js_stream natives pipe_wrap process_wrap ' +
  'signal_wrap spawn_sync stream_wrap tcp_wrap tls_wrap tty_wrap udp_wrap uv'
).split(' ');

/** Adds core modules, each by its absolute file. They are found before any file or package, and cached apart. */
export function addCoreModules(system: System, files: Names): void {
  const { Module, core } = system;
  const names = Object.keys(files);
  if (names.length === 0) return;
  for (const name of names) core.add(name, loaderOf(system, name, files[name] as string));
  const { isBuiltin } = Module;
  Module.isBuiltin = programFunction((id: string) => isBuiltin(id) || (typeof id === 'string' && core.isAdded(id)));
  Module.builtinModules = Object.freeze(programArray([...Array.from(Module.builtinModules), ...names]));
}

/** Shows added core modules and bindings through `process`, which every module system in the thread shares. */
export function addToProcess(system: System, files: Names, bindings: Names, openAddon = dlopen): void {
  if (Object.keys(files).length + Object.keys(bindings).length === 0) return;
  const { core, image } = system;
  const legacy = process as unknown as { binding(name: string): object };
  const { binding: nodeBinding } = legacy;
  const { getBuiltinModule } = process;
  const opened = new Map<string, unknown>();
  const open = (name: string): unknown => {
    if (!opened.has(name)) opened.set(name, openAddon(bindings[name] as string));
    return opened.get(name);
  };
  const natives = (): object => {
    const sources = Object.entries(files).map(([name, file]) => [name, image.sightings.files.readText(file)]);
    const own = withoutDeprecations(() => nodeBinding('natives'));
    return Object.assign(new program.Object(), own, Object.fromEntries(sources));
  };
  legacy.binding = programFunction(function binding(name: string): object {
    if (Object.hasOwn(bindings, name)) return open(name) as object;
    return name === 'natives' ? natives() : nodeBinding(name);
  });
  process.getBuiltinModule = programFunction((id: string) =>
    typeof id === 'string' && core.isAdded(id) ? core.load(withoutScheme(id)) : getBuiltinModule(id),
  ) as typeof getBuiltinModule;
}

function dlopen(file: string): unknown {
  const module = { exports: new program.Object() };
  process.dlopen(module, file);
  return module.exports;
}

function loaderOf({ Module }: System, name: string, file: string): () => unknown {
  let module: CommonJsModule | undefined;
  return () => {
    if (module !== undefined) return module.exports;
    const loading = new Module(file, null);
    loading.id = name;
    module = loading;
    try {
      loading.load(file);
    } finally {
      if (!loading.loaded) module = undefined;
    }
    return loading.exports;
  };
}

function checkSpelling(name: string): void {
  if (NAME.test(name)) return;
  throw codedError(
    'ERR_CORELODE_CORE_NAME',
    `'${name}' cannot name a core module or a binding. Spell it as a package's name.`,
  );
}

function taken(name: string): Error {
  return codedError('ERR_CORELODE_CORE_NAME', `Node itself uses the name '${name}'. Choose another.`);
}
