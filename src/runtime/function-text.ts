import { IMPORT, IMPORTER } from '../compile/import-calls.js';
import { program } from '../host/realm.js';

let isRestoring = false;

/**
 * Makes `Function#toString` give `import` back where it was rewritten, since programs send the text of functions to
 * workers and browsers. Only a program that has such a function gets this.
 */
export function restoreImportInFunctionText(): void {
  if (isRestoring) return;
  isRestoring = true;
  const { prototype } = program.Function;
  const original = prototype.toString;
  const restoring = new Proxy(original, {
    apply(_, fn: unknown): unknown {
      const text: unknown = Reflect.apply(original, fn === restoring ? original : fn, []);
      return typeof text === 'string' ? text.replaceAll(IMPORTER, 'Function').replaceAll(IMPORT, 'import') : text;
    },
  });
  Reflect.set(prototype, 'toString', restoring);
}

/** Gives a module's `import` the member that `IMPORTER` names. */
export function withImporterMaker<T extends object>(keyword: T): T {
  function F(...parts: unknown[]): unknown {
    // The real one converts the parts, and refuses what is no function.
    const made = Reflect.construct(program.Function, parts) as () => void;
    return new program.Function(IMPORT, `return ${Function.prototype.toString.call(made)}`)(keyword);
  }
  return Object.assign(keyword, { F });
}
