// oxc turns each block of a namespace into `(function(_N) { ... })(N || (N = {}))` and stops there. In TypeScript an
// exported variable *is* the namespace's property, and every block sees what the others export.
import type { BlockStatement, Node, Program } from 'oxc-parser';
import { declaredIn } from '../scopes.js';
import type { Edit } from './edits.js';
import { redirect, survey } from './references.js';

interface Block {
  /** With the names of the namespaces around it. */
  readonly name: string;
  readonly parameter: string;
  readonly body: BlockStatement;
}

export function namespaceEdits(program: Program, exportedVariables: ReadonlyMap<string, readonly string[]>): Edit[] {
  const blocks = blocksIn(program.body, '');
  const members = new Map<string, Set<string>>();
  for (const block of blocks) {
    const names = members.get(block.name) ?? new Set(exportedVariables.get(block.name));
    for (const { node, parent } of survey(block.body).references) {
      if (
        node.name === block.parameter &&
        parent.type === 'MemberExpression' &&
        parent.property.type === 'Identifier'
      ) {
        names.add(parent.property.name);
      }
    }
    members.set(block.name, names);
  }

  // Inner blocks come later, and win.
  const edits = new Map<number, Edit>();
  for (const { name, parameter, body } of blocks) {
    const local = new Set(declaredIn(body.body));
    const variables = exportedVariables.get(name) ?? [];
    const declared = new Set(
      body.body.flatMap((node) => (node.type === 'VariableDeclaration' ? node.declarations : [])),
    );
    for (const reference of survey(body).references) {
      const { node, parent } = reference;
      if (!members.get(name)?.has(node.name) || (local.has(node.name) && !variables.includes(node.name))) continue;
      if (parent.type === 'VariableDeclarator' && parent.id === node && declared.has(parent)) continue;
      edits.set(node.start, redirect(reference, `${parameter}.${node.name}`));
    }
  }
  return [...edits.values()];
}

function blocksIn(statements: readonly Node[], outer: string): Block[] {
  return statements.flatMap((statement) => {
    if (statement.type !== 'ExpressionStatement' || statement.expression.type !== 'CallExpression') return [];
    const {
      callee,
      arguments: [argument],
    } = statement.expression;
    if (callee.type !== 'FunctionExpression' || !callee.body || argument?.type !== 'LogicalExpression') return [];
    const [parameter] = callee.params;
    if (parameter?.type !== 'Identifier' || argument.left.type !== 'Identifier') return [];
    const name = `${outer}.${argument.left.name}`;
    const body = callee.body as BlockStatement;
    return [{ name, parameter: parameter.name, body }, ...blocksIn(body.body, name)];
  });
}

/** From the TypeScript's own tree, the `export let` and `export var` names of each namespace. */
export function exportedVariablesOf(statements: readonly Node[], outer = '', found = new Map<string, string[]>()) {
  for (const statement of statements) {
    const isExport = statement.type === 'ExportNamedDeclaration';
    const node = isExport ? statement.declaration : statement;
    if (node?.type === 'TSModuleDeclaration' && node.body) {
      exportedVariablesOf(node.body.body, `${outer}.${dotted(node.id)}`, found);
    } else if (isExport && outer !== '' && node?.type === 'VariableDeclaration' && node.kind !== 'const') {
      const names = node.declarations.flatMap(({ id }) => (id.type === 'Identifier' ? [id.name] : []));
      found.set(outer, [...(found.get(outer) ?? []), ...names]);
    }
  }
  return found;
}

function dotted(name: Node): string {
  if (name.type === 'TSQualifiedName') return `${dotted(name.left)}.${name.right.name}`;
  return name.type === 'Identifier' ? name.name : '';
}
