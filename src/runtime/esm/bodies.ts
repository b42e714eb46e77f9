import type { ClosedScript, OpenScript, Setter } from '../../compile/esm/generate.js';
import { type Shape, Trait } from '../../compile/esm/record.js';
import { observer } from '../observer.js';
import { type Binding, type EsModule, NAMESPACE, UNSET } from './module.js';

/** What running a body needs from the module system around it. */
export interface BodyHost {
  script(module: EsModule): unknown;
  importKeyword(module: EsModule): unknown;
  namespace(module: EsModule): object;
  view(module: EsModule): object;
  ran(): void;
}

// This realm's, which work on the program's generators whatever it has done to its own.
const resume = Object.getPrototypeOf(function* () {}).prototype.next as (value?: unknown) => IteratorResult<unknown>;
const resumeAsync = Object.getPrototypeOf(async function* () {}).prototype.next as () => Promise<unknown>;

/** Runs modules' scripts, and feeds them the values of their imports. */
export class Bodies {
  readonly #host: BodyHost;

  constructor(host: BodyHost) {
    this.#host = host;
  }

  /** A binding's value now, or `UNSET`. */
  read({ module, slot }: Binding): unknown {
    if (slot < 0) return slot === NAMESPACE ? this.#host.namespace(module) : this.#host.view(module);
    if (module.isDeferred) this.#force(module);
    return module.read(slot);
  }

  /** Gives `setter` the binding's value, now or when it has one, and each later value. */
  track(binding: Binding, setter: Setter, owner: EsModule | undefined): void {
    const { module, slot } = binding;
    const value = this.read(binding);
    if (value === UNSET) {
      module.when(slot, () => this.track(binding, setter, owner));
      return;
    }
    setter(value);
    if (module.mayChange(slot)) follow(binding, setter, owner);
  }

  /** Hoists the open ones among newly linked modules, and then connects them, since they need each other's functions. */
  instantiate(modules: readonly EsModule[]): void {
    const connections = modules.filter((module) => module.shape?.isOpen).map((module) => this.#hoist(module));
    for (const connect of connections) connect();
  }

  readonly execute = (module: EsModule): Promise<unknown> | undefined => {
    if (module.produce === undefined && (module.traits & Trait.hasCode) === 0) return void module.complete();
    if (mayDefer(module)) {
      module.isDeferred = true;
      return void module.complete();
    }
    return this.#run(module);
  };

  #run(module: EsModule): Promise<unknown> | undefined {
    if (module.produce !== undefined) {
      module.finish(module.produce());
      return void module.complete();
    }
    const shape = module.shape as Shape;
    const script = shape.isOpen ? module.script : this.#host.script(module);
    const imports = shape.isOpen ? [] : this.#imports(module);
    module.script = undefined;
    const watcher = observer;
    watcher?.enter('execute', module.filename ?? module.url, undefined);
    let result: Promise<unknown> | undefined;
    try {
      if (shape.isOpen) {
        result = Reflect.apply((module.traits & Trait.awaits) !== 0 ? resumeAsync : resume, script, []);
      } else {
        // The script may change an import as it runs, so it is connected from within, before its first statement.
        if (shape.live.length > 0) module.onConnect = () => this.#followImports(module, shape.live);
        result = (script as ClosedScript)(imports, module, this.#host.importKeyword(module));
      }
    } finally {
      watcher?.leave();
      this.#host.ran();
    }
    return (module.traits & Trait.awaits) !== 0 ? result : void module.complete();
  }

  #imports(module: EsModule, late?: ReadonlySet<number>): unknown[] {
    const values: unknown[] = [];
    for (let index = 0; index < module.imports.length; index++) {
      values.push(late?.has(index) ? undefined : this.read(module.imports[index] as Binding));
    }
    return values;
  }

  #followImports(module: EsModule, indexes: readonly number[]): void {
    indexes.forEach((index, at) => {
      follow(module.imports[index] as Binding, module.setters?.[at] as Setter, module);
    });
  }

  #hoist(module: EsModule): () => void {
    const { live, late } = module.shape as Shape;
    const isLate = new Set(late);
    const script = this.#host.script(module) as OpenScript;
    const scope = script(this.#imports(module, isLate), module, this.#host.importKeyword(module));
    const { 0: body, 1: assign } = Reflect.apply(resume, scope, []).value as [
      object,
      (at: number, value: unknown) => void,
    ];
    Reflect.apply(resume, scope, []);
    Reflect.apply((module.traits & Trait.awaits) !== 0 ? resumeAsync : resume, body, []);
    module.script = body;

    let initialised = 0;
    const initialise = (at: number, value: unknown): void => {
      // Top-level `await` can upset the predicted order. Those that are passed over then lose their dead zone.
      for (; initialised <= at; initialised++) Reflect.apply(resume, scope, [initialised === at ? value : undefined]);
    };
    const setters = new Map(live.map((index, at) => [index, module.setters?.[at] as Setter]));
    const feed = (index: number, at: number): void => {
      const binding = module.imports[index] as Binding;
      if (at < initialised) assign(at, this.read(binding));
      else initialise(at, this.read(binding));
      if (setters.has(index)) follow(binding, setters.get(index) as Setter, module);
    };
    return () => {
      for (const [index, setter] of setters)
        if (!isLate.has(index)) follow(module.imports[index] as Binding, setter, module);
      late.forEach((index, at) => {
        const binding = module.imports[index] as Binding;
        if (binding.slot === NAMESPACE ? binding.module.hasRun : this.read(binding) !== UNSET) feed(index, at);
        else binding.module.when(binding.slot, () => feed(index, at));
      });
    };
  }

  /** Runs a deferred module, after the deferred ones that it imports from. */
  #force(first: EsModule): void {
    const path = [first];
    while (path.length > 0) {
      const module = path[path.length - 1] as EsModule;
      const before = path.length;
      for (let index = 0; module.isDeferred && index < module.imports.length; index++) {
        const each = module.imports[index] as Binding;
        if (each.slot >= 0 && each.module.isDeferred) path.push(each.module);
      }
      if (path.length > before) continue;
      path.pop();
      if (!module.isDeferred) continue;
      module.isDeferred = false;
      this.#run(module);
    }
  }
}

function follow({ module, slot }: Binding, setter: Setter, owner: EsModule | undefined): void {
  const release = module.follow(slot, setter);
  if (owner === undefined) return;
  owner.releases ??= [];
  owner.releases.push(release);
}

function mayDefer(module: EsModule): boolean {
  const shape = module.shape as Shape;
  return (
    (module.traits & Trait.inert) !== 0 &&
    !shape.isOpen &&
    !module.isAwaited &&
    (shape.live.length === 0 || (module.traits & Trait.readsImports) === 0)
  );
}
