import { parseArgs } from 'node:util';
import { codeOf, plainError } from '../host/errors.js';
import { dot } from '../inspect/graph/dot.js';
import { chainsTo, type Graph, graphOf } from '../inspect/graph/graph.js';
import { view, viewChains } from '../inspect/graph/view.js';
import { paint } from '../inspect/terminal.js';
import { type TracedModule, trace } from '../inspect/trace.js';
import { count, list } from '../inspect/words.js';

const HELP = `Usage: corelode graph <entry> [options]

Shows who imports whom, cycles, duplicate packages and requests that could not be followed. The app is not run.

  --to <package>     Show only the shortest chains to a package, core module or file
  --fail-on <list>   Exit 1 on any of: cycles, duplicates
  --json             Print only JSON
  --dot              Print only input for Graphviz`;

const CHECKS: Record<string, (graph: Graph) => [found: number, what: string]> = {
  cycles: ({ cycles }) => [cycles.filter(({ installed }) => !installed).length, 'cycle'],
  duplicates: ({ duplicates }) => [duplicates.length, 'duplicate'],
};

export function main(args: string[]): void {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      to: { type: 'string' },
      'fail-on': { type: 'string', multiple: true, default: [] },
      json: { type: 'boolean' },
      dot: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) {
    console.log(HELP);
    return;
  }
  const misused = (message: string): Error => plainError('ERR_CORELODE_USAGE', message);
  const [entry, ...extra] = positionals;
  if (!entry || extra.length > 0) throw misused('name the one file that starts the app: corelode graph <entry>');
  if (values.json && values.dot) throw misused('choose one of --json and --dot');
  const checks = values['fail-on']
    .flatMap((names) => names.split(','))
    .map((name) => {
      const check = Object.hasOwn(CHECKS, name.trim()) ? CHECKS[name.trim()] : undefined;
      if (check === undefined) throw misused(`--fail-on takes ${list(Object.keys(CHECKS))}, not '${name}'`);
      return check;
    });

  const graph = graphOf(traced(entry), process.cwd());
  const chains = values.to === undefined ? undefined : chainsTo(graph, values.to);
  const colours = paint(process.stdout);
  if (values.json) console.log(JSON.stringify({ ...graph, chains }, null, 2));
  else if (values.dot) console.log(dot(graph, chains));
  else console.log(chains ? viewChains(graph, chains, values.to as string, colours) : view(graph, colours));

  const failures = checks.map((check) => check(graph)).filter(([found]) => found > 0);
  if (failures.length > 0) console.error(`corelode: found ${list(failures.map((failure) => count(...failure)))}`);
  process.exitCode = failures.length > 0 || chains?.length === 0 ? 1 : 0;
}

function traced(entry: string): TracedModule[] {
  try {
    return [...trace(entry).values()];
  } catch (error) {
    if (codeOf(error) !== 'MODULE_NOT_FOUND') throw error;
    throw plainError('MODULE_NOT_FOUND', `there is no module at ${entry}`);
  }
}
