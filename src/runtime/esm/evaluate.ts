import { Trait } from '../../compile/esm/record.js';
import type { EsModule } from './module.js';

/** Runs one module's body, and gives a promise if that awaits. */
export type Execute = (module: EsModule) => Promise<unknown> | undefined;

const { then } = Promise.prototype;
let nextAsyncOrder = 1;

/**
 * The specification's Evaluate, without recursion. It returns once all that can run now has run. By then the root has
 * a `failure`, or is evaluated, or its cycle root is waiting and will call its `onSettled`.
 */
export function evaluate(root: EsModule, execute: Execute): void {
  if (root.status !== 'linked') return;
  const stack: EsModule[] = [];
  const path: EsModule[] = [];
  const positions: number[] = [];
  let count = 0;
  const enter = (module: EsModule): void => {
    module.status = 'evaluating';
    module.dfsIndex = module.dfsAncestorIndex = count++;
    stack.push(module);
    path.push(module);
    positions.push(0);
  };
  /** Enters the next dependency of the innermost module, or runs that module if it has no more. */
  const advance = (): void => {
    const depth = path.length - 1;
    const module = path[depth] as EsModule;
    const { dependencies } = module;
    for (let at = positions[depth] as number; at < dependencies.length; at++) {
      const required = dependencies[at] as EsModule;
      positions[depth] = at;
      if (required.status === 'linked') return void enter(required);
      dependOn(module, required);
    }
    start(module, execute);
    if (module.dfsAncestorIndex === module.dfsIndex) closeCycle(module, stack);
    path.pop();
    positions.pop();
  };
  try {
    enter(root);
    // With its body written here, V8 would spend longer on optimising this loop than most graphs take to run.
    while (path.length > 0) advance();
  } catch (error) {
    for (const module of stack) {
      module.status = 'evaluated';
      module.failure = { error };
    }
  }
}

function dependOn(module: EsModule, dependency: EsModule): void {
  let required = dependency;
  if (required.status === 'evaluating') {
    module.dfsAncestorIndex = Math.min(module.dfsAncestorIndex, required.dfsAncestorIndex);
  } else {
    if (required.failure) throw required.failure.error;
    required = required.cycleRoot;
    if (required.failure) throw required.failure.error;
  }
  if (required.asyncOrder === 0) return;
  module.pendingDependencies++;
  required.asyncParents ??= [];
  required.asyncParents.push(module);
}

function start(module: EsModule, execute: Execute): void {
  if (module.pendingDependencies === 0 && (module.traits & Trait.awaits) === 0) {
    execute(module);
    return;
  }
  module.asyncOrder = nextAsyncOrder++;
  if (module.pendingDependencies === 0) executeAsync(module, execute);
}

function closeCycle(root: EsModule, stack: EsModule[]): void {
  for (let member: EsModule | undefined; member !== root; ) {
    member = stack.pop() as EsModule;
    member.status = member.asyncOrder === 0 ? 'evaluated' : 'waiting';
    member.cycleRoot = root;
  }
}

function executeAsync(module: EsModule, execute: Execute): void {
  Reflect.apply(then, execute(module), [() => fulfilled(module, execute), (error: unknown) => rejected(module, error)]);
}

function fulfilled(module: EsModule, execute: Execute): void {
  if (module.status === 'evaluated') return;
  module.complete();
  settle(module);
  for (const parent of availableAncestors(module)) {
    if (parent.status === 'evaluated') continue;
    try {
      if ((parent.traits & Trait.awaits) !== 0) {
        executeAsync(parent, execute);
      } else {
        execute(parent);
        settle(parent);
      }
    } catch (error) {
      rejected(parent, error);
    }
  }
}

function availableAncestors(module: EsModule): EsModule[] {
  const available: EsModule[] = [];
  const done = [module];
  for (const each of done) {
    for (const parent of each.asyncParents ?? []) {
      if (parent.failure || parent.cycleRoot.failure || --parent.pendingDependencies > 0) continue;
      available.push(parent);
      if ((parent.traits & Trait.awaits) === 0) done.push(parent);
    }
  }
  return available.sort((a, b) => a.asyncOrder - b.asyncOrder);
}

function rejected(first: EsModule, error: unknown): void {
  const failing = [first];
  for (const module of failing) {
    if (module.status === 'evaluated') continue;
    module.failure = { error };
    settle(module);
    for (const parent of module.asyncParents ?? []) failing.push(parent);
  }
}

function settle(module: EsModule): void {
  module.status = 'evaluated';
  module.asyncOrder = 0;
  for (const callback of module.onSettled ?? []) callback();
  module.onSettled = undefined;
}
