import type { BindingIdentifier, Class, Node, Program } from 'oxc-parser';
import { type Edit, replace } from './edits.js';

/** An identifier that means a variable of the outermost scope or a global, where it is declared or used. */
export interface Reference {
  readonly node: BindingIdentifier;
  readonly parent: Node;
  /** In `{ name }`, the identifier is also a key. */
  readonly shorthand: boolean;
  readonly inFunction: boolean;
}

export interface Survey {
  readonly references: Reference[];
  readonly importMetas: Node[];
  readonly hasTopLevelAwait: boolean;
  /** The classes that have decorators or an `accessor`, which no supported Node can run. */
  readonly decorated: { readonly node: Class; readonly parent: Node }[];
}

type Statements = Program['body'];
const NAMED_BY = new Set(['key', 'property', 'label', 'imported', 'exported']);

const isNode = (value: unknown): value is Node => typeof (value as Node | null | undefined)?.type === 'string';

function eachChild(node: Node, visit: (child: Node, key: string) => void): void {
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
function scopeOf(node: Node, parent: Node): string[] | undefined {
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

/** Walks the body of a program or a function. Import and export lists are left out. */
export function survey(root: Node & { body: Statements }): Survey {
  const references: Reference[] = [];
  const importMetas: Node[] = [];
  let hasTopLevelAwait = false;
  const decorated: Survey['decorated'] = [];
  /** How many inner scopes now bind each name. */
  const shadowed = new Map<string, number>();
  const shadow = (names: string[] | undefined, by: number): void => {
    for (const name of names ?? []) shadowed.set(name, (shadowed.get(name) ?? 0) + by);
  };
  let shorthandAt = -1;

  const visit = (node: Node, parent: Node, inFunction: boolean): void => {
    if (node.type === 'Identifier') {
      const shorthand = node.start === shorthandAt;
      if (!shadowed.get(node.name)) references.push({ node: node as BindingIdentifier, parent, shorthand, inFunction });
      return;
    }
    if (node.type === 'MetaProperty') {
      if (node.meta.name === 'import') importMetas.push(node);
      return;
    }
    if (node.type === 'ImportDeclaration' || node.type === 'ExportAllDeclaration') return;
    if (node.type === 'ExportNamedDeclaration' && !node.declaration) return;
    if ((node.type === 'ClassDeclaration' || node.type === 'ClassExpression') && isDecorated(node)) {
      decorated.push({ node, parent });
    }
    if (node.type === 'Property' && node.shorthand) shorthandAt = node.start;
    if (!inFunction && awaits(node)) hasTopLevelAwait = true;

    const names = scopeOf(node, parent);
    const inside = inFunction || 'params' in node;
    const computed = 'computed' in node && node.computed;
    shadow(names, 1);
    eachChild(node, (child, key) => {
      if (computed || !NAMED_BY.has(key)) visit(child, node, inside);
    });
    shadow(names, -1);
  };
  for (const statement of root.body) visit(statement, root, false);
  return { references, importMetas, hasTopLevelAwait, decorated };
}

function isDecorated({ decorators, body }: Class): boolean {
  const needsLowering = (member: Node): boolean =>
    member.type === 'AccessorProperty' || Boolean('decorators' in member && member.decorators?.length);
  return decorators.length > 0 || body.body.some(needsLowering);
}

function awaits(node: Node): boolean {
  if (node.type === 'ForOfStatement') return node.await;
  return node.type === 'AwaitExpression' || (node.type === 'VariableDeclaration' && node.kind === 'await using');
}

/** Makes a reference mean a variable or a member instead. A function is still called without a `this`. */
export function redirect({ node, parent, shorthand }: Reference, target: string): Edit {
  const isCalled =
    (parent.type === 'CallExpression' && parent.callee === node) || ('tag' in parent && parent.tag === node);
  if (shorthand) return replace(node, `${node.name}: ${target}`);
  return replace(node, isCalled && /[.[]/.test(target) ? `(0, ${target})` : target);
}
