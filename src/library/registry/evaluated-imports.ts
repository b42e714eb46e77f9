import type { Node, parseSync } from 'oxc-parser';
import { eachChild } from '../../compile/scopes.js';
import { Content, digestOf } from '../../image/content.js';

const EVALUATED_IMPORT = /\b(?:eval|Function)[\s)]*\(\s*['"`][\s\S]{0,200}?\bimport\s*\(/;
const IMPORT_CALL = /(?<![\w$.])import(?=\s*\()/g;
const SCRIPT = /\.[cm]?[jt]sx?$/;

// Each is as long as the word that it replaces, so columns hold.
const IMPORT = '\u00ecmport';
const FUNCTION = 'F\u00fcnction';
const EVAL = '\u00e8val';

/** Hoisted from the end of the file. Their `import()` is the module's own, and so the registry's. */
const HELPERS = `
;function ${IMPORT}(s, o) { return import(s, o); }
function ${FUNCTION}(...a) { return globalThis.Function('${IMPORT}', 'return ' + globalThis.Function(...a))(${IMPORT}); }
function ${EVAL}(t) { return globalThis.Function('${IMPORT}', 'return eval(arguments[1])')(${IMPORT}, t); }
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
    const words = new Map<number, string>();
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
      for (const offset of calls) words.set(offset, IMPORT);
      // A direct `eval` sees the helper as it is.
      if (calls.length > 0 && (callee.name === 'Function' || isIndirect))
        words.set(callee.start, callee.name === 'eval' ? EVAL : FUNCTION);
    }
    if (words.size === 0) return undefined;
    return source.replace(/import|Function|eval/g, (word, offset: number) => words.get(offset) ?? word) + HELPERS;
  }
}

function textsIn(node: Node): { start: number; end: number }[] {
  if (node.type === 'BinaryExpression') return [...textsIn(node.left), ...textsIn(node.right)];
  return node.type === 'TemplateLiteral' ? node.quasis : node.type === 'Literal' ? [node] : [];
}
