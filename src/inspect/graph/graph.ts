import { resolve } from 'node:path';
import { type Cycle, chainTo, cycles, type Imports, reach } from '../chains.js';
import { duplicatesAmong, groupBy, type Package, Packages, shown } from '../packages.js';
import type { RequestKind } from '../requests.js';
import type { ModuleKind, Request, TracedModule } from '../trace.js';

/** What `graph --json` prints. Files are relative to `root`. */
export interface Graph {
  readonly entry: string;
  readonly root: string;
  readonly modules: GraphModule[];
  readonly packages: GraphPackage[];
  /** `installed` ones lie wholly in `node_modules`, where the app's author cannot mend them. */
  readonly cycles: (Cycle<string> & { readonly installed: boolean })[];
  readonly duplicates: Duplicate[];
  readonly unfollowed: Unfollowed[];
}

export interface GraphModule {
  readonly file: string;
  readonly kind: ModuleKind;
  /** The `directory` of its package. */
  readonly package: string;
  readonly imports: {
    readonly identifier: string;
    readonly kind: RequestKind;
    readonly line: number;
    readonly file: string;
  }[];
}

export interface GraphPackage extends Package {
  readonly modules: number;
  /** Under `node_modules`, and not the entry's own package. */
  readonly installed: boolean;
}

export interface Duplicate {
  readonly name: string;
  /** Several versions, several copies of one version, or one copy loaded as both CommonJS and ES modules. */
  readonly reason: 'versions' | 'copies' | 'formats';
  /** `chain` is a shortest one from the entry. */
  readonly copies: (Package & { readonly kind?: ModuleKind; readonly chain: string[] })[];
}

export interface Unfollowed {
  readonly file: string;
  readonly line?: number;
  readonly kind?: RequestKind;
  /** For a computed request, the source of its expression. */
  readonly identifier?: string;
  /** `computed`, Node's error code, or `unreadable` for a file whose requests are not all known. */
  readonly reason: string;
  readonly message?: string;
}

export function graphOf(traced: readonly TracedModule[], root: string): Graph {
  const catalogue = new Packages(root);
  const names = new Map<string, string>();
  const nameOf = (path: string): string => names.get(path) ?? (names.set(path, shown(path, root)).get(path) as string);
  const modules = traced.map(
    ({ path, kind, requests }): GraphModule => ({
      file: nameOf(path),
      kind,
      package: nameOf(catalogue.of(path).directory),
      imports: requests.flatMap(({ identifier, kind, line, resolved }) =>
        resolved ? [{ identifier, kind, line, file: nameOf(resolved) }] : [],
      ),
    }),
  );
  const packages = [...groupBy(traced, ({ path }) => catalogue.of(path))].map(
    ([owner, members], at): GraphPackage => ({
      ...owner,
      directory: nameOf(owner.directory),
      modules: members.length,
      installed: at > 0 && /[/\\]node_modules[/\\]/.test(owner.directory),
    }),
  );

  const installed = new Set(packages.filter((entry) => entry.installed).map(({ directory }) => directory));
  // `import()` and `require.resolve` do not hold up the module that calls them, so they close no cycle.
  const found = cycles(
    edgesOf(modules, ({ kind }) => kind === 'require' || kind === 'import'),
    (place) => modules[place] as GraphModule,
  );
  const files = (members: GraphModule[]): string[] => members.map(({ file }) => file);
  return {
    entry: (modules[0] as GraphModule).file,
    root,
    modules,
    packages,
    cycles: found.map(({ modules, loop }) => ({
      modules: files(modules),
      loop: files(loop),
      installed: modules.every((module) => installed.has(module.package)),
    })),
    duplicates: duplicates(modules, packages),
    unfollowed: traced.flatMap(({ path, requests, syntaxError }): Unfollowed[] => [
      ...(syntaxError === undefined ? [] : [{ file: nameOf(path), reason: 'unreadable', message: syntaxError }]),
      ...requests.filter(({ resolved }) => resolved === undefined).map((request) => unfollowed(nameOf(path), request)),
    ]),
  };
}

