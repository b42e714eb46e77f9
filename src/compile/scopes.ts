import type { Node } from 'oxc-parser';

const isNode = (value: unknown): value is Node => typeof (value as Node | null | undefined)?.type === 'string';

export function eachChild(node: Node, visit: (child: Node, key: string) => void): void {
  for (const key in node) {
    const value: unknown = node[key as keyof Node];
    if (Array.isArray(value)) for (const item of value) isNode(item) && visit(item, key);
    else if (isNode(value)) visit(value, key);
  }
}

/** The names that a pattern or a declaration binds. */
export function namesOf(node: Node | null | undefined): string[] {
  switch (node?.type) {
    case 'Identifier':
      return [node.name];
    case 'ObjectPattern':
      return node.properties.flatMap((property) => namesOf(property.type === 'Property' ? property.value : property));
    case 'ArrayPattern':
      return node.elements.flatMap(namesOf);
    case 'AssignmentPattern':
      return namesOf(node.left);
    case 'RestElement':
      return namesOf(node.argument);
    case 'VariableDeclaration':
      return node.declarations.flatMap(({ id }) => namesOf(id));
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      return namesOf(node.id);
    case 'ImportDeclaration':
      return node.specifiers.map(({ local }) => local.name);
    case 'ExportNamedDeclaration':
    case 'ExportDefaultDeclaration':
      return node.declaration?.type.endsWith('Declaration') ? namesOf(node.declaration) : [];
    default:
      return [];
  }
}

/** The names that belong to a program or function with this body: its own declarations, and `var` at any depth. */
export function declaredIn(body: readonly Node[]): string[] {
  const names = body.flatMap(declaredBy);
  const visit = (node: Node): void => {
    if (node.type === 'VariableDeclaration' && node.kind === 'var') names.push(...namesOf(node));
    else if (/(?:Statement|Case|Clause)$/.test(node.type)) eachChild(node, visit);
  };
  body.forEach(visit);
  return names;
}

const declaredBy = (node: Node | null): string[] => (node?.type.endsWith('Declaration') ? namesOf(node) : []);

/** The names that a node keeps to itself and its children. */
export function scopeOf(node: Node, parent: Node): string[] | undefined {
  switch (node.type) {
    case 'FunctionExpression':
      return [...namesOf(node.id), ...node.params.flatMap(namesOf)];
    case 'FunctionDeclaration':
    case 'ArrowFunctionExpression':
      return node.params.flatMap(namesOf);
    case 'ClassExpression':
      return namesOf(node.id);
    case 'BlockStatement':
      return 'params' in parent ? declaredIn(node.body) : node.body.flatMap(declaredBy);
    case 'StaticBlock':
      return declaredIn(node.body);
    case 'SwitchCase':
      return parent.type === 'SwitchStatement'
        ? parent.cases.flatMap((each) => each.consequent.flatMap(declaredBy))
        : [];
    case 'CatchClause':
      return namesOf(node.param);
    case 'ForStatement':
    case 'ForInStatement':
    case 'ForOfStatement': {
      const head = node.type === 'ForStatement' ? node.init : node.left;
      return head?.type === 'VariableDeclaration' && head.kind !== 'var' ? namesOf(head) : undefined;
    }
    default:
      return undefined;
  }
}

export function awaits(node: Node): boolean {
  if (node.type === 'ForOfStatement') return node.await;
  return node.type === 'AwaitExpression' || (node.type === 'VariableDeclaration' && node.kind === 'await using');
}
