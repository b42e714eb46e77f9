import { type Import, type Shape, Slot, Trait } from '../../compile/esm/record.js';
import { missingExport } from './errors.js';
import { dependencyOf, resolveExport } from './exports.js';
import { type Binding, type EsModule, NAMESPACE, VIEW } from './module.js';

const NONE: readonly number[] = [];
export const PLAIN: Shape = { isOpen: false, live: NONE, late: NONE };

/** Above any index, and still a small integer: one `Infinity` would have V8 lay out every module again. */
const CLOSED = 2 ** 29;

/** Gives orders across all graphs, so that modules linked at different times can be compared. */
let nextOrder = 0;

/**
 * Binds the imports of the new modules under `root`, and decides the shape of each. Returns them in the order in
 * which they will run. Throws for a name that is not exported, before anything has run.
 */
export function link(root: EsModule): EsModule[] {
  const { order, open } = sortGraph(root);
  for (let index = 0; index < order.length; index++) bind(order[index] as EsModule, root);
  shareNamespaces(order, open);
  for (let index = 0; index < order.length; index++) {
    const module = order[index] as EsModule;
    module.shape = shapeOf(module, open);
  }
  return order;
}

/** For modules that a plan has linked. */
export function putInOrder(modules: readonly EsModule[]): void {
  for (let index = 0; index < modules.length; index++) (modules[index] as EsModule).order = nextOrder++;
}

/**
 * A module is *open* if code can reach its variables before it has run. That is so for the modules of a cycle, and
 * for any that runs between two of them, since the first can call a hoisted function of the last.
 */
function sortGraph(root: EsModule): { order: EsModule[]; open: Set<EsModule> } {
  const order: EsModule[] = [];
  const open = new Set<EsModule>();
  const first = nextOrder;
  // Tarjan's algorithm. A module that has been entered has an index, and one that has been left has an order.
  const path = [root];
  const positions = [0];
  const stack = [root];
  let count = 0;
  root.dfsIndex = root.dfsAncestorIndex = count++;
  while (path.length > 0) {
    const module = path[path.length - 1] as EsModule;
    const next = module.dependencies[(positions[positions.length - 1] as number)++];
    if (next !== undefined) {
      if (next.status !== 'new') continue;
      if (next === module) open.add(module);
      if (next.dfsIndex === -1) {
        next.dfsIndex = next.dfsAncestorIndex = count++;
        path.push(next);
        positions.push(0);
        stack.push(next);
      } else {
        module.dfsAncestorIndex = Math.min(module.dfsAncestorIndex, next.dfsAncestorIndex);
      }
      continue;
    }
    path.pop();
    positions.pop();
    module.order = nextOrder++;
    order.push(module);
    const parent = path[path.length - 1];
    if (parent !== undefined) parent.dfsAncestorIndex = Math.min(parent.dfsAncestorIndex, module.dfsAncestorIndex);
    if (module.dfsAncestorIndex !== module.dfsIndex) continue;
    let earliest = module.order;
    for (let member: EsModule | undefined; member !== module; ) {
      member = stack.pop() as EsModule;
      member.dfsAncestorIndex = CLOSED;
      earliest = Math.min(earliest, member.order);
    }
    if (earliest < module.order)
      for (let at = earliest - first; at < order.length; at++) open.add(order[at] as EsModule);
  }
  return { order, open };
}

function bind(module: EsModule, root: EsModule): void {
  const { imports, unused, targets } = module.record;
  for (let index = 0; index < imports.length; index++)
    module.imports.push(bindImport(module, imports[index] as Import, root));
  for (let index = 0; index < unused.length; index++) bindImport(module, unused[index] as Import, root);
  for (let index = 0; index < targets.length; index++) {
    if (typeof targets[index] !== 'number') bindImport(module, targets[index] as Import, root);
  }
}

/** A view shows as `this` in a call, so where one module takes a namespace whole, the others get the same object. */
function shareNamespaces(order: readonly EsModule[], open: ReadonlySet<EsModule>): void {
  const taken = new Set<EsModule>();
  for (const { imports } of order) for (const { module, slot } of imports) if (slot === NAMESPACE) taken.add(module);
  // In a cycle it would be a proxy, whose members are slow to read.
  for (const { imports } of taken.size > 0 ? order : []) {
    imports.forEach(({ module, slot }, index) => {
      if (slot === VIEW && taken.has(module) && !open.has(module)) imports[index] = { module, slot: NAMESPACE };
    });
  }
}

function bindImport(module: EsModule, entry: Import, root: EsModule): Binding {
  const source = dependencyOf(module, entry);
  const name = entry[1];
  const binding = typeof name === 'string' ? resolveExport(source, name) : { module: source, slot: NAMESPACE };
  if (binding === null || binding === 'ambiguous') throw missingExport(module, entry[0], name as string, binding, root);
  return binding.slot === NAMESPACE && entry[2] ? { module: binding.module, slot: VIEW } : binding;
}

function shapeOf(module: EsModule, open: ReadonlySet<EsModule>): Shape {
  const isOpen = open.has(module) && (module.traits & Trait.hasCode) !== 0;
  const live: number[] = [];
  const late: number[] = [];
  for (let index = 0; index < module.imports.length; index++) {
    const { module: source, slot } = module.imports[index] as Binding;
    if (slot === VIEW) continue;
    if (slot >= 0 && (isOpen ? source.mayChange(slot) : (source.record.slots[slot] as number) & Slot.live))
      live.push(index);
    // An open module's namespace can be asked for at any time. Any other is made once its module has run.
    if (isOpen && !source.hasRun && !(slot === NAMESPACE && isReachableEarly(source, open))) late.push(index);
  }
  if (!isOpen && live.length === 0) return PLAIN;
  const bindingAt = (index: number): Binding => module.imports[index] as Binding;
  const time = ({ module: source, slot }: Binding): number =>
    isReachableEarly(source, open) && (source.record.slots[slot] as number) & Slot.hoisted ? -1 : source.order;
  const place = ({ slot }: Binding): number => (slot === NAMESPACE ? Number.MAX_SAFE_INTEGER : slot);
  late.sort((a, b) => time(bindingAt(a)) - time(bindingAt(b)) || place(bindingAt(a)) - place(bindingAt(b)));
  return { isOpen, live, late };
}

function isReachableEarly(module: EsModule, open: ReadonlySet<EsModule>): boolean {
  return module.status === 'new' ? open.has(module) : module.shape?.isOpen === true;
}
