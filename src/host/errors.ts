import { runInThisContext } from 'node:vm';
import { program, programFunction, setOwn } from './realm.js';

export type CodedError = Error & { code: string };
type ErrorKind = 'Error' | 'TypeError' | 'SyntaxError' | 'RangeError';

/** An error in the shape of Node's own, whose stack and text begin `Error [CODE]: message`. */
export function codedError(code: string, message: string, kind: ErrorKind = 'Error', details?: object): CodedError {
  const error = new program[kind](message);
  // V8 fixes the stack's first line when it captures the stack, from the name at that moment.
  Object.defineProperty(error, 'name', { value: `${kind} [${code}]`, configurable: true });
  Error.captureStackTrace(error, codedError);
  void error.stack;
  Reflect.deleteProperty(error, 'name');
  Object.defineProperty(error, 'toString', { value: withCodeShown, writable: true, configurable: true });
  return withCode(error, code, details);
}

const withCodeShown = /* @__PURE__ */ programFunction(function (this: CodedError): string {
  return `${this.name} [${this.code}]: ${this.message}`;
});

/** An error whose code is only a property, as `MODULE_NOT_FOUND` is. */
export function plainError(code: string, message: string, details?: object): CodedError {
  const error = new program.Error(message);
  Error.captureStackTrace(error, plainError);
  return withCode(error, code, details);
}

let thrower: ((error: unknown) => never) | undefined;

/** Throws so that, should nothing catch the error, Node does not print a line of the loader's code above it. */
export function throwUnplaced(error: unknown): never {
  // Node looks for this mark on the line that throws. In a script of its own, no bundler can move or split it.
  const script = '(error) => { throw error; } // node-do-not-add-exception-line';
  thrower ??= runInThisContext(script, 'node:internal/corelode') as (error: unknown) => never;
  return thrower(error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as Partial<CodedError> | null | undefined)?.code;
}

function withCode(error: Error, code: string, details: object = {}): CodedError {
  for (const [key, value] of Object.entries({ code, ...details })) setOwn(error, key, value);
  return error as CodedError;
}
