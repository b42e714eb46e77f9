import { builtin } from '../host/builtin.js';
import { codeOf } from '../host/errors.js';
import type { System } from '../runtime/system.js';

/** For a process that the `corelode` command took over from inside: makes its forks and workers preload Corelode. */
export function passOnToChildren(system: System, preload: string): void {
  // `fork` and `cluster` read this list, as do tools that start `process.execPath` again.
  process.execArgv.push('--require', preload);
  let isPatched = false;
  const patchWorker = (): void => {
    if (isPatched) return;
    isPatched = true;
    const threads = builtin('node:worker_threads');
    // A worker inherits the flags that Node really got, and not the list above.
    const Worker = new Proxy(threads.Worker, {
      construct(target, args: [unknown, { execArgv?: unknown }?], newTarget): object {
        const [filename, options = {}] = args;
        const base = newTarget === Worker ? target : newTarget;
        if (options?.execArgv || typeof options !== 'object') return Reflect.construct(target, args, base);
        try {
          const withPreload = Object.create(options, { execArgv: { value: process.execArgv } });
          return Reflect.construct(target, [filename, withPreload], base);
        } catch (error) {
          // Some flags can be inherited but not given.
          if (codeOf(error) !== 'ERR_WORKER_INVALID_EXEC_ARGV') throw error;
          return Reflect.construct(target, args, base);
        }
      },
    });
    Reflect.set(threads, 'Worker', Worker);
  };
  system.core.onFirstUse((name) => name === 'worker_threads' && patchWorker());
  system.esm.onHandOver(patchWorker);
}
