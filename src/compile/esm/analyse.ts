import type { Node, Program } from 'oxc-parser';
import { mayEvaluateImport } from '../import-calls.js';
import { mask } from '../mask.js';
import { declaredIn, namesOf } from '../scopes.js';
import { Declarations } from './declarations.js';
import { InertSteps } from './inert.js';
import { guessWatched, type Watched } from './mentions.js';
import { type Outline, outline } from './outline.js';
import { type Analysis, type Checkpoint, type Edit, type Import, Slot, Trait } from './record.js';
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

/** Gives undefined for a text that is not a valid module. */
type Parse = (text: string) => Program | undefined;

/** Below this length, an outline saves less than it costs. */
const SHORTEST_OUTLINED = 1500;

/** Undefined if the module cannot be made a function that behaves the same. */
export function analyse(
  source: string,
  parse: Parse,
  shortestOutlined: number = SHORTEST_OUTLINED,
): Analysis | undefined {
  const masked = source.length < shortestOutlined ? undefined : mask(source);
  for (let watched = masked && guessWatched(masked.code); masked && watched; ) {
    const outlined = outline(source, masked, watched);
    const program = parse(outlined.text);
    const result = program && analyseTree(program, source, outlined, watched);
    if (result && 'record' in result) return result;
    watched = result;
  }
  const whole: Outline = { text: source, gaps: new Map(), imports: new Map(), originOf: (position) => position };
  const program = parse(source);
  return program && (analyseTree(program, source, whole) as Analysis);
}

/** If the outline was made for a `guess` that missed a name, this gives the names to make it for. */
function analyseTree(
  program: Program,
  source: string,
  outlined: Outline,
  guess?: Watched,
): Analysis | Watched | undefined {
  const prefix = unusedLetter(source);
  const declarations = new Declarations(program, outlined.text, `${prefix}d`);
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
  const watched = { imported, namespaces, assignable };
  if (guess && !covers(guess, watched)) return watched;
  const uses = findUses(program, watched, outlined);
  if (uses.unconfirmed.size > 0) return undefined;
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
  const { originOf } = outlined;
  const restored = ([start, end, text]: Edit): Edit => [originOf(start), originOf(end), text];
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
    edits: [...declarations.edits, ...uses.edits].map(restored),
    writes: uses.writes.map(({ start, end, named, ...write }) => ({
      ...write,
      start: originOf(start),
      end: originOf(end),
      named: named && originOf(named),
    })),
    checkpoints: checkpoints.map(([position, ...rest]) => [originOf(position), ...rest]),
    nameless: nameless && {
      expression: nameless.expression.map(restored),
      declaration: restored(nameless.declaration),
      slot: slotOf.get(`${prefix}d.default`) as number,
    },
  };
}

/** No gap holds a name that is not ASCII. */
function covers(guess: Watched, { imported, namespaces, assignable }: Watched): boolean {
  const isWithin = (names: ReadonlySet<string>, all: ReadonlySet<string>): boolean =>
    [...names].every((name) => all.has(name) || !/^[\w$]+$/.test(name));
  return (
    isWithin(imported, guess.imported) &&
    isWithin(namespaces, guess.namespaces) &&
    isWithin(assignable, guess.assignable)
  );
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
