import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { disk } from '../files/disk.js';
import { codedError } from '../host/errors.js';
import { placeOfPayload } from '../pack/container.js';
import { type Job, pack } from '../pack/pack.js';
import { listing } from '../pack/report.js';

const HELP = `Usage: corelode pack <entry> -o <output> [options] [-- <arguments for --train and --verify>]
       corelode pack --list <entry or pack>

Writes an app, its packages and its files as one script for Node, or as one executable.

  -o, --output <file>      Where to write it. Name a script .cjs.
  --exe                    Write an executable, made from the running Node.
  --node <path>            Make it from this Node instead.
  --include <what>         Also pack a file, folder, glob or package. A secret has to be named itself.
  --exclude <what>         Leave out a file, folder, glob or package.
  --core <name>=<file>     Add a JavaScript core module.
  --binding <name>=<path>  Add a built-in: a .node file, or a folder with a binding.gyp.
  --train                  Run the app once, and keep the code that its start compiles.
  --verify                 Run the original and the pack, and fail unless output and exit code agree.
  --list                   Show what is in the pack, its size, and why.`;

const OPTIONS = {
  output: { type: 'string', short: 'o' },
  exe: { type: 'boolean' },
  node: { type: 'string' },
  include: { type: 'string', multiple: true },
  exclude: { type: 'string', multiple: true },
  core: { type: 'string', multiple: true },
  binding: { type: 'string', multiple: true },
  train: { type: 'boolean' },
  verify: { type: 'boolean' },
  list: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

export async function main(args: string[]): Promise<void> {
  const split = args.includes('--') ? args.indexOf('--') : args.length;
  const { values, positionals } = parseArgs({ args: args.slice(0, split), options: OPTIONS, allowPositionals: true });
  if (values.help) return console.log(HELP);
  const [entry] = positionals;
  if (entry === undefined || positionals.length > 1) {
    const glob = positionals.length > 1 ? ' Put a glob in quotes, so that the shell leaves it alone.' : '';
    throw usage(`Give one entry, as in: corelode pack app.js -o app.cjs.${glob}`);
  }
  const packed = disk.kind(entry) === 'file' ? placeOfPayload(entry) : undefined;
  if (packed && values.list) return console.log(listing(packed));
  if (packed) throw usage(`${entry} is already a pack. Give the app's own entry, or add --list to see what is in it.`);
  if (!values.output && !values.list)
    throw usage(`Say where to write the pack, as in: -o ${values.exe ? 'app' : 'app.cjs'}`);

  const job: Job = {
    entry,
    output: values.output,
    node: values.node ?? (values.exe ? process.execPath : undefined),
    includes: values.include ?? [],
    excludes: values.exclude ?? [],
    core: pairs('--core', values.core),
    bindings: pairs('--binding', values.binding),
    train: values.train === true,
    verify: values.verify === true,
    list: values.list === true,
    appArguments: args.slice(split + 1),
  };
  console.log((await pack(job, dirname(__dirname))).join('\n'));
}

function pairs(flag: string, given: string[] = []): Map<string, string> {
  const found = new Map<string, string>();
  for (const pair of given) {
    const [, name, path] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (name === undefined || path === undefined)
      throw usage(`${flag} takes a name and a path, as in: ${flag} name=path`);
    if (found.has(name)) throw usage(`${flag} ${name} is given twice.`);
    found.set(name, path);
  }
  return found;
}

function usage(message: string): Error {
  return codedError('ERR_CORELODE_USAGE', message);
}
