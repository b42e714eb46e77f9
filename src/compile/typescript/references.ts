import type { BindingIdentifier, Class, ImportExpression, Node, Program } from 'oxc-parser';
import { awaits, eachChild, scopeOf } from '../scopes.js';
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
  readonly importCalls: ImportExpression[];
  readonly hasTopLevelAwait: boolean;
  /** The classes that have decorators or an `accessor`, which no supported Node can run. */
  readonly decorated: { readonly node: Class; readonly parent: Node }[];
}

type Statements = Program['body'];
const NAMED_BY = new Set(['key', 'property', 'label', 'imported', 'exported']);

/** Walks the body of a program or a function. Import and export lists are left out. */
export function survey(root: Node & { body: Statements }): Survey {
  const references: Reference[] = [];
  const importMetas: Node[] = [];
  const importCalls: ImportExpression[] = [];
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
    if (node.type === 'ImportExpression') importCalls.push(node);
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
  return { references, importMetas, importCalls, hasTopLevelAwait, decorated };
}

function isDecorated({ decorators, body }: Class): boolean {
  const needsLowering = (member: Node): boolean =>
    member.type === 'AccessorProperty' || Boolean('decorators' in member && member.decorators?.length);
  return decorators.length > 0 || body.body.some(needsLowering);
}

/** Makes a reference mean a variable or a member instead. A function is still called without a `this`. */
export function redirect({ node, parent, shorthand }: Reference, target: string): Edit {
  const isCalled =
    (parent.type === 'CallExpression' && parent.callee === node) || ('tag' in parent && parent.tag === node);
  if (shorthand) return replace(node, `${node.name}: ${target}`);
  return replace(node, isCalled && /[.[]/.test(target) ? `(0, ${target})` : target);
}
