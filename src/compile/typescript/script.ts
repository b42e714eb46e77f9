import type { ModuleExportName, Node, Program } from 'oxc-parser';
import { declaredIn } from '../scopes.js';
import type { Output } from './edits.js';
import { type Survey, survey } from './references.js';

export type ParseSync = typeof import('oxc-parser').parseSync;

/** The JavaScript that a TypeScript file came to, before it is given a module format. */
export interface Script extends Output, Survey {
  readonly program: Program;
  readonly declared: ReadonlySet<string>;
}

export const COMMONJS_NAMES: readonly string[] = ['require', 'module', 'exports', '__filename', '__dirname'];

/** Undefined if the code is valid neither as a module nor as CommonJS. */
export function readScript(parseSync: ParseSync, output: Output): Script | undefined {
  for (const sourceType of ['module', 'commonjs'] as const) {
    const result = parseSync('script.js', output.code, { sourceType, preserveParens: false });
    if (result.errors.length > 0) continue;
    const { program } = result;
    return { ...output, ...survey(program), program, declared: new Set(declaredIn(program.body)) };
  }
  return undefined;
}

/** oxc leaves `export {}` where it took out the last import or export of types. */
export function isEmptyExport(node: Node): boolean {
  return node.type === 'ExportNamedDeclaration' && !node.declaration && !node.source && node.specifiers.length === 0;
}

export const isModuleStatement = (node: Node): boolean => /^(?:Import|Export)/.test(node.type);

export const nameOf = (node: ModuleExportName): string => (node.type === 'Literal' ? node.value : node.name);

export interface Request {
  readonly specifier: string;
  /** Those asked for, but for `default`. */
  readonly names: readonly string[];
  readonly hasAttributes: boolean;
}

/** The static imports and re-exports. */
export function requestsOf({ program }: Script): Request[] {
  return program.body.flatMap((node) => {
    if (!('source' in node) || !node.source) return [];
    const names = ('specifiers' in node ? node.specifiers : []).flatMap((specifier) => {
      if (specifier.type === 'ImportSpecifier') return [nameOf(specifier.imported)];
      return specifier.type === 'ExportSpecifier' ? [nameOf(specifier.local)] : [];
    });
    const hasAttributes = node.attributes.length > 0;
    return [
      {
        specifier: node.source.value,
        names: names.filter((name) => name !== 'default' && name !== 'module.exports'),
        hasAttributes,
      },
    ];
  });
}

/** The CommonJS variables that the script counts on: it neither declares them nor tests for them with `typeof`. */
export function commonJsNeeds({ references, declared }: Script): Set<string> {
  const uses = references.filter(({ node }) => COMMONJS_NAMES.includes(node.name) && !declared.has(node.name));
  // A test for one of `require`, `module` and `exports` guards all three, and likewise for the two paths.
  const isPath = (name: string): boolean => name.startsWith('__');
  const tests = uses.filter(({ parent }) => parent.type === 'UnaryExpression' && parent.operator === 'typeof');
  const guarded = new Set(tests.map(({ node }) => isPath(node.name)));
  return new Set(uses.map(({ node }) => node.name).filter((name) => !guarded.has(isPath(name))));
}
