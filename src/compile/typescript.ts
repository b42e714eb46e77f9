import type { TransformResult } from 'oxc-transform';
import { applyEdits, type Edit, insert, type Output, replace } from './typescript/edits.js';
import { type HelperName, Names } from './typescript/helpers.js';
import { exportedVariablesOf, namespaceEdits } from './typescript/namespaces.js';
import { type CompilerOptions, transformOptions } from './typescript/options.js';
import { survey } from './typescript/references.js';
import {
  commonJsNeeds,
  isEmptyExport,
  isModuleStatement,
  type ParseSync,
  readScript,
  type Script,
  specifiersOf,
} from './typescript/script.js';
import { stripAsNode } from './typescript/strip.js';
import { invalidSyntax, syntaxError } from './typescript/syntax-error.js';
import { toCommonJs } from './typescript/to-commonjs.js';
import { commonJsVariableEdits, jsonImportEdits, unusedImportEdits } from './typescript/to-module.js';

export type Format = 'module' | 'commonjs';

export interface TypeScriptTools {
  readonly transformSync: typeof import('oxc-transform').transformSync;
  readonly parseSync: ParseSync;
  /** Whether Node's own rules for `import` find this specifier from the file. Asked only if Node strips types. */
  resolvesUnderNode(specifier: string): boolean;
}

export interface Transformed {
  readonly code: string;
  /** A source map as JSON. There is none when the types were only blanked out, so that positions are the source's. */
  readonly map: string | undefined;
  readonly format: Format;
  /** The file was written with `import` or `export` and is now CommonJS. Its default export is `exports.default`. */
  readonly converted: boolean;
}

interface Job {
  readonly tools: TypeScriptTools;
  readonly filename: string;
  readonly source: string;
  readonly options: CompilerOptions;
  readonly format: Format | undefined;
}

const HELPERS_OBJECT = 'babelHelpers';

/**
 * `format` is what the extension or the package's `type` says. A file that this Node would run is run as Node would.
 * Any other is run as tsx and ts-node do: as CommonJS, unless it is declared a module or awaits at the top level.
 */
export function transformTypeScript(
  tools: TypeScriptTools,
  filename: string,
  text: string,
  options: CompilerOptions,
  format: Format | undefined,
): Transformed {
  const job: Job = { tools, filename, source: text.replace(/^\uFEFF/, ''), options, format };
  const { script, result } = transform(job);
  const needsHelpers = Object.keys(result.helpersUsed).length > 0;
  const nodeMayRun = Boolean(process.features.typescript) && !/x$/.test(filename);
  const stripped = nodeMayRun && !needsHelpers ? asNodeRunsIt(job, script) : undefined;
  if (stripped) return stripped;

  const names = new Names(script.code);
  const edits = needsHelpers ? helperEdits(script, names) : [];
  const isModule = format === 'module' || script.hasTopLevelAwait || (nodeMayRun && isWrittenForNode(job, script));
  const hasModuleSyntax = script.importMetas.length > 0 || script.program.body.some(isModuleStatement);
  if (isModule) {
    const mayRequire = format !== 'module' || /\bimport\s+[\w$]+\s*=\s*require\b/.test(job.source);
    if (mayRequire) edits.push(...commonJsVariableEdits(script, commonJsNeeds(script), names));
    edits.push(...jsonImportEdits(script));
  } else if (hasModuleSyntax) edits.push(...toCommonJs(script, names, options));
  else if (options.alwaysStrict)
    edits.push(insert(script.program.body[0]?.start ?? script.code.length, '"use strict"; '));

  const { code, mappings } = applyEdits(script, edits);
  return {
    code: code + names.declarations(),
    map: JSON.stringify({ version: 3, sources: [filename], names: result.map?.names, mappings }),
    format: isModule ? 'module' : 'commonjs',
    converted: !isModule && (script.importMetas.length > 0 || script.program.body.some(importsOrExports)),
  };
}

