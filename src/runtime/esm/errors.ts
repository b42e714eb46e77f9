import { Trait } from '../../compile/esm/record.js';
import { LONGEST_PARSED } from '../../compile/syntax.js';
import { nodeSourceHas } from '../../host/builtin.js';
import { codedError, codeOf } from '../../host/errors.js';
import { program, setOwn } from '../../host/realm.js';
import { withoutBom } from '../../host/text.js';
import { nodeMajor } from '../../host/version.js';
import type { Scope } from '../locator.js';
import { runInNode } from '../node-loader.js';
import { unusedName } from './facades.js';
import type { EsModule } from './module.js';

export type Attributes = Readonly<Record<string, string>>;

/** Thrown while loading a module that only Node's loader can run. */
export class NeedsNode {
  readonly cause: string;

  constructor(cause: string) {
    this.cause = cause;
  }
}

/** For a source that could not be made a function: Node's own syntax error, if that is why. */
export function unlowerable(text: string, url: string, filename: string | undefined): unknown {
  if (text.length > LONGEST_PARSED) return tooLong(filename ?? url);
  const source = withoutBom(text);
  try {
    // An import that cannot be found stops Node just after parsing, before it has loaded or run anything.
    runInNode(`import "corelode:nothing";${source.replace(/^#!/, '//')}`, unusedName('/'), 'module');
  } catch (error) {
    try {
      if (error instanceof program.SyntaxError && !codeOf(error))
        runInNode(source, filename ?? unusedName('/'), 'module');
    } catch (exact) {
      return exact;
    }
  }
  return new NeedsNode(`syntax in ${filename ?? url} that Corelode does not lower`);
}

export const tooLong = (name: string): NeedsNode => new NeedsNode(`${name}, which is too long to parse`);

const UNSUPPORTED = 'ERR_IMPORT_ATTRIBUTE_UNSUPPORTED';

/** Node looks at the other attributes only when it first loads a module. */
export function checkKeys(url: string, attributes: Attributes): void {
  const [key, value] = Object.entries(attributes).find(([name]) => name !== 'type') ?? [];
  if (key === undefined) return;
  const where = nodeSourceHas('internal/errors', 'is not supported in $') ? ` in ${url}` : '';
  throw codedError(
    UNSUPPORTED,
    `Import attribute "${key}" with value "${value}" is not supported${where}`,
    'TypeError',
  );
}

export function checkType(url: string, isJson: boolean, type: string | undefined): void {
  const fail = (code: string, on20: string, message: string): never => {
    throw codedError(nodeMajor === 20 ? on20 : code, message, 'TypeError');
  };
  if (type === (isJson ? 'json' : undefined)) return;
  if (type === undefined) {
    const needed = nodeMajor === 20 ? 'type "json"' : '"type: json"';
    fail(
      'ERR_IMPORT_ATTRIBUTE_MISSING',
      'ERR_IMPORT_ASSERTION_TYPE_MISSING',
      `Module "${url}" needs an import attribute of ${needed}`,
    );
  }
  if (type === 'json') {
    fail(
      'ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE',
      'ERR_IMPORT_ASSERTION_TYPE_FAILED',
      `Module "${url}" is not of type "json"`,
    );
  }
  const what = nodeMajor === 20 ? `type "${type}" is unsupported` : `"type" with value "${type}" is not supported`;
  fail(UNSUPPORTED, 'ERR_IMPORT_ASSERTION_TYPE_UNSUPPORTED', `Import attribute ${what}`);
}

