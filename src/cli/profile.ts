import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { plainError } from '../host/errors.js';
import { html } from '../inspect/profile/html.js';
import { runApp } from '../inspect/profile/runs.js';
import { summarise } from '../inspect/profile/summary.js';
import { view } from '../inspect/profile/view.js';
import { paint } from '../inspect/terminal.js';

const HELP = `Usage: corelode profile <entry> [options] [-- <arguments for the app>]

Shows where start-up time goes. The app runs three times: cold, warm and on plain Node.
Each run lasts until the app exits or its start-up settles.

  --html <file>   Also write a report to open in a browser
  --json          Print only JSON
  --once          Run the app once, and leave out the comparison
  --settle <ms>   How long a server must be quiet before it is stopped (default 1000)`;

export async function main(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      html: { type: 'string' },
      json: { type: 'boolean' },
      once: { type: 'boolean', default: false },
      settle: { type: 'string', default: '1000' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return console.log(HELP);
  const [entry] = positionals;
  if (!entry) throw plainError('ERR_CORELODE_USAGE', 'name the file that starts the app: corelode profile <entry>');
  const settle = Number(values.settle);
  if (!(settle >= 1 && settle < 2 ** 31)) {
    throw plainError('ERR_CORELODE_USAGE', `--settle takes a number of milliseconds, not '${values.settle}'`);
  }

  const inDist = (name: string): string => join(__dirname, '..', name);
  const runs = await runApp({
    command: positionals,
    recorder: inDist('inspect/recorder.cjs'),
    loader: inDist('register.cjs'),
    settle,
    once: values.once,
  });
  const profile = summarise(runs, entry, process.cwd());
  if (profile.modules.length === 0 && profile.exitCode !== 0)
    throw plainError('ERR_CORELODE_NO_PROFILE', `no module was loaded from ${entry}`);

  const { stdout } = process;
  const screen = { columns: stdout.columns || 100, rows: stdout.rows || 30 };
  console.log(values.json ? JSON.stringify(profile, null, 2) : view(profile, screen, paint(stdout)));
  if (values.html !== undefined) {
    const asset = (name: string): string => readFileSync(inDist(`inspect/${name}`), 'utf8');
    mkdirSync(dirname(values.html), { recursive: true });
    writeFileSync(values.html, html(profile, { script: asset('report.js'), style: asset('report.css') }));
  }
  process.exitCode = profile.exitCode;
}
