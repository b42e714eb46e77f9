import { wrongType } from './arguments.js';

/** Loads the module that is being mocked: by `require`, or by `import` if it needs that. */
export interface Real {
  // biome-ignore lint/suspicious/noExplicitAny: a module's type is the caller's to state, as with `require`.
  <T = any>(): T;
  // biome-ignore lint/suspicious/noExplicitAny: the same.
  import<T = any>(): Promise<T>;
}

/** A mock that is more than its exports. */
export interface Mock {
  readonly exports: unknown;
  readonly factory: ((real: Real) => unknown) | undefined;
  readonly isVirtual: boolean;
}

// A mock may come from another copy of the library, such as one that was loaded inside a registry.
const BRAND = Symbol.for('corelode.mock');

/** A mock whose exports `factory` makes when they are first needed. Only `import` can wait for an `async` factory. */
export function mockFactory(factory: (real: Real) => unknown): Mock {
  if (typeof factory !== 'function') throw wrongType('The factory', 'a function');
  return branded({ exports: undefined, factory, isVirtual: false });
}

/** A mock of a module that does not exist. It takes the exports, or a `mockFactory`. */
export function virtualMock(mock: unknown): Mock {
  return branded({ ...mockOf(mock), isVirtual: true });
}

export function mockOf(value: unknown): Mock {
  const isMock = Object.hasOwn(Object(value), BRAND);
  return isMock ? (value as Mock) : { exports: value, factory: undefined, isVirtual: false };
}

function branded(mock: Mock): Mock {
  return Object.defineProperty(mock, BRAND, { value: true });
}
