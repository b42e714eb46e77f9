// Rewrites `import` and `export` as `require` and `exports`, to the same effect as tsc's and esbuild's output.
import type { ExportDefaultDeclaration, ImportDeclaration, Node, StringLiteral } from 'oxc-parser';
import { namesOf } from '../scopes.js';
import { type Edit, insert, replace } from './edits.js';
import type { Names } from './helpers.js';
import type { CompilerOptions } from './options.js';
import { redirect } from './references.js';
import { COMMONJS_NAMES, isModuleStatement, nameOf, type Script } from './script.js';

/** With these, tsc's own build runs each import where it stands, and programs come to rely on that. */
const IMPORTS_IN_PLACE = /^(?:commonjs|node)/;

const quote = JSON.stringify;
const member = (name: string): string => (/^[a-z_$][\w$]*$/i.test(name) ? `.${name}` : `[${quote(name)}]`);

export function toCommonJs(script: Script, names: Names, options: CompilerOptions): Edit[] {
  return new Conversion(script, names, options).edits();
}

class Conversion {
  readonly #script: Script;
  readonly #names: Names;
  readonly #options: CompilerOptions;
  readonly #edits: Edit[] = [];
  /** What stands for a top-level name: an import, or a variable of the file's own that CommonJS also has. */
  readonly #meanings = new Map<string, string>();
  /** By exported name: a top-level name, or a member of a required module, or nothing if it is assigned in place. */
  readonly #exports = new Map<string, { local: string } | { value: string } | undefined>();
  /** The statements that load other modules, and the code that replaces each. */
  readonly #loads = new Map<Node, string>();
  readonly #hoisted: string[] = [];
  readonly #stars: string[] = [];

  constructor(script: Script, names: Names, options: CompilerOptions) {
    this.#script = script;
    this.#names = names;
    this.#options = options;
  }

  edits(): Edit[] {
    const { program, references, importMetas, declared } = this.#script;
    for (const name of COMMONJS_NAMES) if (declared.has(name)) this.#meanings.set(name, this.#names.fresh(name));
    for (const statement of program.body) this.#convert(statement);
    for (const reference of references) {
      const meaning = this.#meanings.get(reference.node.name);
      if (meaning !== undefined) this.#edits.push(redirect(reference, meaning));
    }
    if (importMetas.length > 0) {
      const meta = this.#names.fresh('importMeta');
      this.#hoisted.push(`const ${meta} = ${this.#names.helper('importMeta')}();`);
      for (const node of importMetas) this.#edits.push(replace(node, meta));
    }
    const prologue = ['"use strict";', ...this.#defineExports(), ...this.#hoisted].join(' ');
    this.#placeLoads();
    if (program.hashbang) this.#edits.push(replace(program.hashbang, ''));
    return [insert(0, prologue), ...this.#edits];
  }

  #convert(node: Node): void {
    if (node.type === 'ImportDeclaration') this.#import(node);
    else if (node.type === 'ExportDefaultDeclaration') this.#exportDefault(node);
    else if (node.type === 'ExportAllDeclaration') {
      const required = `require(${quote(node.source.value)})`;
      if (node.exported) {
        const variable = this.#variableFor(node.source);
        this.#loads.set(node, `const ${variable} = ${this.#namespace(required)};`);
        this.#exports.set(nameOf(node.exported), { value: variable });
      } else {
        this.#loads.set(node, `${this.#names.helper('exportStar')}(${required}, exports);`);
        this.#stars.push(required);
      }
    } else if (node.type === 'ExportNamedDeclaration') {
      const { declaration, source, specifiers } = node;
      if (source) {
        const values = this.#require(
          node,
          source,
          specifiers.map(({ local }) => nameOf(local)),
        );
        for (const [index, { exported }] of specifiers.entries()) {
          this.#exports.set(nameOf(exported), { value: values[index] as string });
        }
        return;
      }
      this.#edits.push({ start: node.start, end: declaration?.start ?? node.end, text: '' });
      for (const local of namesOf(declaration)) this.#exports.set(local, { local });
      for (const { local, exported } of specifiers) this.#exports.set(nameOf(exported), { local: nameOf(local) });
    }
  }

