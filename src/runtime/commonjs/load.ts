import { types } from 'node:util';
import { codedError } from '../../host/errors.js';
import { program, setOwn } from '../../host/realm.js';
import { withoutScheme } from '../core-modules.js';
import { type CommonJsModule, node, type Parent, type Steps, symbolOn } from '../node-loader.js';
import { during, observer } from '../observer.js';
import type { System } from '../system.js';

const { indexOf, splice } = Array.prototype;

/** `Module._load`: the cache first, then core modules, then a new module. */
export function loadStep(system: System): Steps['_load'] {
  const { Module, core, marks, embedder } = system;
  const { sightings } = system.image;
  /** Where each request from each folder led. It is believed while that module is in the cache. */
  const earlier = new Map<string, Map<string, string>>();
  const inCycle = new Set<CommonJsModule>();

  function cachedExports(module: CommonJsModule, parent: Parent): unknown {
    adopt(parent, module);
    if (module.loaded) return module.exports;
    system.esm.refuseCycle(module);
    if (warnOfMissingExports(module.exports)) inCycle.add(module);
    return module.exports;
  }

  return function _load(this: unknown, request, parent, isMain, options): unknown {
    if (system.nodeLoads) {
      if (core.isAdded(request)) return core.load(request);
      if (core.has(request)) core.load(request);
      return Reflect.apply(node._load, this, [request, parent, isMain, options]);
    }
    let requests = parent ? earlier.get(parent.path) : undefined;
    const known = requests?.get(request);
    if (known !== undefined && Module._cache[known] !== undefined) {
      observer?.edge(parent?.filename ?? undefined, known);
      const standIn = embedder?.required(parent, known);
      return standIn ? standIn.exports : cachedExports(Module._cache[known] as CommonJsModule, parent);
    }
    let filename = request;
    const hasScheme = request[0] === 'n' && request.startsWith('node:');
    if (!hasScheme) {
      filename = observer
        ? locateObserved(system, request, parent, isMain)
        : Module._resolveFilename(request, parent, isMain);
    } else if (!core.has(request)) {
      throw codedError('ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${request}`);
    }
    observer?.edge(parent?.filename ?? undefined, core.has(filename) ? `node:${withoutScheme(filename)}` : filename);
    const standIn = embedder?.required(parent, filename);
    if (standIn) return standIn.exports;
    const cached = hasScheme ? undefined : Module._cache[filename];
    if (cached !== undefined && !marks.claim(cached)) {
      // Node's ES loader caches a module before it runs it, and only Node can tell whether that has begun.
      if (!cached.loaded && isCachedByNode(cached))
        return Reflect.apply(node._load, this, [request, parent, isMain, options]);
      return cachedExports(cached, parent);
    }
    if (core.has(filename)) return core.load(filename);

    const module = cached ?? new Module(filename, parent);
    if (cached !== undefined) adopt(parent, cached);
    if (isMain) {
      setOwn(embedder ?? process, 'mainModule', module);
      setOwn(module.require, 'main', module);
      module.id = '.';
    }
    module[marks.isMain] = Boolean(isMain);
    marks.fill(module);
    Module._cache[filename] = module;
    if (parent) {
      if (requests === undefined) {
        requests = new Map();
        earlier.set(parent.path, requests);
      }
      requests.set(request, filename);
    }
    let hasLoaded = false;
    sightings.depth++;
    const { steps } = system;
    const isUnhooked = Module._resolveFilename === steps._resolveFilename && module.load === steps.load && !observer;
    system.located = isUnhooked && Module._findPath === steps._findPath ? module : undefined;
    // With no `catch`, an uncaught error is still shown at the line that threw it.
    try {
      module.load(filename);
      hasLoaded = true;
    } finally {
      sightings.depth--;
      if (inCycle.size > 0 && inCycle.delete(module)) stopWarning(module.exports);
      if (!hasLoaded) {
        delete Module._cache[filename];
        requests?.delete(request);
        disown(parent, module);
      }
    }
    system.exportsAtLoad.set(module, module.exports);
    return module.exports;
  };
}

function locateObserved({ Module }: System, request: string, parent: Parent, isMain: boolean | undefined): string {
  return during('locate', request, parent?.filename ?? undefined, () =>
    Module._resolveFilename(request, parent, isMain),
  );
}

function isCachedByNode(module: CommonJsModule): boolean {
  const mark = symbolOn(module, 'kIsCachedByESMLoader');
  return mark !== undefined && module[mark] === true;
}

function adopt(parent: Parent, module: CommonJsModule): void {
  const children = parent?.children;
  if (!children) return;
  // This realm's array methods take their slow way with the program's arrays.
  for (let index = 0; index < children.length; index++) if (children[index] === module) return;
  children[children.length] = module;
}

function disown(parent: Parent, module: CommonJsModule): void {
  const index = Array.isArray(parent?.children) ? Reflect.apply(indexOf, parent.children, [module]) : -1;
  if (index !== -1) Reflect.apply(splice, parent?.children, [index, 1]);
}

function warnIfMissing(name: string | symbol, isThere: boolean): void {
  if (isThere || name === '__esModule') return;
  process.emitWarning(`Accessing non-existent property '${String(name)}' of module exports inside circular dependency`);
}

/** The prototype of a module's exports while a cycle shows them unfinished. */
const warningPrototype: object = new Proxy(new program.Object(), {
  get(target, name): unknown {
    warnIfMissing(name, name in target);
    return Reflect.get(target, name);
  },
  getOwnPropertyDescriptor(target, name): PropertyDescriptor | undefined {
    warnIfMissing(name, Object.hasOwn(target, name));
    return Reflect.getOwnPropertyDescriptor(target, name);
  },
});

function inherits(exports: unknown, prototype: object): exports is { __esModule?: unknown } {
  return Boolean(exports) && !types.isProxy(exports) && Object.getPrototypeOf(exports) === prototype;
}

function warnOfMissingExports(exports: unknown): boolean {
  // Code compiled from ES modules probes unfinished exports as a matter of course.
  if (!inherits(exports, program.Object.prototype) || exports.__esModule) return false;
  return Reflect.setPrototypeOf(exports, warningPrototype);
}

function stopWarning(exports: unknown): void {
  if (inherits(exports, warningPrototype)) Reflect.setPrototypeOf(exports, program.Object.prototype);
}
