import { runInThisContext } from 'node:vm';

interface Program {
  readonly global: typeof globalThis;
  readonly Array: ArrayConstructor;
  readonly Error: ErrorConstructor;
  readonly Function: FunctionConstructor;
  readonly Object: ObjectConstructor;
  readonly Promise: PromiseConstructor;
  readonly RangeError: RangeErrorConstructor;
  readonly ReferenceError: ReferenceErrorConstructor;
  readonly String: StringConstructor;
  readonly SyntaxError: SyntaxErrorConstructor;
  readonly TypeError: TypeErrorConstructor;
  readonly parseJson: (text: string) => unknown;
}

/** Under this key, a tool that is loaded later into the loader's realm finds `program`. */
export const PROGRAM: unique symbol = /* @__PURE__ */ Symbol.for('corelode.program');

/**
 * The loader runs in a realm of its own, so a program may overwrite any built-in prototype without harming it.
 * Whatever the program receives (errors, arrays, promises, parsed JSON) must be made from these instead,
 * which are the program's own built-ins as they were at start-up.
 */
export const program: Program = /* @__PURE__ */ builtIns();

function builtIns(): Program {
  return (
    Reflect.get(globalThis, PROGRAM) ??
    runInThisContext(
      '({ global: globalThis, Array, Error, Function, Object, Promise, RangeError, ReferenceError, String, SyntaxError, TypeError, parseJson: JSON.parse })',
    )
  );
}

/** A copy of `items` that is an array to the program. */
export function programArray<T>(items: readonly T[]): T[] {
  const copy = new program.Array<T>();
  for (let index = 0; index < items.length; index++) copy[index] = items[index] as T;
  return copy;
}

/** Makes one of the loader's functions an ordinary function to the program. */
export function programFunction<T extends object>(fn: T): T {
  return Object.setPrototypeOf(fn, program.Function.prototype);
}

/** Assigns without running any setter that the program has put on a prototype. */
export function setOwn(target: object, key: PropertyKey, value: unknown): void {
  Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
}
