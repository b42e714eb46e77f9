import { decoratorEdits } from './decorators.js';
import { applyEdits, type Edit, type Output, replace } from './edits.js';
import { type HelperName, Names } from './helpers.js';
import { exportedVariablesOf, namespaceEdits } from './namespaces.js';
import { type CompilerOptions, transformOptions } from './options.js';
import { survey } from './references.js';
import { type ParseSync, readScript, type Script } from './script.js';
import { invalidSyntax, syntaxError } from './syntax-error.js';

export type Format = 'module' | 'commonjs';

export interface TypeScriptTools {
  readonly transformSync: typeof import('oxc-transform').transformSync;
  readonly parseSync: ParseSync;
  /**
   * Whether Node's own rules for `import` find this specifier from the file, and these names there if it is CommonJS.
   * Asked only if Node strips types.
   */
  resolvesUnderNode(specifier: string, names?: readonly string[]): boolean;
}

export interface Job {
  readonly tools: TypeScriptTools;
  readonly filename: string;
  readonly source: string;
  readonly options: CompilerOptions;
  readonly format: Format | undefined;
}

export interface Lowered {
  readonly script: Script;
  readonly names: Names;
  /** Still to be applied: they point oxc's calls of its helpers at ours. */
  readonly helperEdits: Edit[];
  /** The `names` of the source map. */
  readonly mappedNames: readonly string[];
}

const HELPERS_OBJECT = 'babelHelpers';
const PARAMETER_DECORATOR = /(?<=[(,]\s*)@[\w$]/;

/** TypeScript to JavaScript that this Node can run, but for its imports and exports, which are left as written. */
export function lower({ tools, filename, source, options, format }: Job): Lowered {
  const lang = filename.endsWith('.jsx') ? 'jsx' : filename.endsWith('.tsx') ? 'tsx' : 'ts';
  const sourceType = format === 'module' ? 'module' : 'unambiguous';
  const parseSource = () => tools.parseSync(filename, source, { lang, sourceType }).program;
  let settings = transformOptions(options, source);
  // oxc drops a standard decorator from any field that it moves into the constructor.
  if (
    settings.assumptions?.setPublicClassFields &&
    !options.experimentalDecorators &&
    /(?<!['"*] ?)@|accessor/.test(source)
  ) {
    const { decorated } = survey(parseSource());
    if (decorated.length > 0) settings = transformOptions({ ...options, useDefineForClassFields: true }, source);
  }
  const result = tools.transformSync(filename, source, { ...settings, lang, sourceType });
  const errors = result.errors.filter(({ severity }) => severity === 'Error');
  // A numbered error is one that tsc's checker gives. Other runners ignore those, if the result is JavaScript.
  const fatal = errors.find(({ codeframe }) => result.code === '' || !/^\s*\S+ TS\(\d+\)/.test(codeframe ?? ''));
  if (fatal) throw invalidSyntax(fatal, filename, source);

  const read = (output: Output): Script => {
    const script = readScript(tools.parseSync, output);
    if (script) return script;
    if (errors[0]) throw invalidSyntax(errors[0], filename, source);
    const decorator = source.search(PARAMETER_DECORATOR);
    const reason =
      decorator === -1
        ? 'This is valid neither as an ES module nor as CommonJS'
        : 'A decorator on a parameter needs "experimentalDecorators": true in tsconfig.json';
    throw syntaxError('ERR_INVALID_TYPESCRIPT_SYNTAX', reason, filename, source, Math.max(decorator, 0));
  };
  const edited = (script: Script, edits: Edit[]): Script =>
    edits.length > 0 ? read(applyEdits(script, edits)) : script;

  const names = new Names(result.code);
  let script = read({ code: result.code, mappings: result.map?.mappings });
  if (/\b(?:namespace|module)\s+[\w$.]+\s*\{/.test(source)) {
    script = edited(script, namespaceEdits(script.program, exportedVariablesOf(parseSource().body)));
  }
  const { code, decorated } = script;
  script = edited(
    script,
    decorated.flatMap(({ node, parent }) => decoratorEdits(code, node, parent, names)),
  );
  const helperEdits = script.references.flatMap(({ node, parent }) => {
    const isCall = node.name === HELPERS_OBJECT && parent.type === 'MemberExpression';
    const helper = isCall && parent.property.type === 'Identifier' ? parent.property.name : '';
    return Object.hasOwn(result.helpersUsed, helper) ? [replace(parent, names.helper(helper as HelperName))] : [];
  });
  return { script, names, helperEdits, mappedNames: result.map?.names ?? [] };
}
