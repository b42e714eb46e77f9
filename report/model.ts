import type { ModuleProfile, PackageProfile, Shared, Timed, Times } from '../src/inspect/profile/profile.js';

export type Subject = ModuleProfile | PackageProfile;
export type Run = 'cold' | 'warm';

// Pale enough for dark text, in either theme.
const PALETTE = [
  '#7cb2f7',
  '#f7b267',
  '#6fd3b0',
  '#f497b6',
  '#b9a2f5',
  '#ecd866',
  '#72d0e6',
  '#f59a85',
  '#a9d876',
  '#dea3e6',
];
export const GREY = '#b4bcc8';

export const isPackage = (subject: Subject): subject is PackageProfile => 'chain' in subject;

/** A file as people know it: `express/lib/view.js`. */
export const nameOf = (subject: Subject): string =>
  isPackage(subject) ? subject.name : subject.file.replace(/^.*node_modules\//, '');

/** The profile, indexed, with what the reader has chosen. Every part of the page listens to it. */
export class Model {
  readonly profile: Shared;
  readonly modules = new Map<string | undefined, ModuleProfile>();
  readonly #children = new Map<string | undefined, ModuleProfile[]>();
  readonly #packages = new Map<string | undefined, [PackageProfile, colour: string]>();
  readonly #listeners: (() => void)[] = [];
  run: Run = 'cold';
  selected: Subject | undefined;
  /** The module that fills the flame chart's width. */
  zoomed: ModuleProfile | undefined;
  search = '';

  constructor(profile: Shared) {
    this.profile = profile;
    for (const module of [...profile.modules, ...profile.builtins].sort((a, b) => a.order - b.order)) {
      this.modules.set(module.file, module);
      if (this.#children.get(module.importer)?.push(module) === undefined)
        this.#children.set(module.importer, [module]);
    }
    for (const [rank, entry] of profile.packages.entries()) {
      this.#packages.set(entry.directory, [entry, PALETTE[rank % PALETTE.length] as string]);
    }
    this.selected = profile.modules.toSorted((a, b) => b.own - a.own)[0];
  }

  /** Calls `listener` now and after every change. */
  watch(listener: () => void): void {
    this.#listeners.push(listener);
    listener();
  }

  change(choices: Partial<Pick<Model, 'run' | 'selected' | 'zoomed' | 'search'>>): void {
    Object.assign(this, choices);
    for (const listener of this.#listeners) listener();
  }

  /** Selects it, and zooms to it, or to where a package was first loaded. */
  show(subject: Subject): void {
    this.change({ selected: subject, zoomed: this.firstModuleOf(subject) });
  }

  firstModuleOf(subject: Subject | undefined): ModuleProfile | undefined {
    return subject !== undefined && isPackage(subject) ? this.modules.get(subject.chain.at(-1)) : subject;
  }

  times(subject: Timed<Times>): Times {
    return (this.run === 'warm' && subject.warm) || subject;
  }

  /** What `module` was the first to bring in; without one, the entry. */
  childrenOf(module: ModuleProfile | undefined): ModuleProfile[] {
    return this.#children.get(module?.file) ?? [];
  }

  packageOf(subject: Subject): PackageProfile | undefined {
    return isPackage(subject) ? subject : this.#packages.get(subject.package)?.[0];
  }

  colourOf(subject: Subject): string {
    return this.#packages.get(isPackage(subject) ? subject.directory : subject.package)?.[1] ?? GREY;
  }

  matches(subject: Subject): boolean {
    const text = `${isPackage(subject) ? subject.directory : subject.file}\n${this.packageOf(subject)?.name ?? ''}`;
    return text.toLowerCase().includes(this.search);
  }
}
