/** An import's identifier, with its attributes if it has any. */
export type Request = string | readonly [specifier: string, attributes: Readonly<Record<string, string>>];

/**
 * A name taken from the request with this number, or with no name its namespace. `onlyMembers` says that the code does
 * nothing with it but read members by name.
 */
export type Import = readonly [request: number, name?: string | null, onlyMembers?: true];

/** A slot is one exported variable. Slots are numbered in the order in which they are initialised. */
export const Slot = {
  /** It has a value before the module runs: a function or a `var`. */
  hoisted: 1,
  /** A function assigns it, so it may change at any time. */
  live: 2,
  /** The top level assigns it, so it may change until the module has run. */
  settling: 4,
} as const;

export const Trait = {
  /** It has something besides imports and re-exports, and so a script. */
  hasCode: 1,
  awaits: 2,
  /** Running it cannot fail, has no effect, and gives the same whenever it is done. */
  inert: 4,
  /** That holds only if its imports never change, because the top level reads one. */
  readsImports: 8,
  /** It has `import()` or `import.meta`. */
  usesImport: 16,
  /** It may reach Node's own `import()`, through `eval` or `Function`. */
  evaluates: 32,
  /** It gives attributes with `assert`, which only Node 20 takes. */
  asserts: 64,
} as const;

/** All that linking needs to know of an ES module. It is plain JSON, and images hold it. */
export interface ModuleRecord {
  readonly traits: number;
  readonly requests: readonly Request[];
  /** What the code uses, in the order in which its script takes them. */
  readonly imports: readonly Import[];
  /** Imported and never used, which is an error all the same if the name is not there. */
  readonly unused: readonly Import[];
  /** The flags of each slot. */
  readonly slots: readonly number[];
  /** Each exported name, and beside it in `targets` its slot or what it passes on. */
  readonly names: readonly string[];
  readonly targets: readonly (number | Import)[];
  /** The requests of `export *`. */
  readonly stars: readonly number[];
}

/** The text from `start` to `end` is replaced. */
export type Edit = readonly [start: number, end: number, text: string];

/** An assignment to an import or to an exported variable. */
export interface Write {
  readonly name: string;
  readonly start: number;
  readonly end: number;
  readonly inFunction: boolean;
  /** In `({ name } = …)`, the identifier is also a key. */
  readonly shorthand: boolean;
  /** Where the assigned value starts, if it is a function or class that takes its name from the variable. */
  readonly named?: number;
}

/** A place at the top level after which these slots have new values. */
export type Checkpoint = readonly [position: number, isBetweenDeclarators: boolean, slots: readonly number[]];

/** A module's record, and the places in its source that its script has to change. It is plain JSON. */
export interface Analysis {
  readonly record: ModuleRecord;
  /** A letter that the source does not have, which starts every added name. */
  readonly prefix: string;
  /** The variable of each import, and the expression of each slot. */
  readonly locals: readonly string[];
  readonly values: readonly string[];
  readonly edits: readonly Edit[];
  readonly writes: readonly Write[];
  readonly checkpoints: readonly Checkpoint[];
  /** For `export default function () {}`: its slot, and the edits that make it an expression or give it a name. */
  readonly nameless?: { readonly slot: number; readonly expression: readonly Edit[]; readonly declaration: Edit };
}

/** How a module is linked, which decides the script that it needs. */
export interface Shape {
  /** Other modules of a cycle can reach its variables before it has run. */
  readonly isOpen: boolean;
  /** The imports that may change. */
  readonly live: readonly number[];
  /** The imports of an open module that are not initialised when it is linked, in the order in which they will be. */
  readonly late: readonly number[];
}
