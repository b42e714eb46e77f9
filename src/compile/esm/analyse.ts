import type { Node, Program } from 'oxc-parser';
import { mayEvaluateImport } from '../import-calls.js';
import { declaredIn, namesOf } from '../scopes.js';
import { Declarations } from './declarations.js';
import { InertSteps } from './inert.js';
import { type Analysis, type Checkpoint, type Import, Slot, Trait } from './record.js';
import { findUses } from './uses.js';

/** One thing that the top level does: a statement, or one declarator of one. */
interface Step {
  readonly node: Node;
  readonly end: number;
  readonly isBetweenDeclarators: boolean;
  readonly kind: string;
  /** The variables that it gives a value. */
  readonly names: readonly string[];
}

/** Undefined if the module cannot be made a function that behaves the same. */
export function analyse(program: Program, source: string): Analysis | undefined {
  const prefix = unusedLetter(source);
  const declarations = new Declarations(program, source, `${prefix}d`);
  const { imports, exports, nameless } = declarations;
  const steps = declarations.body.flatMap(({ node, end, isDefault }) => {
    return stepsOf(node, end, isDefault && (exports.get('default') as string));
  });

  // The kind of each variable, those that are hoisted first.
  const kinds = new Map<string, string>();
  for (const hoisted of ['function', 'var']) {
    for (const { kind, names } of steps) if (kind === hoisted) for (const name of names) kinds.set(name, kind);
  }
  for (const { kind, names } of steps) for (const name of names) if (!kinds.has(name)) kinds.set(name, kind);
  const exported = new Set(exports.values());
  const values = [...kinds.keys()].filter((name) => exported.has(name));
  const slotOf = new Map(values.map((name, slot) => [name, slot]));

  const imported = new Set(imports.keys());
  const namespaces = new Set([...imports].filter(([, entry]) => entry.length === 1).map(([name]) => name));
  const assignable = new Set(values.filter((name) => kinds.get(name) !== 'const'));
  const uses = findUses(program, source, imported, namespaces, assignable);
  const mayChangeUnseen =
    uses.evaluatesAssignments && values.some((name) => /^(let|var)$/.test(kinds.get(name) as string));
  if (declarations.isUnsupported || uses.isUnsupported || mayChangeUnseen) return undefined;

  const slots = values.map((name): number => {
    const kind = kinds.get(name);
    return kind === 'var' ? Slot.hoisted | Slot.settling : kind === 'function' ? Slot.hoisted : 0;
  });
  for (const { name, inFunction } of uses.writes) {
    const slot = slotOf.get(name);
    if (slot !== undefined) slots[slot] = (slots[slot] as number) | (inFunction ? Slot.live : Slot.settling);
  }

  const functions = [...kinds].filter(([, kind]) => kind === 'function').map(([name]) => name);
  const inert = new InertSteps(imported, [...kinds.keys()], functions);
  const { checkpoints, isInert } = followSteps(steps, inert, slotOf);
  const locals = [...imported].filter((name) => uses.evaluates || uses.imports.has(name));
  const importOf = (name: string): Import => {
    const entry = imports.get(name) as Import;
    return uses.imports.get(name) && !uses.evaluates ? [entry[0], entry[1] ?? null, true] : entry;
  };
  const traits =
    (steps.length > 0 ? Trait.hasCode : 0) |
    (uses.awaits ? Trait.awaits : 0) |
    (isInert ? Trait.inert : 0) |
    (inert.importReads > 0 ? Trait.readsImports : 0) |
    (uses.usesImport ? Trait.usesImport : 0) |
    (mayEvaluateImport(source) ? Trait.evaluates : 0) |
    (declarations.asserts ? Trait.asserts : 0);
  const used = new Set(locals);
  return {
    record: {
      traits,
      requests: declarations.requests,
      imports: locals.map(importOf),
      unused: [...imports]
        .filter(([name, entry]) => entry.length > 1 && !used.has(name) && !exported.has(name))
        .map(([, entry]) => entry),
      slots,
      names: [...exports.keys()],
      targets: [...exports.values()].map((to) =>
        typeof to === 'string' ? (imports.get(to) ?? (slotOf.get(to) as number)) : to,
      ),
      stars: declarations.stars,
    },
    prefix,
    locals,
    values,
    edits: [...declarations.edits, ...uses.edits],
    writes: uses.writes,
    checkpoints,
    nameless: nameless && { ...nameless, slot: slotOf.get(`${prefix}d.default`) as number },
  };
}

function stepsOf(node: Node, end: number, defaultName: string | undefined): Step[] {
  if (node.type === 'VariableDeclaration') {
    return node.declarations.map((declarator, index) => {
      const isLast = index === node.declarations.length - 1;
      const names = namesOf(declarator.id);
      return {
        node: declarator,
        end: isLast ? end : declarator.end,
        isBetweenDeclarators: !isLast,
        kind: node.kind,
        names,
      };
    });
  }
  const isFunction = node.type === 'FunctionDeclaration';
  const kind = isFunction ? 'function' : defaultName ? 'const' : node.type === 'ClassDeclaration' ? 'class' : 'var';
  return [{ node, end, isBetweenDeclarators: false, kind, names: defaultName ? [defaultName] : declaredIn([node]) }];
}

/**
 * In a cycle, new values must be passed on at the end, and before any step that might run another module's code or
 * that reads an import, which may be one of this module's own exports.
 */
function followSteps(
  steps: readonly Step[],
  inert: InertSteps,
  slotOf: ReadonlyMap<string, number>,
): { checkpoints: Checkpoint[]; isInert: boolean } {
  const checkpoints: Checkpoint[] = [];
  let pending: number[] = [];
  let previous: Step | undefined;
  let isInert = true;
  for (const step of steps) {
    const { importReads } = inert;
    const isStepInert = inert.accepts(step.node, step.kind === 'const');
    isInert &&= isStepInert;
    if (!isStepInert || inert.importReads > importReads) {
      if (previous && pending.length > 0) checkpoints.push([previous.end, previous.isBetweenDeclarators, pending]);
      pending = [];
    }
    if (step.kind !== 'function')
      for (const name of step.names) if (slotOf.has(name)) pending.push(slotOf.get(name) as number);
    previous = step;
  }
  if (previous && pending.length > 0) checkpoints.push([previous.end, false, pending]);
  return { checkpoints, isInert };
}

/** From Latin-1, so that the script stays one byte a character. */
function unusedLetter(source: string): string {
  for (let length = 1; ; length *= 2) {
    for (const letter of '\u00b5\u00aa\u00ba\u00de\u00fe\u00d0\u00f0') {
      if (!source.includes(letter.repeat(length))) return letter.repeat(length);
    }
  }
}
