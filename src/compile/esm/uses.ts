import type { Node, Program } from 'oxc-parser';
import { IMPORT } from '../import-calls.js';
import { awaits, scopeOf } from '../scopes.js';
import type { Watched } from './mentions.js';
import type { Gap, Outline } from './outline.js';
import type { Edit, Write } from './record.js';

/** What a module's code does with its imports and exports, and what else in it matters to a function around it. */
export interface Uses {
  /** For each import that the code names: whether it only reads members of it by name. */
  readonly imports: Map<string, boolean>;
  readonly writes: Write[];
  readonly edits: Edit[];
  /** The outline's gaps that are not what they were taken for. */
  readonly unconfirmed: Map<number, Gap>;
  awaits: boolean;
  usesImport: boolean;
  /** It has a direct `eval`, which can name any variable; and one whose text may assign. */
  evaluates: boolean;
  evaluatesAssignments: boolean;
  /** It has syntax that means something else in a script, or that only Node's loader can serve. */
  isUnsupported: boolean;
}

type Identifier = Extract<Node, { type: 'Identifier' }>;

/** `typeof arguments` must not see the wrapper's. No such global exists, as none does in a real module. */
const NO_ARGUMENTS = '\u00e4rguments';

export function withoutParentheses(node: Node): Node {
  return node.type === 'ParenthesizedExpression' ? withoutParentheses(node.expression) : node;
}

/** A function or class that is named after whatever it is assigned to. */
export function isNameless(expression: Node): boolean {
  const node = withoutParentheses(expression);
  return /^(Arrow)?(Function|Class)(Expression|Declaration)$/.test(node.type) && !('id' in node && node.id);
}