function unfollowed(file: string, { line, kind, identifier, error }: Request): Unfollowed {
  const reason = error === undefined ? 'computed' : (error.code ?? error.name);
  return { file, line, kind, identifier, reason, message: error?.message.split('\n')[0] };
}

function edgesOf(
  modules: readonly GraphModule[],
  counts: (request: GraphModule['imports'][number]) => boolean = () => true,
): Imports {
  const places = new Map(modules.map(({ file }, place) => [file, place]));
  return modules.map(({ imports }) => imports.filter(counts).flatMap(({ file }) => places.get(file) ?? []));
}

/** Gives a shortest chain from the entry to any module. */
function shortestChains(modules: readonly GraphModule[]): { nearestFirst: number[]; to(place: number): string[] } {
  const importers = reach(edgesOf(modules), [0]);
  return {
    nearestFirst: [...importers.keys()],
    to: (place) => chainTo(place, (other) => importers.get(other)).map((other) => (modules[other] as GraphModule).file),
  };
}

function duplicates(modules: readonly GraphModule[], packages: readonly GraphPackage[]): Duplicate[] {
  const at = (place: number): GraphModule => modules[place] as GraphModule;
  const chains = shortestChains(modules);
  const members = groupBy(chains.nearestFirst, (place) => at(place).package);
  const copy = ({ name, version, directory }: Package, place: number) => ({
    name,
    version,
    directory,
    chain: chains.to(place),
  });

  const found = duplicatesAmong(packages).map(
    ({ name, copies }): Duplicate => ({
      name,
      reason: new Set(copies.map(({ version }) => version)).size > 1 ? 'versions' : 'copies',
      copies: copies.map((entry) => copy(entry, members.get(entry.directory)?.[0] as number)),
    }),
  );

  const loads = edgesOf(modules, ({ kind }) => kind !== 'resolve');
  const entered = new Set(
    loads.flatMap((targets, from) => targets.filter((to) => at(to).package !== at(from).package)),
  );
  for (const entry of packages.slice(1)) {
    const waysIn = groupBy(
      (members.get(entry.directory) ?? []).filter((place) => entered.has(place)),
      (place) => at(place).kind,
    );
    const [commonjs, module] = [waysIn.get('commonjs'), waysIn.get('module')];
    if (commonjs === undefined || module === undefined) continue;
    // Where one build only wraps the other they share their code and state, and nothing is loaded twice.
    const isOwnCode = (_: number, to: number): boolean => at(to).package === entry.directory && at(to).kind !== 'json';
    const reached = reach(loads, commonjs, isOwnCode);
    const wrapped = reach(loads, module, isOwnCode);
    if (commonjs.every((place) => wrapped.has(place)) || module.every((place) => reached.has(place))) continue;
    const copies = [commonjs[0], module[0]].map((place) => ({
      ...copy(entry, place as number),
      kind: at(place as number).kind,
    }));
    found.push({ name: entry.name, reason: 'formats', copies });
  }
  return found;
}

/**
 * The shortest chain to `target` through each package that imports it, and through each of the app's own files that
 * does. The target is a package, a core module or a file.
 */
export function chainsTo({ modules, packages, root }: Graph, target: string): string[][] {
  const directories = new Set(packages.filter(({ name }) => name === target).map(({ directory }) => directory));
  const installed = new Set(packages.filter((entry) => entry.installed).map(({ directory }) => directory));
  const wanted = new Map(
    modules.filter((module) => directories.has(module.package)).map((module) => [module.file, module.package]),
  );
  if (wanted.size === 0)
    for (const file of [target, `node:${target}`, shown(resolve(root, target), root)]) wanted.set(file, file);

  const chains = shortestChains(modules);
  const found = new Map<string, string[]>();
  if (wanted.has(modules[0]?.file as string)) found.set('', chains.to(0));
  for (const place of chains.nearestFirst) {
    const importer = modules[place] as GraphModule;
    for (const { file } of importer.imports.filter(
      ({ file }) => wanted.has(file) && wanted.get(file) !== wanted.get(importer.file),
    )) {
      const key = `${installed.has(importer.package) ? importer.package : importer.file}\0${wanted.get(file)}`;
      if (!found.has(key)) found.set(key, [...chains.to(place), file]);
    }
  }
  return [...found.values()];
}
