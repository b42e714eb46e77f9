import type { Node, parseSync } from 'oxc-parser';
import { IMPORTER, withImportsAs, withOwnImports } from '../../compile/import-calls.js';
import { eachChild } from '../../compile/scopes.js';
import { Content, digestOf } from '../../image/content.js';

const EVALUATED_IMPORT = /\b(?:eval|Function)[\s)]*\(\s*['"`][\s\S]{0,200}?\bimport\s*\(/;
const IMPORT_CALL = /(?<![\w$.])import(?=\s*\()/g;
const SCRIPT = /\.[cm]?[jt]sx?$/;

/** Stands for an indirect `eval`, and is as long, so that columns hold. */
const EVAL = '\u00e8val';

/** Goes at the end of the file. Its `import()` makes sure that the module is given the keyword. */
const HELPER = `
;function ${EVAL}(text) { return ${IMPORTER}('return eval(arguments[0])')(text); } () => import('');
`;

/**
 * V8 gives an `import()` in evaluated code to Node's loader, which knows nothing of registries. Code compiled to
 * CommonJS often keeps one that way: `new Function('x', 'return import(x)')`. Where the text is written out in the
 * call, it is pointed at the module's own `import()`. Any other is refused when it runs.
 */
export class EvaluatedImports {
  readonly #parse: typeof parseSync;
  readonly #known = new WeakMap<Content, Content>();

  constructor(parse: typeof parseSync) {
    this.#parse = parse;
  }

  redirected(content: Content, filename: string): Content {
    let known = this.#known.get(content);
    if (known === undefined) {
      const text = SCRIPT.test(filename) ? this.#rewrite(content.text(), filename) : undefined;
      known = text === undefined ? content : new Content(digestOf(text), () => text);
      this.#known.set(content, known);
    }
    return known;
  }

  #rewrite(source: string, filename: string): string | undefined {
    if (!EVALUATED_IMPORT.test(source)) return undefined;
    const imports: number[] = [];
    const makers: number[] = [];
    const evals: number[] = [];
    const nodes: Node[] = [this.#parse(filename, source, { sourceType: 'unambiguous', preserveParens: false }).program];
    for (const node of nodes) {
      eachChild(node, (child) => nodes.push(child));
      if (node.type !== 'CallExpression' && node.type !== 'NewExpression') continue;
      const isIndirect = node.callee.type === 'SequenceExpression';
      const callee = node.callee.type === 'SequenceExpression' ? node.callee.expressions.at(-1) : node.callee;
      if (callee?.type !== 'Identifier' || (callee.name !== 'eval' && callee.name !== 'Function')) continue;
      const calls = node.arguments
        .flatMap(textsIn)
        .flatMap(({ start, end }) =>
          Array.from(source.slice(start, end).matchAll(IMPORT_CALL), ({ index }) => start + index),
        );
      imports.push(...calls);
      if (calls.length > 0 && (callee.name === 'Function' || isIndirect))
        (callee.name === 'eval' ? evals : makers).push(callee.start);
    }
    if (imports.length === 0) return undefined;
    for (const offsets of [imports, makers, evals]) offsets.sort((a, b) => a - b);
    return withImportsAs(withOwnImports(source, makers, imports), evals, EVAL) + HELPER;
  }
}

function textsIn(node: Node): { start: number; end: number }[] {
  if (node.type === 'BinaryExpression') return [...textsIn(node.left), ...textsIn(node.right)];
  return node.type === 'TemplateLiteral' ? node.quasis : node.type === 'Literal' ? [node] : [];
}
