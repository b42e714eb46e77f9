import { dirname, isAbsolute, join, normalize, sep } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import { type Node, parseSync, visitorKeys } from 'oxc-parser';
import { REQUEST_IN_TEXT } from '../inspect/requests.js';
import { ANYTHING } from './patterns.js';

/** What a module's source says about files and packages, beyond its plain requests. */
export interface References {
  /** Absolute paths built from the module's own location. */
  readonly paths: Set<string>;
  /** The same for computed requests, where an extension may be left off. */
  readonly requests: Set<string>;
  readonly strings: Set<string>;
  /** Whether it may request any name at all. */
  requestsAnything: boolean;
}

const MOST_VALUES = 32;
const MOST_DEPTH = 24;

/** These take a path and open nothing under it. */
const HARMLESS_CALLS = new Set(['relative', 'basename', 'createRequire', 'log', 'startsWith']);
const SAME_PATH_CALLS = new Set(['fileURLToPath', 'pathToFileURL', 'normalize', 'realpathSync', 'String']);

/**
 * Works out the paths that an expression may have, and notes those that the module lets out of its path arithmetic.
 * Scopes are ignored: a name has every value that anything of that name is given, which can only add files.
 */
export function referencesIn(
  file: string,
  source: string,
  sourceType: 'commonjs' | 'module',
  entry: string,
): References {
  const { program } = parseSync('module.js', source, { sourceType, preserveParens: false });
  const found: References = { paths: new Set(), requests: new Set(), strings: new Set(), requestsAnything: false };
  const values = new Values(file, entry);
  const requirers = new Set(['require']);
  walk(program, (node) => {
    const [name, value] = assignmentOf(node) ?? [];
    if (name === undefined || value === undefined) return;
    values.assign(name, value);
    if (value.type === 'CallExpression' && nameOf(value.callee)?.includes('createRequire')) requirers.add(name);
  });

  const used = new Set<Node>();
  const request = (argument: Node | undefined): void => {
    if (argument === undefined || argument.type === 'Literal') return;
    used.add(argument);
    for (const value of values.of(argument)) {
      if (values.isAnchored(value)) found.requests.add(values.pathOf(value));
      else if (/^\.\.?\//.test(value)) found.requests.add(join(dirname(file), value));
      else if (value.includes(ANYTHING)) found.requestsAnything = true;
    }
  };
  walk(program, (node, parent) => {
    if (node.type === 'Literal' && typeof node.value === 'string' && !used.has(node)) found.strings.add(node.value);
    if (node.type === 'TemplateElement') found.strings.add(node.value.cooked ?? '');
    if (node.type === 'ImportExpression') request(node.source);
    if ('source' in node && node.source?.type === 'Literal') used.add(node.source);
    if (node.type === 'CallExpression') {
      const callee = node.callee.type === 'MemberExpression' ? node.callee.object : node.callee;
      if (callee.type === 'Identifier' && requirers.has(callee.name)) {
        request(node.arguments[0]);
        if (node.arguments.length === 1) used.add(node.arguments[0] as Node);
      } else if (callee.type === 'CallExpression' && nameOf(callee.callee) === 'createRequire') {
        request(node.arguments[0]);
      }
      if (HARMLESS_CALLS.has(nameOf(node.callee) ?? '')) for (const argument of node.arguments) used.add(argument);
      if (nameOf(node.callee)?.startsWith('replace')) used.add(node.arguments[0] as Node);
    }
    if (node.type === 'Identifier' && !isRead(node, parent)) return;
    if (node.type === 'Identifier' && requirers.has(node.name) && escapes(node, parent)) found.requestsAnything = true;

    // A variable's value counts where the variable is used, unless another module can use it.
    const value = assignmentOf(node)?.[1];
    if (value !== undefined && !used.has(node)) used.add(value);
    if (node.type === 'ExportNamedDeclaration' && node.declaration?.type === 'VariableDeclaration') {
      for (const declarator of node.declaration.declarations) used.add(declarator);
    }
    const operands = operandsOf(node);
    if (operands === undefined) return;
    for (const operand of operands) if (operand.type !== 'Literal') used.add(operand);
    if (used.has(node)) return;
    for (const each of values.of(node)) if (values.isAnchored(each)) found.paths.add(values.pathOf(each));
  });
  // A string may be code for `eval`, a worker or `node -e`.
  for (const text of found.strings) {
    for (const { 4: identifier } of text.matchAll(REQUEST_IN_TEXT)) found.strings.add(identifier as string);
  }
  return found;
}

/** The values that expressions may have. A path from the module's location begins with `ANCHOR`. */
class Values {
  static readonly ANCHOR = '\x01';
  readonly #file: string;
  readonly #entry: string;
  readonly #assigned = new Map<string, Node[]>();
  readonly #known = new Map<Node | string, string[]>();

  constructor(file: string, entry: string) {
    this.#entry = Values.ANCHOR + entry;
    this.#file = Values.ANCHOR + file;
  }

  assign(name: string, value: Node): void {
    if (this.#assigned.get(name)?.push(value) === undefined) this.#assigned.set(name, [value]);
  }

  isAnchored(value: string): boolean {
    return value.includes(Values.ANCHOR);
  }

  /** Text before the anchor, such as `file://` or a command's name, is no part of the path. */
  pathOf(value: string): string {
    return normalize(value.slice(value.lastIndexOf(Values.ANCHOR) + 1));
  }

  of(node: Node, depth = 0): string[] {
    const key = node.type === 'Identifier' ? node.name : node;
    let values = this.#known.get(key);
    if (values === undefined) {
      // A value that is built from itself, as in a loop, has a part that is not known.
      this.#known.set(key, [ANYTHING]);
      const all = depth > MOST_DEPTH ? [ANYTHING] : [...new Set(this.#evaluate(node, depth + 1))];
      const anchored = all.filter((value) => this.isAnchored(value));
      values = all.length > MOST_VALUES ? [ANYTHING, ...anchored.slice(0, MOST_VALUES)] : all;
      this.#known.set(key, values);
    }
    return values;
  }

  #evaluate(node: Node, depth: number): string[] {
    const operands = (operandsOf(node) ?? []).map((operand) => this.of(operand, depth));
    const [first = [ANYTHING], second = [ANYTHING]] = operands;
    switch (node.type) {
      case 'Literal':
        return [typeof node.value === 'string' ? node.value : ANYTHING];
      case 'Identifier': {
        const assigned = this.#assigned.get(node.name)?.flatMap((value) => this.of(value, depth));
        const anchored = assigned?.filter((value) => this.isAnchored(value)) ?? [];
        if (node.name === '__dirname') return [dirname(this.#file), ...anchored];
        return node.name === '__filename' ? [this.#file] : (assigned ?? [ANYTHING]);
      }
      case 'MetaProperty':
        return [node.meta.name === 'import' ? dirname(this.#file) : ANYTHING];
      case 'MemberExpression': {
        if (!isLocation(node)) return nameOf(node) === 'sep' ? [sep] : first;
        const file = nameOf(node.object) === 'main' ? this.#entry : this.#file;
        return [nameOf(node) === 'dirname' || nameOf(node) === 'path' ? dirname(file) : file];
      }
      case 'TemplateLiteral':
        return node.quasis
          .flatMap(({ value }, index) => [[value.cooked ?? ''], operands[index] ?? ['']])
          .reduce((a, b) => combine(a, b, concatenate));
      case 'BinaryExpression':
        return node.operator === '+' ? combine(first, second, concatenate) : [ANYTHING];
      case 'ConditionalExpression':
      case 'LogicalExpression':
        return [...first, ...second];
      case 'NewExpression':
        if (operands.length < 2) return first;
        return combine(second, first, (base, path) => this.#join(base.replace(/[^\\/]*$/, ''), decoded(path), true));
      case 'CallExpression': {
        const name = nameOf(node.callee);
        if (node.callee.type === 'MemberExpression' && node.callee.object.type === 'MetaProperty') {
          return first.map((path) => (path.startsWith('.') ? this.#join(dirname(this.#file), path, false) : path));
        }
        if (name === 'dirname') return first.map((path) => this.#join(path, '..', false));
        if (name !== 'join' && name !== 'resolve') return first;
        return operands.length === 0
          ? first
          : operands.reduce((a, b) => combine(a, b, (x, y) => this.#join(x, y, name === 'resolve')));
      }
      default:
        return [ANYTHING];
    }
  }

  #join(base: string, path: string, restarts: boolean): string {
    if (this.isAnchored(path) || (restarts && isAbsolute(path))) return path;
    if (this.isAnchored(base)) return Values.ANCHOR + join(this.pathOf(base), path);
    return base + sep + path;
  }
}

const concatenate = (a: string, b: string): string => (a.endsWith(ANYTHING) && b === ANYTHING ? a : a + b);
const decoded = (url: string): string => unescapeUrl(url.replace(/[?#].*/, '').replace(/(?<=(?:^|\/)\.\.?)$/, '/'));

function combine(left: string[], right: string[], how: (a: string, b: string) => string): string[] {
  const all = left.flatMap((a) => right.map((b) => how(a, b)));
  return all.length > MOST_VALUES ? left.map((a) => how(a, ANYTHING)) : all;
}

/** The parts of an expression that may be path arithmetic; undefined for any other node. */
function operandsOf(node: Node): Node[] | undefined {
  switch (node.type) {
    case 'Identifier':
    case 'MetaProperty':
      return [];
    case 'MemberExpression':
      if (isLocation(node)) return [node.object];
      return ['pathname', 'href', 'length'].includes(nameOf(node) ?? '') ? [node.object] : undefined;
    case 'TemplateLiteral':
      return node.expressions;
    case 'BinaryExpression':
      return [node.left, node.right];
    case 'LogicalExpression':
      return [node.left, node.right];
    case 'ConditionalExpression':
      return [node.consequent, node.alternate];
    case 'NewExpression':
      return nameOf(node.callee) === 'URL' ? node.arguments : undefined;
    case 'CallExpression': {
      const name = nameOf(node.callee) ?? '';
      // An array's `join` has one argument, and the text that it gives is not that argument.
      if (name === 'join' && node.arguments.length < 2 && node.arguments[0]?.type === 'Literal') return undefined;
      return ['join', 'resolve', 'dirname'].includes(name) || SAME_PATH_CALLS.has(name) ? node.arguments : undefined;
    }
    default:
      return undefined;
  }
}

/** `import.meta.url` and its kind, `module.path`, `require.main.filename`. */
function isLocation(node: Node & { type: 'MemberExpression' }): boolean {
  if (node.object.type === 'MetaProperty') return true;
  return /^(?:module|main)\.(?:path|filename)$/.test(`${nameOf(node.object)}.${nameOf(node)}`);
}

function assignmentOf(node: Node): [name: string, value: Node] | undefined {
  if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier' && node.init)
    return [node.id.name, node.init];
  if (node.type === 'AssignmentExpression' && node.operator === '=' && node.left.type === 'Identifier') {
    return [node.left.name, node.right];
  }
  return undefined;
}

/** The last name in `join`, `path.join` or a compiler's `(0, path_1.join)`. */
function nameOf(node: Node): string | undefined {
  if (node.type === 'SequenceExpression') return nameOf(node.expressions.at(-1) as Node);
  if (node.type === 'MemberExpression') return node.computed ? undefined : nameOf(node.property);
  return node.type === 'Identifier' ? node.name : undefined;
}

/** Whether an identifier stands for a variable's value, and not for a property or the variable itself. */
function isRead(node: Node, parent: Node | undefined): boolean {
  if (parent?.type === 'MemberExpression') return parent.computed || parent.object === node;
  if (parent?.type === 'Property') return parent.value === node;
  if (parent?.type === 'VariableDeclarator') return parent.init === node;
  return !(parent?.type === 'AssignmentExpression' && parent.left === node);
}

/** Whether `require` is handed to something that may call it with any name. */
function escapes(node: Node, parent: Node | undefined): boolean {
  if (parent?.type === 'CallExpression') return parent.callee !== node;
  return parent?.type !== 'MemberExpression' && parent?.type !== 'UnaryExpression';
}

/** Parents come before their children. A stack of its own keeps a long chain of `+` from overflowing. */
function walk(root: Node, visit: (node: Node, parent: Node | undefined) => void): void {
  for (const stack: [Node, Node?][] = [[root]]; stack.length > 0; ) {
    const [node, parent] = stack.pop() as [Node, Node?];
    visit(node, parent);
    for (const key of visitorKeys[node.type] ?? []) {
      const children: (Node | null) | (Node | null)[] = Reflect.get(node, key);
      for (const child of Array.isArray(children) ? children : [children]) if (child) stack.push([child, node]);
    }
  }
}
