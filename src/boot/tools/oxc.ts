import type { EcmaScriptModule, OxcError, ParseResult, Program } from 'oxc-parser';
import { guarded } from '../../compile/nesting.js';
import type { OpenAddon } from './installed.js';

/** The binding's result. Each field is built when it is read, and can be read once. */
interface RawResult {
  readonly program: string;
  readonly module: EcmaScriptModule;
  readonly errors: OxcError[];
}

type Parse = typeof import('oxc-parser').parseSync;

/** oxc's `parseSync`, less comments and the values of BigInt and RegExp literals, which nothing here reads. */
export function parserFrom(open: OpenAddon): Parse {
  return guarded<Parse>((filename, source, options) => {
    const raw = open<{ parseSync(...args: unknown[]): RawResult }>('oxc-parser').parseSync(filename, source, options);
    // Taken at once: V8 does not see the memory that it holds on the other side.
    const json = raw.program;
    let program: Program | undefined;
    let module: EcmaScriptModule | undefined;
    return {
      errors: raw.errors,
      comments: [],
      get module(): EcmaScriptModule {
        module ??= raw.module;
        return module;
      },
      get program(): Program {
        program ??= (JSON.parse(json) as { node: Program }).node;
        return program;
      },
    } as unknown as ParseResult;
  });
}
