import { isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { builtin } from '../../host/builtin.js';
import type { Role } from './loader.js';
import { type Place, starter } from './payload.js';

/** Makes each worker thread start as evaluated code that mounts the pack, and then run what it was meant to. */
export function coverWorkers(place: Place): void {
  const threads = builtin('node:worker_threads');
  const start = (role: Role): string => starter(JSON.stringify(place), JSON.stringify(role));
  const Worker = new Proxy(threads.Worker, {
    construct(target, args: [unknown, { eval?: unknown }?], newTarget): object {
      const [given, options = {}] = args;
      const base = newTarget === Worker ? target : newTarget;
      const file = options?.eval ? undefined : fileOf(given);
      if (file !== undefined && typeof options === 'object') {
        const evaluating = Object.create(options, { eval: { value: true } });
        return Reflect.construct(target, [start({ as: 'worker', file }), evaluating], base);
      }
      if (!options?.eval || typeof given !== 'string') return Reflect.construct(target, args, base);
      // All on the code's first line, so that its other lines keep their numbers.
      const strict = /^\s*(['"])use strict\1/.test(given) ? "'use strict';" : '';
      const boot = JSON.stringify(start({ as: 'worker', imports: /\bimport\b/.test(given) }));
      const code = `${strict}process.getBuiltinModule('node:vm').runInThisContext(${boot});${given.replace(/^#!/, '//')}`;
      return Reflect.construct(target, [code, options], base);
    },
  });
  Reflect.set(threads, 'Worker', Worker);
}

/** Undefined for what Node has to refuse, and for a `data:` URL. */
function fileOf(given: unknown): string | undefined {
  if (typeof given === 'string') return isAbsolute(given) || /^\.\.?[\\/]/.test(given) ? resolve(given) : undefined;
  return (given as URL | undefined)?.protocol === 'file:' ? fileURLToPath(given as URL) : undefined;
}