/** `program` is the tree of the outline. */
export function findUses(program: Program, { imported, namespaces, assignable }: Watched, outline: Outline): Uses {
  const uses: Uses = {
    imports: new Map(outline.imports),
    unconfirmed: new Map(outline.gaps),
    writes: [],
    edits: [],
    awaits: false,
    usesImport: false,
    evaluates: false,
    evaluatesAssignments: false,
    isUnsupported: false,
  };
  const source = outline.text;
  const ancestors: Node[] = [];
  const scopes = new Map<Node, Set<string>>();
  let functions = 0;
  let withArguments = 0;

  // Most uses can be taken as real at no cost, so scopes are worked out only around the few that cannot.
  function isShadowed(name: string): boolean {
    return ancestors.some((node, depth) => {
      if (!scopes.has(node)) scopes.set(node, new Set(scopeOf(node, ancestors[depth - 1] ?? program)));
      return scopes.get(node)?.has(name);
    });
  }

  function confirm({ end }: Node, gap: Gap): void {
    if (uses.unconfirmed.get(end) === gap) uses.unconfirmed.delete(end);
  }

  function read({ name, start, end }: Identifier, isShorthand = false): undefined {
    if (imported.has(name)) {
      if (!namespaces.has(name) || !isShadowed(name)) uses.imports.set(name, false);
    } else if (name === 'arguments' && withArguments === 0) {
      uses.edits.push([start, end, isShorthand ? `arguments:${NO_ARGUMENTS}` : NO_ARGUMENTS]);
    }
  }

  function write(target: Node, value?: Node, shorthand = false): undefined {
    const node = withoutParentheses(target);
    if (node.type === 'Identifier') {
      const { name, start, end } = node;
      if (!(imported.has(name) || assignable.has(name)) || isShadowed(name)) return;
      if (imported.has(name)) uses.imports.set(name, false);
      // A target in parentheses gives no name, and the parser does not keep those.
      const gives = value && isNameless(value) && !/^\s*\)/.test(source.slice(end, value.start));
      const named = gives ? value.start : undefined;
      uses.writes.push({ name, start, end, inFunction: functions > 0, shorthand, named });
    } else if (node.type === 'MemberExpression') {
      visit(node.object);
      if (node.computed) visit(node.property);
    } else if (node.type === 'AssignmentPattern') {
      write(node.left, node.right, shorthand);
      visit(node.right);
    } else if (node.type === 'RestElement') {
      write(node.argument);
    } else if (node.type === 'ArrayPattern') {
      for (const element of node.elements) if (element) write(element);
    } else if (node.type === 'ObjectPattern') {
      for (const property of node.properties) {
        if (property.type === 'Property' && property.computed) visit(property.key);
        if (property.type === 'Property') write(property.value, undefined, property.shorthand);
        else write(property);
      }
    } else {
      visit(node);
    }
  }

  function visit(node: Node): undefined {
    switch (node.type) {
      case 'Identifier':
        return read(node);
      case 'Literal':
      case 'ThisExpression':
      case 'ImportDeclaration':
      case 'ExportAllDeclaration':
      case 'BreakStatement':
      case 'ContinueStatement':
        return;
      case 'ExportNamedDeclaration':
        return node.declaration ? visit(node.declaration) : undefined;
      case 'MemberExpression': {
        const { object, property } = node;
        if (
          object.type === 'Identifier' &&
          imported.has(object.name) &&
          !node.computed &&
          property.type === 'Identifier'
        ) {
          if (!uses.imports.has(object.name)) uses.imports.set(object.name, true);
          return;
        }
        visit(object);
        return node.computed ? visit(property) : undefined;
      }
      case 'Property':
        if (node.computed) visit(node.key);
        return node.shorthand && node.value.type === 'Identifier' ? read(node.value, true) : visit(node.value);
      case 'MethodDefinition':
      case 'PropertyDefinition':
        if (node.computed) visit(node.key);
        functions++;
        if (node.value) visit(node.value);
        functions--;
        return;
      case 'AssignmentExpression':
        write(node.left, /^(|&&|\|\||\?\?)=$/.test(node.operator) ? node.right : undefined);
        return visit(node.right);
      case 'UpdateExpression':
        return write(node.argument);
      case 'UnaryExpression':
        if (node.operator === 'delete')
          return write(node.argument.type === 'ChainExpression' ? node.argument.expression : node.argument);
        // To a script, `<!--` starts a comment.
        if (source.startsWith('<!--', node.start - 1)) uses.isUnsupported = true;
        return visit(node.argument);
      case 'MetaProperty':
      case 'ImportExpression':
        if (node.type === 'MetaProperty' && node.meta.name !== 'import') return;
        uses.usesImport = true;
        uses.edits.push([node.start, node.start + IMPORT.length, IMPORT]);
        if (node.type === 'MetaProperty') return;
        if (node.phase) uses.isUnsupported = true;
        break;
      case 'ArrayExpression':
      case 'ObjectExpression':
        confirm(node, 'literal');
        break;
      case 'ClassDeclaration':
      case 'ClassExpression':
        confirm(node, node.superClass ? 'subclass' : 'class');
        break;
      case 'NewExpression':
        confirm(node, 'call');
        break;
      case 'CallExpression': {
        confirm(node, 'call');
        const callee = withoutParentheses(node.callee);
        if (callee.type !== 'Identifier' || callee.name !== 'eval') break;
        const [text] = node.arguments;
        uses.evaluates = true;
        if (text?.type !== 'Literal' || /=|\+\+|--|\bfor\b/.test(String(text.value))) uses.evaluatesAssignments = true;
        break;
      }
      case 'FunctionDeclaration':
      case 'FunctionExpression':
      case 'ArrowFunctionExpression': {
        const own = node.type === 'ArrowFunctionExpression' ? 0 : 1;
        if (node.body?.type === 'BlockStatement') confirm(node.body, 'function');
        functions++;
        withArguments += own;
        visitChildren(node);
        withArguments -= own;
        functions--;
        return;
      }
      case 'ForInStatement':
      case 'ForOfStatement':
        if (functions === 0 && awaits(node)) uses.awaits = true;
        if (node.left.type === 'VariableDeclaration') break;
        write(node.left);
        visit(node.right);
        return visit(node.body);
      case 'VariableDeclaration':
        // A module disposes of these when it ends, which is after its exports have been handed on here.
        if (ancestors.length === 0 && node.kind.endsWith('using')) uses.isUnsupported = true;
        if (functions === 0 && awaits(node)) uses.awaits = true;
        break;
      case 'AwaitExpression':
        if (functions === 0) uses.awaits = true;
        break;
    }
    visitChildren(node);
  }

  function visitChildren(node: Node): undefined {
    ancestors.push(node);
    for (const key in node) {
      const value = node[key as keyof Node] as unknown as Node | (Node | null)[] | null;
      if (typeof value !== 'object' || value === null) continue;
      if (!Array.isArray(value)) visit(value);
      else for (let index = 0; index < value.length; index++) if (value[index]) visit(value[index] as Node);
    }
    ancestors.pop();
  }

  for (const statement of program.body) visit(statement);
  return uses;
}