  #import(node: ImportDeclaration): void {
    const wanted = node.specifiers.map((specifier) => {
      if (specifier.type === 'ImportSpecifier') return nameOf(specifier.imported);
      return specifier.type === 'ImportDefaultSpecifier' ? 'default' : undefined;
    });
    const values = this.#require(node, node.source, wanted);
    for (const [index, { local }] of node.specifiers.entries()) this.#meanings.set(local.name, values[index] as string);
  }

  /** Loads a module, and gives an expression for each wanted export. Undefined wants the namespace. */
  #require(node: Node, source: StringLiteral, wanted: readonly (string | undefined)[]): string[] {
    const required = `require(${quote(source.value)})`;
    const variable = this.#variableFor(source);
    const declarators = [`${variable} = ${required}`];
    const values = wanted.map((name) => {
      if (name !== undefined && name !== 'default') return variable + member(name);
      const view = this.#variableFor(source);
      const value = name ? `${this.#names.helper('importDefault')}(${variable})` : this.#namespace(variable);
      declarators.push(`${view} = ${value}`);
      return name ? `${view}.default` : view;
    });
    this.#loads.set(node, wanted.length === 0 ? `${required};` : `const ${declarators.join(', ')};`);
    return values;
  }

  /** Without `esModuleInterop`, `import * as express` is meant to be called. */
  #namespace(value: string): string {
    return `${this.#names.helper('importAll')}(${value}, ${this.#options.esModuleInterop !== true})`;
  }

  #variableFor({ value }: StringLiteral): string {
    return this.#names.fresh(value.slice(value.lastIndexOf('/') + 1));
  }

  #exportDefault(node: ExportDefaultDeclaration): void {
    const { declaration } = node;
    const keywords = { start: node.start, end: this.#script.code.indexOf('default', node.start) + 'default'.length };
    const [local] = namesOf(node);
    this.#exports.set('default', local === undefined ? undefined : { local });
    if (local !== undefined) this.#edits.push(replace(keywords, ''));
    else if (declaration.type === 'FunctionDeclaration') {
      // The wrapper is hoisted, as the function was. The key names the function `default`.
      const make = this.#names.fresh('default');
      this.#edits.push(replace(keywords, `function ${make}() { return { default:`), insert(node.end, ' }.default; }'));
      this.#hoisted.push(`exports.default = ${make}();`);
    } else if (/Class|Function/.test(declaration.type)) {
      this.#edits.push(replace(keywords, 'exports.default = { default:'), insert(declaration.end, ' }.default;'));
    } else this.#edits.push(replace(keywords, 'exports.default ='));
  }

  /** What cannot change is a plain property, set once it is declared. The rest is read each time. */
  #defineExports(): string[] {
    if (this.#exports.size === 0 && this.#stars.length === 0) return [];
    const fixed = new Map<string, Node>();
    for (const statement of this.#script.program.body) {
      const node = ('declaration' in statement && statement.declaration) || statement;
      const isConst = node.type === 'VariableDeclaration' && node.kind === 'const';
      if (!isConst && node.type !== 'FunctionDeclaration' && node.type !== 'ClassDeclaration') continue;
      for (const name of namesOf(node)) fixed.set(name, node);
    }

    // Named imports from an ES module rely on Node's lexer, which knows these forms.
    const lines = ['Object.defineProperty(exports, "__esModule", { value: true });'];
    if (this.#stars.length > 0) lines.push(`0 && (module.exports = { ...${this.#stars.join(', ...')} });`);
    for (const [name, source] of this.#exports) {
      const target = `exports${member(name)}`;
      lines.push(`${target} = void 0;`);
      if (source === undefined) continue;
      const value = 'value' in source ? source.value : (this.#meanings.get(source.local) ?? source.local);
      const node = 'local' in source ? fixed.get(source.local) : undefined;
      if (!node) lines.push(`${this.#names.helper('exportLive')}(exports, ${quote(name)}, () => ${value});`);
      else if (node.type === 'FunctionDeclaration') lines.push(`${target} = ${value};`);
      else this.#edits.push(insert(node.end, ` ${target} = ${value};`));
    }
    return lines;
  }

  /** A load that is hoisted joins those at the top of the file. */
  #placeLoads(): void {
    const { program, references, code } = this.#script;
    const first = program.body.find((node) => !this.#loads.has(node) && !isInert(node));
    const top = first?.start ?? code.length;
    const inPlace = IMPORTS_IN_PLACE.test(this.#options.module ?? '');
    const firstUses = new Map<string, number>();
    for (const { node, inFunction } of references.toReversed()) if (!inFunction) firstUses.set(node.name, node.start);
    const late: string[] = [];
    for (const [node, load] of this.#loads) {
      const isUsedEarlier = namesOf(node).some((name) => (firstUses.get(name) ?? node.start) < node.start);
      const stays = node.start < top || (inPlace && !isUsedEarlier);
      this.#edits.push(replace(node, stays ? load : ''));
      if (!stays) late.push(load);
    }
    if (late.length > 0) this.#edits.push(insert(top, late.join(' ')));
  }
}

function isInert(node: Node): boolean {
  if (node.type === 'EmptyStatement' || ('directive' in node && node.directive)) return true;
  return isModuleStatement(node) && !('declaration' in node && node.declaration);
}
