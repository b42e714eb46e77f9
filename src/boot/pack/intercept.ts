import * as timers from 'node:timers';
import { program, setOwn } from '../../host/realm.js';

// Taken once, so that a test's fake timers do not hold up reads.
const { setImmediate } = timers;

// biome-ignore lint/suspicious/noExplicitAny: the arguments of Node's overloaded functions, as a program gave them
export type Arguments = any[];
export type Callable = (...args: Arguments) => unknown;

/** How the pack answers a call, or undefined to let Node do it, perhaps with `args` changed. Callbacks are removed. */
export type Operation = (args: Arguments) => (() => unknown) | undefined;

/** Several results for one callback, as `fs.read` gives. The synchronous form returns the first. */
export class Results {
  constructor(readonly values: Record<string, unknown>) {}
}

/** Puts `apply` in front of a function, which keeps its name, length and properties. */
export function wrap(
  owner: object,
  name: string,
  apply: (original: Callable, self: unknown, args: Arguments) => unknown,
): void {
  const lazy = Object.getOwnPropertyDescriptor(owner, name);
  if (lazy?.get !== undefined && lazy.configurable) {
    // Node loads some of its modules when a function of theirs is first read.
    const get = (): unknown => {
      setOwn(owner, name, lazy.get?.call(owner));
      wrap(owner, name, apply);
      return Reflect.get(owner, name);
    };
    Object.defineProperty(owner, name, { get, set: (value) => setOwn(owner, name, value) });
    return;
  }
  const original: unknown = Reflect.get(owner, name);
  if (typeof original === 'function') Reflect.set(owner, name, new Proxy(original as Callable, { apply }));
}

export function interceptSync(owner: object, name: string, operation: Operation): void {
  wrap(owner, name, (original, self, args) => {
    const answer = operation(args);
    return answer === undefined ? Reflect.apply(original, self, args) : resultsOf(answer())[0];
  });
}

export function interceptCallback(owner: object, name: string, operation: Operation): void {
  wrap(owner, name, (original, self, all) => {
    // The array may be the program's, whose methods are not to be trusted.
    const args: Arguments = Array.prototype.slice.call(all);
    const at = Array.prototype.findLastIndex.call(args, (value) => typeof value === 'function');
    const callback = args[at];
    if (at !== -1) args.length = at;
    const answer = operation(args);
    if (at !== -1) args[at] = callback;
    if (answer === undefined || at === -1) return Reflect.apply(original, self, args);
    later(answer, (result) => callback(null, ...resultsOf(result)), callback);
    return undefined;
  });
}

export function interceptPromise(owner: object, name: string, operation: Operation): void {
  wrap(owner, name, (original, self, args) => {
    const answer = operation(args);
    return answer === undefined ? Reflect.apply(original, self, args) : promiseOf(answer);
  });
}

export function promiseOf(answer: () => unknown): Promise<unknown> {
  return new program.Promise((resolve, reject) => {
    later(
      answer,
      (result) => resolve(result instanceof Results ? Object.assign(Object.create(null), result.values) : result),
      reject,
    );
  });
}

/** Answers on a later turn of the event loop, as the disk does. */
export function later(answer: () => unknown, done: (result: unknown) => void, failed: (error: unknown) => void): void {
  setImmediate(() => {
    let result: unknown;
    try {
      result = answer();
    } catch (error) {
      return failed(error);
    }
    done(result);
  });
}

function resultsOf(result: unknown): unknown[] {
  return result instanceof Results ? Object.values(result.values) : result === undefined ? [] : [result];
}
