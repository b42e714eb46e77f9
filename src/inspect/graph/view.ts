import { groupBy } from '../packages.js';
import { type Paint, printable } from '../terminal.js';
import { count } from '../words.js';
import type { Duplicate, Graph, GraphPackage, Unfollowed } from './graph.js';

/** Of findings inside installed packages, which the reader can do little about. The app's own are all shown. */
const MOST_INSTALLED = 10;
const REASONS: Record<Duplicate['reason'], string> = {
  versions: 'is installed at several versions',
  copies: 'is installed more than once at one version',
  formats: 'is loaded as both CommonJS and an ES module',
};

const arrows = (chain: readonly string[]): string => chain.map(printable).join(' → ');

/** The app's own files go by their names, and each installed package as one whole. */
function outline(graph: Graph) {
  const packages = new Map(graph.packages.map((entry) => [entry.directory, entry]));
  const owners = new Map(graph.modules.map((module) => [module.file, packages.get(module.package) as GraphPackage]));
  const copies = groupBy(graph.packages, ({ name }) => name);
  const nodeOf = (file: string): string => {
    const owner = owners.get(file);
    if (!owner?.installed) return file;
    return copies.get(owner.name)?.length === 1 || !owner.version ? owner.name : `${owner.name}@${owner.version}`;
  };
  const route = (chain: readonly string[]): string =>
    arrows([...new Set(chain.slice(0, -1).map(nodeOf)), ...chain.slice(-1)]);
  return { owners, nodeOf, route };
}

export function view(graph: Graph, paint: Paint): string {
  const { owners, nodeOf, route } = outline(graph);
  const importers = [...groupBy(graph.modules, ({ file }) => nodeOf(file))].flatMap(([node, members]) => {
    const targets = new Set(members.flatMap(({ imports }) => imports.map(({ file }) => nodeOf(file))));
    const isInstalled = owners.get(members[0]?.file as string)?.installed;
    const shown = [...targets].filter((target) => !isInstalled || (target !== node && !target.startsWith('node:')));
    const line = `  ${printable(node)} ${paint.dim('→')} ${shown.map(printable).join(', ')}`;
    return shown.length === 0 ? [] : [{ isInstalled, line }];
  });

  const section = (
    title: string,
    none: string,
    items: { isInstalled?: boolean; line: string }[],
    most = MOST_INSTALLED,
  ): string[] => {
    const theirs = items.filter(({ isInstalled }) => isInstalled);
    const rest =
      theirs.length > most
        ? [paint.dim(`  and ${theirs.length - most} more in installed packages; --json lists them all`)]
        : [];
    const lines = [...items.filter(({ isInstalled }) => !isInstalled), ...theirs.slice(0, most)].map(
      ({ line }) => line,
    );
    return items.length === 0 ? ['', paint.green(none)] : ['', paint.bold(title), ...lines, ...rest];
  };
  const cycles = graph.cycles.map(({ loop, modules, installed }) => ({
    isInstalled: installed,
    line: `  ${arrows(loop)}${modules.length >= loop.length ? paint.dim(` (in a tangle of ${modules.length})`) : ''}`,
  }));
  const duplicates = graph.duplicates.map(({ name, reason, copies }) => ({
    line: [
      `  ${paint.yellow(printable(name))} ${REASONS[reason]}`,
      ...copies.map(
        ({ kind, version, chain }) => `    ${printable(kind ?? version ?? 'no version')}  ${paint.dim(route(chain))}`,
      ),
    ].join('\n'),
  }));
  const unfollowed = graph.unfollowed.map((request) => ({
    isInstalled: owners.get(request.file)?.installed,
    line: `  ${describe(request, paint)}`,
  }));

  return [
    `${paint.bold(printable(graph.entry))} reaches ${count(graph.modules.length, 'module')} in ${count(graph.packages.length, 'package')}`,
    ...section('Who imports whom', 'It imports nothing.', importers, Number.POSITIVE_INFINITY),
    ...section(count(cycles.length, 'cycle'), 'No cycles.', cycles),
    ...section(count(duplicates.length, 'duplicate'), 'No duplicates.', duplicates),
    ...section(
      `${count(unfollowed.length, 'request')} could not be followed`,
      'Every request was followed.',
      unfollowed,
    ),
  ].join('\n');
}

function describe({ file, line, kind, identifier = '', reason, message = '' }: Unfollowed, paint: Paint): string {
  if (kind === undefined) return `${printable(file)}  ${paint.red(printable(message))}`;
  const call = { require: 'require', resolve: 'require.resolve', import: 'import', 'dynamic import': 'import' }[kind];
  const argument =
    reason === 'computed' ? identifier.replace(/\s+/g, ' ').replace(/(?<=.{60}).+/, '…') : `'${identifier}'`;
  const text = kind === 'import' ? `import ${argument}` : `${call}(${argument})`;
  return `${printable(`${file}:${line}  ${text}`)}  ${(reason === 'computed' ? paint.dim : paint.red)(reason)}`;
}

export function viewChains(graph: Graph, chains: readonly string[][], target: string, paint: Paint): string {
  if (chains.length === 0) return printable(`${graph.entry} does not reach ${target}.`);
  const { route } = outline(graph);
  return [
    paint.bold(printable(`${count(chains.length, 'chain')} to ${target}`)),
    ...chains.map((chain) => `  ${route(chain)}`),
  ].join('\n');
}
