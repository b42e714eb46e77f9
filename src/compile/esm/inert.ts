import type { Node } from 'oxc-parser';
import { namesOf } from '../scopes.js';
import { withoutParentheses } from './uses.js';

/** Globals that nothing can change. */
const FIXED = ['undefined', 'NaN', 'Infinity'];

/**
 * Proves, step by step down a module's top level, that a step runs no other code, cannot throw, and reads nothing
 * that could differ later. So it rejects every call, property read and global, `Object` and `Math` included.
 */
export class InertSteps {
  /** How many times the steps so far have read an import. */
  importReads = 0;
  readonly #imported: ReadonlySet<string>;
  readonly #initialised: Set<string>;
  readonly #numbers = new Set<string>();

  constructor(imported: ReadonlySet<string>, declared: readonly string[], functions: readonly string[]) {
    this.#imported = imported;
    this.#initialised = new Set([...FIXED.filter((name) => !declared.includes(name)), ...functions]);
  }

  /** Takes a statement, a declarator or the expression of `export default`. */
  accepts(step: Node, isConstant = false): boolean {
    if (step.type === 'VariableDeclarator') {
      const isInert = step.id.type === 'Identifier' && (step.init === null || this.#isInert(step.init));
      for (const name of namesOf(step.id)) {
        if (isInert && isConstant && step.init && this.#isNumber(step.init)) this.#numbers.add(name);
        this.#initialised.add(name);
      }
      return isInert;
    }
    const isInert = this.#isInert(step.type === 'ExpressionStatement' ? step.expression : step);
    if (step.type === 'ClassDeclaration' && step.id) this.#initialised.add(step.id.name);
    return isInert;
  }

  #isInert(expression: Node): boolean {
    const node = withoutParentheses(expression);
    switch (node.type) {
      case 'Literal':
      case 'EmptyStatement':
      case 'FunctionDeclaration':
      case 'FunctionExpression':
      case 'ArrowFunctionExpression':
        return true;
      case 'Identifier':
        if (this.#imported.has(node.name)) this.importReads++;
        return this.#imported.has(node.name) || this.#initialised.has(node.name);
      case 'TemplateLiteral':
        return node.expressions.length === 0;
      case 'ArrayExpression':
        return node.elements.every((element) => element === null || this.#isInert(element));
      case 'ObjectExpression':
        return node.properties.every((each) => each.type === 'Property' && !each.computed && this.#isInert(each.value));
      case 'ClassDeclaration':
      case 'ClassExpression':
        return (
          !node.superClass &&
          node.body.body.every((member) => {
            if (member.type === 'MethodDefinition') return !member.computed;
            // A static field could name the class, which is not initialised yet, or shadows another variable.
            return (
              member.type === 'PropertyDefinition' &&
              !member.computed &&
              (!member.static || member.value?.type === 'Literal')
            );
          })
        );
      case 'UnaryExpression':
        return /^(!|void|typeof)$/.test(node.operator) ? this.#isInert(node.argument) : this.#isNumber(node);
      default:
        return this.#isNumber(node);
    }
  }

  #isNumber(expression: Node): boolean {
    const node = withoutParentheses(expression);
    if (node.type === 'Literal') return typeof node.value === 'number';
    if (node.type === 'Identifier') return this.#numbers.has(node.name);
    if (node.type === 'UnaryExpression') return /^[-+~]$/.test(node.operator) && this.#isNumber(node.argument);
    if (node.type !== 'BinaryExpression' || !/^([-+*/%&|^]|\*\*|<<|>>>?)$/.test(node.operator)) return false;
    return this.#isNumber(node.left) && this.#isNumber(node.right);
  }
}
