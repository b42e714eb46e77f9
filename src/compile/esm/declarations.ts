import type {
  ExportDefaultDeclaration,
  ImportAttribute,
  ModuleExportName,
  Node,
  Program,
  StringLiteral,
} from 'oxc-parser';
import { namesOf } from '../scopes.js';
import type { Edit, Import, Request } from './record.js';
import { isNameless } from './uses.js';

/** What a module's `import` and `export` declarations say, and the edits that take them out of its text. */
export class Declarations {
  readonly requests: Request[] = [];
  /** By local name. */
  readonly imports = new Map<string, Import>();
  /** By exported name: a local name, or what is passed on. */
  readonly exports = new Map<string, string | Import>();
  readonly stars: number[] = [];
  readonly edits: Edit[] = [];
  /** The top level with those declarations gone. */
  readonly body: { readonly node: Node; readonly end: number; readonly isDefault?: true }[] = [];
  nameless: { expression: Edit[]; declaration: Edit } | undefined;
  asserts = false;
  isUnsupported = false;
  readonly #source: string;
  readonly #holder: string;
  readonly #numbers = new Map<string, number>();

  /** `holder` is the variable for a default export that has no name. */
  constructor(program: Program, source: string, holder: string) {
    this.#source = source;
    this.#holder = holder;
    for (const node of program.body) this.#read(node);
  }

  #read(node: Node): void {
    if (node.type === 'ImportDeclaration') {
      const request = this.#request(node.source, node.attributes, node.end);
      if (node.phase) this.isUnsupported = true;
      for (const each of node.specifiers) {
        if (each.type === 'ImportNamespaceSpecifier') this.imports.set(each.local.name, [request]);
        else
          this.imports.set(each.local.name, [
            request,
            each.type === 'ImportSpecifier' ? nameOf(each.imported) : 'default',
          ]);
      }
    } else if (node.type === 'ExportAllDeclaration') {
      const request = this.#request(node.source, node.attributes, node.end);
      if (node.exported) this.exports.set(nameOf(node.exported), [request]);
      else this.stars.push(request);
    } else if (node.type === 'ExportNamedDeclaration' && !node.declaration) {
      const request = node.source && this.#request(node.source, node.attributes, node.end);
      for (const { local, exported } of node.specifiers) {
        this.exports.set(nameOf(exported), request === null ? nameOf(local) : [request, nameOf(local)]);
      }
    } else if (node.type === 'ExportNamedDeclaration' && node.declaration) {
      for (const name of namesOf(node.declaration)) this.exports.set(name, name);
      this.#keep(node, node.declaration);
      return;
    } else {
      if (node.type === 'ExportDefaultDeclaration') this.#readDefault(node);
      else this.body.push({ node, end: node.end });
      return;
    }
    // The semicolon keeps the statements on either side apart.
    this.edits.push([node.start, node.end, ';']);
  }

  #keep(statement: Node, declaration: Node): void {
    this.edits.push([statement.start, declaration.start, ';']);
    this.body.push({ node: declaration, end: statement.end });
  }

  #readDefault(statement: ExportDefaultDeclaration): void {
    const { declaration: node, start, end } = statement;
    const holder = this.#holder;
    const [name] = node.type.endsWith('Declaration') ? namesOf(node) : [];
    if (name !== undefined) {
      this.exports.set('default', name);
      this.#keep(statement, node);
      return;
    }
    this.body.push({ node, end, isDefault: true });
    if (!isNameless(node)) {
      this.exports.set('default', holder);
      this.edits.push([start, node.start, `;${holder}=`]);
      return;
    }
    // As the value of a key, it is named "default" with its text unchanged.
    this.exports.set('default', `${holder}.default`);
    const expression: Edit[] = [
      [start, node.start, `;${holder}={default:`],
      [node.end, end, '};'],
    ];
    if (node.type !== 'FunctionDeclaration') {
      this.edits.push(...expression);
      return;
    }
    const head = /^(?:[^(/]|\/\*[\s\S]*?\*\/|\/\/.*)*/.exec(this.#source.slice(node.start, node.end))?.[0] ?? '';
    const keyword = `${node.async ? 'async ' : ''}function${node.generator ? '*' : ' '}`;
    this.nameless = { expression, declaration: [start, node.start + head.length, `;${keyword}${holder}`] };
  }

  #request({ value, end: specifierEnd }: StringLiteral, attributes: ImportAttribute[], end: number): number {
    if (/^\s*assert\b/.test(this.#source.slice(specifierEnd, end))) this.asserts = true;
    const pairs = attributes.map(({ key, value: text }) => [nameOf(key), text.value]);
    const request: Request = pairs.length === 0 ? value : [value, Object.fromEntries(pairs)];
    const key = JSON.stringify(request);
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.requests.push(request) - 1);
    return this.#numbers.get(key) as number;
  }
}

function nameOf(node: ModuleExportName): string {
  return node.type === 'Literal' ? node.value : node.name;
}
