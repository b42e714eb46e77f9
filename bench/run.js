// Each file beside this one is a suite, which runs as it is imported.
import { readdirSync } from 'node:fs';
import { setUp } from '../scripts/set-up.js';
import { options, requestedSuites } from './support/options.js';

const suites = readdirSync(import.meta.dirname)
  .filter((name) => name.endsWith('.js') && name !== 'run.js')
  .map((name) => name.slice(0, -'.js'.length));

const usage = `Usage: npm run bench [-- <suite>... [options]]

Suites: ${suites.join(', ')}, or all. The default is start.

  --apps <a,b>   Only these apps
  --rounds <n>   Timed runs of each contender
  --cpu          Processor time in place of wall time, for a busy machine

Tables go to standard output, and as JSON to bench/results/.
NODE_20, NODE_22, NODE_24 and NODE_26 name Node binaries to use in place of the official Linux x64 builds.`;

const chosen = requestedSuites.includes('all') ? suites : requestedSuites;
const unknown = chosen.find((name) => !suites.includes(name));
if (options.help) {
  console.log(usage);
} else if (unknown) {
  console.error(`There is no suite named ${unknown}.\n\n${usage}`);
  process.exitCode = 1;
} else {
  await setUp();
  for (const name of chosen) await import(`./${name}.js`);
}