const importsOrExports = (node: Script['program']['body'][number]): boolean =>
  isModuleStatement(node) && !isEmptyExport(node);

function transform(job: Job): { script: Script; result: TransformResult } {
  const { tools, filename, source, options, format } = job;
  const lang = filename.endsWith('x') ? 'tsx' : 'ts';
  const sourceType = format === 'module' ? 'module' : 'unambiguous';
  const result = tools.transformSync(filename, source, { ...transformOptions(options, source), lang, sourceType });
  const errors = result.errors.filter(({ severity }) => severity === 'Error');
  // A numbered error is one that tsc's checker gives. Other runners ignore those, if the result is JavaScript.
  const fatal = errors.find(({ codeframe }) => result.code === '' || !/^\s*\S+ TS\(\d+\)/.test(codeframe ?? ''));
  if (fatal) throw invalidSyntax(fatal, filename, source);

  const read = (output: Output): Script => {
    const script = readScript(tools.parseSync, output);
    if (script) return script;
    if (errors[0]) throw invalidSyntax(errors[0], filename, source);
    throw syntaxError('ERR_INVALID_TYPESCRIPT_SYNTAX', 'This is neither a module nor CommonJS', filename, source, 0);
  };
  const parseSource = () => tools.parseSync(filename, source, { lang, sourceType }).program;
  let script = read({ code: result.code, mappings: result.map?.mappings });
  if (script.decorator) {
    const reason = 'Decorators need "experimentalDecorators": true in tsconfig.json. Standard ones are not supported';
    const offset = survey(parseSource()).decorator?.start ?? 0;
    throw syntaxError('ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX', reason, filename, source, offset);
  }
  if (/\b(?:namespace|module)\s+[\w$.]+\s*\{/.test(source)) {
    const edits = namespaceEdits(script.program, exportedVariablesOf(parseSource().body));
    if (edits.length > 0) script = read(applyEdits(script, edits));
  }
  return { script, result };
}

function helperEdits({ references }: Script, names: Names): Edit[] {
  return references.flatMap(({ node, parent }) =>
    node.name === HELPERS_OBJECT && parent.type === 'MemberExpression' && parent.property.type === 'Identifier'
      ? [replace(parent, names.helper(parent.property.name as HelperName))]
      : [],
  );
}

/** Undefined if Node would fail on the file, as far as its text and its imports tell. */
function asNodeRunsIt({ tools, source, format }: Job, transformed: Script): Transformed | undefined {
  const isModuleLike = transformed.program.body.some(importsOrExports);
  if (isModuleLike && (format === 'commonjs' || !specifiersOf(transformed).every(tools.resolvesUnderNode))) return;
  const code = stripAsNode(source);
  const script = code === undefined ? undefined : readScript(tools.parseSync, { code, mappings: undefined });
  if (script === undefined) return;

  const hasModuleSyntax =
    script.hasTopLevelAwait || script.importMetas.length > 0 || script.program.body.some(isModuleStatement);
  if (format !== 'module' && !hasModuleSyntax) {
    return { code: script.code, map: undefined, format: 'commonjs', converted: false };
  }
  if (format === 'commonjs' || (format === undefined && commonJsNeeds(script).size > 0)) return;
  if (!specifiersOf(script).every(tools.resolvesUnderNode)) return;
  const edited = applyEdits(script, [...unusedImportEdits(script), ...jsonImportEdits(script)]);
  return { code: edited.code, map: undefined, format: 'module', converted: false };
}

/**
 * A file that names `.ts` files as Node wants stays a module even if it has, say, an enum. The files around it run
 * as modules, and a cycle cannot pass through both formats.
 */
function isWrittenForNode({ tools, format }: Job, script: Script): boolean {
  const specifiers = specifiersOf(script);
  if (format !== undefined || commonJsNeeds(script).size > 0) return false;
  return specifiers.some((specifier) => /\.m?ts$/.test(specifier)) && specifiers.every(tools.resolvesUnderNode);
}
