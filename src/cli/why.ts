import { fstatSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { disk } from '../files/disk.js';
import { plainError } from '../host/errors.js';
import { paint } from '../inspect/terminal.js';
import { explain } from '../inspect/why/explain.js';
import { view } from '../inspect/why/view.js';

const HELP = `Usage: corelode why <identifier> [options]

Shows each step of a resolution, and the cause and the fix if it fails. Exits 1 if it fails.

  --from <file>            The file, or folder, that asks (default: this folder)
  --import                 Follow the rules of import, not of require
  -C, --conditions <name>  Add a condition, as Node's flag does
  --json                   Print only JSON`;

/** More than this may not fit a pipe at once, and needs the stream's patience. */
const SMALL_OUTPUT = 16_000;

export function main(args: string[]): void {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      from: { type: 'string', default: '.' },
      import: { type: 'boolean' },
      conditions: { type: 'string', short: 'C', multiple: true, default: [] },
      json: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) {
    console.log(HELP);
    return;
  }
  const [identifier, ...extra] = positionals;
  if (!identifier || extra.length > 0) {
    throw plainError('ERR_CORELODE_USAGE', 'name one identifier: corelode why <identifier> [--from <file>]');
  }
  const kind = values.import ? 'import' : 'require';
  const explanation = explain({ identifier, from: asker(values.from), kind, conditions: values.conditions });
  // Setting up `process.stdout` takes longer than most answers, so only a terminal gets it.
  const stream = fstatSync(1).isCharacterDevice() ? process.stdout : undefined;
  const text = `${values.json ? JSON.stringify(explanation, null, 2) : view(explanation, paint(stream ?? {}))}\n`;
  if (stream === undefined && text.length <= SMALL_OUTPUT) writeFileSync(1, text);
  else process.stdout.write(text);
  process.exitCode = explanation.ok ? 0 : 1;
}

/** A module is known by its real path, and that is where its requests start from. The file itself need not exist. */
function asker(from: string): string {
  const path = from.startsWith('file:') ? fileURLToPath(from) : resolve(from);
  const kind = disk.kind(path);
  if (kind !== 'missing') return join(realpathSync(path), kind === 'directory' ? sep : '');
  if (disk.kind(dirname(path)) === 'directory') return join(realpathSync(dirname(path)), basename(path));
  throw plainError('ERR_CORELODE_USAGE', `--from names ${from}, but there is no folder ${dirname(path)}`);
}
