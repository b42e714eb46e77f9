// What an ES module written in TypeScript needs beyond losing its types. Each edit mends something that would fail.
import type { ImportDeclaration, ImportSpecifier, Node } from 'oxc-parser';
import { type Edit, insert, replace } from './edits.js';
import type { Names } from './helpers.js';
import { nameOf, type Script } from './script.js';

const AS_JSON = '{ type: "json" }';

/** TypeScript lets JSON be imported without an attribute, with the older `assert`, and by the names of its members. */
export function jsonImportEdits({ program, code }: Script, names: Names): Edit[] {
  return program.body.flatMap((node) => {
    if (!('source' in node) || !node.source) return [];
    const { end, value } = node.source;
    if (node.type === 'ImportDeclaration' && value.endsWith('.json') && node.specifiers.some(isMemberImport)) {
      const json = names.fresh('json');
      const bindings = node.specifiers.map((specifier) => {
        const key = isMemberImport(specifier) ? `[${JSON.stringify(nameOf(specifier.imported))}]` : '';
        return `${specifier.local.name} = ${json}${key}`;
      });
      return [
        replace(node, `import ${json} from ${JSON.stringify(value)} with ${AS_JSON}; const ${bindings.join(', ')};`),
      ];
    }
    if (node.attributes.length === 0) return value.endsWith('.json') ? [insert(end, ` with ${AS_JSON}`)] : [];
    const keyword = /^\s*assert\b/.exec(code.slice(end, node.end))?.[0];
    return keyword ? [replace({ start: end, end: end + keyword.length }, ' with')] : [];
  });
}

function isMemberImport(specifier: Node): specifier is ImportSpecifier {
  return specifier.type === 'ImportSpecifier' && nameOf(specifier.imported) !== 'default';
}

/** The same for `import()` of a name that plainly ends in `.json`. CommonJS needs this too. */
export function jsonImportCallEdits({ importCalls, code }: Script): Edit[] {
  return importCalls
    .filter(({ source, options }) => !options && /\.json['"`]$/.test(code.slice(source.start, source.end)))
    .map(({ source }) => insert(source.end, `, { with: ${AS_JSON} }`));
}

/** Declares those of `require`, `__filename` and `__dirname` that are needed. */
export function commonJsVariableEdits({ program }: Script, needs: ReadonlySet<string>, names: Names): Edit[] {
  let prologue = '';
  if (needs.has('require')) {
    const create = names.fresh('createRequire');
    prologue += `import { createRequire as ${create} } from "node:module"; const require = ${create}(import.meta.url); `;
  }
  if (needs.has('__filename')) prologue += 'const __filename = import.meta.filename; ';
  if (needs.has('__dirname')) prologue += 'const __dirname = import.meta.dirname; ';
  if (prologue === '') return [];
  return [insert(0, prologue), ...(program.hashbang ? [replace(program.hashbang, '')] : [])];
}

/**
 * Type stripping keeps every import, so one that names a type without the `type` keyword cannot be linked.
 * Names that no code uses are dropped here, and their modules still run. No position moves.
 */
export function unusedImportEdits({ program, references, code }: Script): Edit[] {
  const used = new Set(references.map(({ node }) => node.name));
  for (const node of program.body) {
    if (node.type !== 'ExportNamedDeclaration' || node.source) continue;
    for (const { local } of node.specifiers) if (local.type === 'Identifier') used.add(local.name);
  }
  const textOf = ({ start, end }: Node): string => code.slice(start, end).replace(/\s+/g, ' ');
  return program.body.flatMap((node) => {
    if (node.type !== 'ImportDeclaration' || node.phase) return [];
    const kept = node.specifiers.filter(({ local }) => used.has(local.name));
    if (kept.length === node.specifiers.length) return [];
    const clause = { start: node.start + 'import'.length, end: node.source.start };
    return [replace(clause, clauseOf(kept, textOf).padEnd(clause.end - clause.start))];
  });
}

function clauseOf(specifiers: ImportDeclaration['specifiers'], textOf: (node: Node) => string): string {
  if (specifiers.length === 0) return '';
  const parts = specifiers.filter(({ type }) => type !== 'ImportSpecifier').map(textOf);
  const named = specifiers.filter(({ type }) => type === 'ImportSpecifier').map(textOf);
  if (named.length > 0) parts.push(`{${named.join(',')}}`);
  return ` ${parts.join(',')} from`;
}