export function missingExport(
  module: EsModule,
  request: number,
  name: string,
  found: null | 'ambiguous',
  root: EsModule,
): Error {
  const specifier = specifierOf(module, request);
  const source = module.content?.text() ?? '';
  const statementEnd = source.search(new RegExp(`from\\s*['"]${escaped(specifier)}['"]`));
  const statementStart = Math.max(
    source.lastIndexOf('import', statementEnd),
    source.lastIndexOf('export', statementEnd),
    0,
  );
  const inStatement = source
    .slice(statementStart, statementEnd)
    .search(new RegExp(`(?<![\\w$])${escaped(name)}(?![\\w$])`));
  const before = source.slice(0, statementStart + (inStatement === -1 ? 'import '.length : inStatement)).split('\n');
  const line = source.split('\n', before.length).at(-1)?.trimEnd() ?? '';

  let message = `The requested module '${specifier}' does not provide an export named '${name}'`;
  if (found === 'ambiguous') {
    message = `The requested module '${specifier}' contains conflicting star exports for name '${name}'`;
  } else if (module.dependencies[request]?.kind === 'commonjs' && (nodeMajor === 20 || module === root)) {
    const names = /{.*}/.exec(line)?.[0].replace(/\s+as\s+/g, ': ');
    message =
      `Named export '${name}' not found. The requested module '${specifier}' is a CommonJS module, which may not ` +
      'support all module.exports as named exports.\nCommonJS modules can always be imported via the default ' +
      `export, for example using:\n\nimport pkg from '${specifier}';\n${names ? `const ${names} = pkg;\n` : ''}`;
  }
  const error = new program.SyntaxError(message);
  const caret = ' '.repeat(before.at(-1)?.length ?? 0) + '^'.repeat(inStatement === -1 ? 1 : name.length);
  error.stack = `${module.url}:${before.length}\n${line}\n${caret}\n${error.stack}`;
  return error;
}

export function specifierOf(module: EsModule, request: number): string {
  const each = module.record.requests[request];
  return (typeof each === 'string' ? each : each?.[0]) as string;
}

function escaped(text: string): string {
  return text.replace(/[^\w\s]/g, (character) => (character < '\x80' ? `\\${character}` : character));
}

export function requireOfAsync(filename: string, stack: readonly string[]): Error {
  const start =
    'require() cannot be used on an ESM graph with top-level await. Use import() instead. To see where the ' +
    'top-level await comes from, use --experimental-print-required-tla.';
  const rest = nodeSourceHas('internal/errors', 'Required module: ')
    ? `\nRequired module: ${filename}${stack.length > 0 ? `\nRequire stack:\n- ${stack.join('\n- ')}` : ''}`
    : `${stack[0] ? `\n  From ${stack[0]} ` : ''}\n  Requiring ${filename} `;
  return codedError('ERR_REQUIRE_ASYNC_MODULE', start + rest);
}

export function requireInCycle(what: string, from: string | null | undefined): Error {
  const message = `Cannot ${what} in a cycle.${from ? ` (from ${from})` : ''}`;
  return codedError('ERR_REQUIRE_CYCLE_MODULE', `${message} Load one module of the cycle later, inside a function.`);
}

const INSTEAD: Record<string, string> = {
  require: 'replace require() with import',
  module: 'use export instead of module.exports/exports',
  exports: 'use export instead of module.exports/exports',
  __filename: 'use import.meta.filename instead',
  __dirname: 'use import.meta.dirname instead',
};

/** Adds Node's explanation to the error for a CommonJS variable in an ES module. `root` is what was imported. */
export function explainMissingVariable(error: unknown, root: EsModule, scope: () => Scope | undefined): void {
  if (!(error instanceof program.ReferenceError)) return;
  const name = /^(require|module|exports|__filename|__dirname) is not defined$/.exec(error.message)?.[1];
  if (name === undefined) return;
  if (
    (root.traits & Trait.awaits) !== 0 &&
    nodeSourceHas('internal/modules/esm/module_job', 'ERR_AMBIGUOUS_MODULE_SYNTAX')
  ) {
    const isSpecific = nodeSourceHas('internal/modules/esm/module_job', INSTEAD.__dirname as string);
    error.message =
      `Cannot determine intended module format because both ${isSpecific ? `'${name}'` : 'require()'} and top-level await are present. ` +
      'If the code is intended to be CommonJS, wrap await in an async function. If the code is intended to be an ES ' +
      `module, ${INSTEAD[isSpecific ? name : 'require']}.`;
    setOwn(error, 'code', 'ERR_AMBIGUOUS_MODULE_SYNTAX');
    return;
  }
  error.message += ` in ES module scope${name === 'require' ? ', you can use import instead' : ''}`;
  if (!root.filename?.endsWith('.js') || scope()?.type !== 'module') return;
  error.message +=
    `\nThis file is being treated as an ES module because it has a '.js' file extension and '${scope()?.path}' ` +
    `contains "type": "module". To treat it as a CommonJS script, rename it to use the '.cjs' file extension.`;
}
