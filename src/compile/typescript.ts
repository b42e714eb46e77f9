import { pathToFileURL } from 'node:url';
import { withoutBom } from '../host/text.js';
import { formatOf } from './commonjs.js';
import { tooDeep } from './nesting.js';
import { applyEdits, insert } from './typescript/edits.js';
import { type Format, type Job, lower, type TypeScriptTools } from './typescript/lower.js';
import type { CompilerOptions } from './typescript/options.js';
import {
  commonJsNeeds,
  isEmptyExport,
  isModuleStatement,
  readScript,
  requestsOf,
  type Script,
} from './typescript/script.js';
import { stripAsNode } from './typescript/strip.js';
import { toCommonJs } from './typescript/to-commonjs.js';
import {
  commonJsVariableEdits,
  jsonImportCallEdits,
  jsonImportEdits,
  unusedImportEdits,
} from './typescript/to-module.js';

export type { Format, TypeScriptTools };

export interface Transformed {
  readonly code: string;
  /** A source map as JSON. There is none when the types were only blanked out, so that positions are the source's. */
  readonly map: string | undefined;
  readonly format: Format;
  /** The file was written with `import` or `export` and is now CommonJS. Its default export is `exports.default`. */
  readonly converted: boolean;
}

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
  const job: Job = { tools, filename, source: withoutBom(text), options, format };
  try {
    return transform(job);
  } catch (error) {
    // Too deep for oxc, or for a walk of its tree.
    if ((error as Error).name !== 'RangeError') throw error;
    const code = process.features.typescript && !/x$/.test(filename) ? stripAsNode(job.source) : undefined;
    if (code === undefined) throw tooDeep(filename);
    return { code, map: undefined, format: format ?? formatOf(code), converted: false };
  }
}

function transform(job: Job): Transformed {
  const { filename, options, format } = job;
  const { script, names, helperEdits: edits, mappedNames } = lower(job);
  const nodeMayRun = Boolean(process.features.typescript) && !/x$/.test(filename);
  const stripped = nodeMayRun && names.declarations() === '' ? asNodeRunsIt(job, script) : undefined;
  if (stripped) return stripped;

  const isModule = format === 'module' || script.hasTopLevelAwait || (nodeMayRun && isWrittenForNode(job, script));
  const hasModuleSyntax = script.importMetas.length > 0 || script.program.body.some(isModuleStatement);
  if (isModule) {
    const mayRequire = format !== 'module' || /\bimport\s+[\w$]+\s*=\s*require\b/.test(job.source);
    if (mayRequire) edits.push(...commonJsVariableEdits(script, commonJsNeeds(script), names));
    edits.push(...jsonImportEdits(script, names));
  } else if (hasModuleSyntax) edits.push(...toCommonJs(script, names, options));
  else if (options.alwaysStrict)
    edits.push(insert(script.program.body[0]?.start ?? script.code.length, '"use strict"; '));

  const { code, mappings } = applyEdits(script, [...jsonImportCallEdits(script), ...edits]);
  return {
    code: code + names.declarations(),
    map: JSON.stringify({ version: 3, sources: [pathToFileURL(filename).href], names: mappedNames, mappings }),
    format: isModule ? 'module' : 'commonjs',
    converted: !isModule && (script.importMetas.length > 0 || script.program.body.some(importsOrExports)),
  };
}

const importsOrExports = (node: Script['program']['body'][number]): boolean =>
  isModuleStatement(node) && !isEmptyExport(node);

/** Undefined if Node would fail on the file, as far as its text and its imports tell. */
function asNodeRunsIt(job: Job, transformed: Script): Transformed | undefined {
  const { tools, source, format } = job;
  const isModuleLike = transformed.program.body.some(importsOrExports);
  if (isModuleLike && (format === 'commonjs' || !linksUnderNode(job, transformed))) return;
  const code = stripAsNode(source);
  const script = code === undefined ? undefined : readScript(tools.parseSync, { code, mappings: undefined });
  if (script === undefined) return;

  const isModule =
    format === 'module' ||
    script.hasTopLevelAwait ||
    script.importMetas.length > 0 ||
    script.program.body.some(isModuleStatement);
  if (isModule && (format === 'commonjs' || (format === undefined && commonJsNeeds(script).size > 0))) return;
  if (!requestsOf(script).every(({ specifier }) => tools.resolvesUnderNode(specifier))) return;
  const edited = applyEdits(script, [...unusedImportEdits(script), ...jsonImportCallEdits(script)]);
  return { code: edited.code, map: undefined, format: isModule ? 'module' : 'commonjs', converted: false };
}

/** The names are worth checking only where CommonJS, in which any name will do, is the alternative. */
function linksUnderNode({ tools, format }: Job, script: Script): boolean {
  return requestsOf(script).every(({ specifier, names, hasAttributes }) => {
    const isRefusedJson = specifier.endsWith('.json') && (!hasAttributes || names.length > 0);
    return !isRefusedJson && tools.resolvesUnderNode(specifier, format === undefined ? names : []);
  });
}

/**
 * A file that names `.ts` files as Node wants stays a module even if it has, say, an enum. The files around it run
 * as modules, and a cycle cannot pass through both formats.
 */
function isWrittenForNode(job: Job, script: Script): boolean {
  if (job.format !== undefined || commonJsNeeds(script).size > 0) return false;
  return requestsOf(script).some(({ specifier }) => /\.m?ts$/.test(specifier)) && linksUnderNode(job, script);
}
