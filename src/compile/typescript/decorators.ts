// Standard decorators and `accessor`, which neither oxc lowers nor any supported Node runs. Each class is wrapped in a
// function that holds a `decoration` helper. Everything stays on its line, and is evaluated in the order written:
// a member's decorators become the computed key of a stand-in method, which the helper deletes again.
import type { AccessorProperty, Class, Decorator, MethodDefinition, Node, PropertyDefinition } from 'oxc-parser';
import type { Edit } from './edits.js';
import type { Names } from './helpers.js';

type Member = MethodDefinition | PropertyDefinition | AccessorProperty;

/** One class being rewritten. `state` names its helper. */
interface Rewrite {
  readonly code: string;
  readonly names: Names;
  readonly state: string;
  readonly edits: Edit[];
}

const KINDS = { method: 'method', get: 'getter', set: 'setter', constructor: 'method' } as const;
const quote = JSON.stringify;
const span = (start: number, end: number, text: string): Edit => ({ start, end, text });

export function decoratorEdits(code: string, node: Class, parent: Node, names: Names): Edit[] {
  const rewrite: Rewrite = { code, names, state: names.fresh('class'), edits: [] };
  const { state, edits } = rewrite;
  const isDeclaration = node.type === 'ClassDeclaration';
  const isExported = isDeclaration && parent.type.startsWith('Export');
  const isDefault = parent.type === 'ExportDefaultDeclaration';
  const own = node.id?.name;
  const name = quote(own ?? (isDefault ? 'default' : inferredName(node, parent)));

  let before = '(';
  let after = ')';
  if (isDeclaration && own === undefined) [before, after] = ['export default ', ';'];
  else if (isDeclaration && isDefault) [before, after] = [`let ${own} = `, `; export default ${own};`];
  else if (isDeclaration) [before, after] = [`${isExported ? 'export ' : ''}let ${own} = `, ';'];

  // The class loses its own name, so that inside it too the name means what the class decorators returned.
  const start = Math.min(isExported ? parent.start : node.start, node.decorators[0]?.start ?? node.start);
  const opening = `${before}((${state}${own ? `, ${own}` : ''}) => (${state}.decorators = [`;
  const last = listDecorators(rewrite, node.decorators, start, opening);
  const nameEnd = node.id?.end ?? code.indexOf('class', last.start) + 'class'.length;
  edits.push(span(last.start, nameEnd, `${last.text}], { ${name}: class`));

  const apply = `${own ? `${own} = ` : ''}${state}.apply(this, ${name});`;
  edits.push(
    span(node.body.start, node.body.start + 1, `{ static { ${apply} } ${privateName(names)} = ${state}.start(this);`),
  );
  node.body.body.forEach((member, index) => {
    if ('key' in member && (member.decorators.length > 0 || member.type === 'AccessorProperty')) {
      rewriteMember(rewrite, member, index);
    }
  });
  edits.push(span(node.end - 1, node.end, `} }, ${state}.finish()))(${names.helper('decoration')}())${after}`));
  return edits;
}

function inferredName(node: Class, parent: Node): string {
  let target: Node | undefined;
  if (parent.type === 'VariableDeclarator') target = parent.id;
  else if (parent.type === 'AssignmentExpression' || parent.type === 'AssignmentPattern') target = parent.left;
  else if ('key' in parent && 'value' in parent && parent.value === node && !parent.computed) target = parent.key;
  return target?.type === 'Identifier' ? target.name : '';
}

/** Turns `@a @b` into `a, b` after `opening`. Returns where the last edit starts, and its text so far. */
function listDecorators({ code, edits }: Rewrite, decorators: readonly Decorator[], from: number, opening: string) {
  let start = from;
  let text = opening;
  for (const { expression } of decorators) {
    edits.push(span(start, expression.start, `${text}(`));
    // `@registry.add` is called as a method.
    const receiver =
      expression.type === 'MemberExpression' ? code.slice(expression.object.start, expression.object.end) : '';
    text = /^[\w$.#]+$/.test(receiver) && receiver !== 'super' ? `).bind(${receiver}), ` : '), ';
    start = expression.end;
  }
  return { start, text };
}

const privateName = (names: Names): string => `#${names.fresh('decorated')}`;

function rewriteMember(rewrite: Rewrite, member: Member, index: number): void {
  const { state, edits, names } = rewrite;
  const { key, computed } = member;
  const isPrivate = key.type === 'PrivateIdentifier';
  const name = computed
    ? undefined
    : isPrivate
      ? `#${key.name}`
      : 'name' in key
        ? key.name
        : String(key.type === 'Literal' && key.value);
  const kind = 'kind' in member ? KINDS[member.kind] : member.type === 'AccessorProperty' ? 'accessor' : 'field';
  const place = member.static ? 'static ' : '';
  const record = `${state}.members[${index}]`;

  const access = isPrivate
    ? `, { has: (o) => ${name} in o, get: (o) => o.${name}, set: (o, v) => { o.${name} = v; } }`
    : '';
  const last = listDecorators(rewrite, member.decorators, member.start, `[${state}.add(${index}, [`);
  let head = `${last.text}], "${kind}", ${member.static}, ${quote(name)}${access})]() {} `;

  // A private method cannot be replaced, so it moves to a symbol, and a private getter or setter stands in for it.
  const moves = isPrivate && kind !== 'field';
  if (moves && kind !== 'setter') {
    head += `${place}get ${name}() { return ${record}.${kind === 'method' ? 'value' : 'get.call(this)'}; } `;
  }
  if (moves && (kind === 'setter' || kind === 'accessor'))
    head += `${place}set ${name}(v) { ${record}.set.call(this, v); } `;
  const [open, close] = moves ? ['[', ']'] : computed ? [`[${state}.key(${index}, (`, '))]'] : ['', ''];
  if (moves) edits.push(span(key.start, key.end, `${record}.key`));

  if ('kind' in member) {
    const { async, generator, start } = member.value;
    const modifiers = member.kind === 'method' ? `${async ? 'async ' : ''}${generator ? '*' : ''}` : `${member.kind} `;
    edits.push(span(last.start, key.start, head + place + modifiers + open), span(key.end, start, close));
    return;
  }

  let declaration = close;
  if (kind === 'accessor') {
    // A static value is kept in the helper, where a subclass that a decorator returned can reach it too.
    const field = member.static ? `static ${privateName(names)} = ${record}.stored` : privateName(names);
    const storage = member.static ? `${record}.stored` : `this.${field}`;
    declaration += `() { return ${storage}; } ${place}set [${record}.key](v) { ${storage} = v; } ${field}`;
  }
  edits.push(span(last.start, key.start, head + place + (kind === 'accessor' ? 'get ' : '') + open));
  const { value } = member;
  const isNamedByKey = name !== undefined && /Function/.test(value?.type ?? '');
  const [into, outOf] = isNamedByKey ? [`{ ${quote(name)}: `, ` }[${quote(name)}]`] : ['(', ')'];
  const initial = `${declaration} = ${state}.initial(${index}, this, `;
  const extras = `${state}.extras(${index}, this);`;
  const ending = `); ${member.static ? `static { ${extras} }` : `${privateName(names)} = ${extras}`}`;
  if (value) edits.push(span(key.end, value.start, initial + into), span(value.end, member.end, outOf + ending));
  else edits.push(span(key.end, member.end, `${initial}undefined${ending}`));
}
