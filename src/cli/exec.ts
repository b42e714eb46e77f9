import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { disk } from '../files/disk.js';
import { plainError } from '../host/errors.js';
import { nodeModulePaths } from '../resolve/module-paths.js';
import { replaceProcess } from './replace-process.js';
import type { RunHere } from './run-here.js';

const USAGE = `Usage: corelode exec <bin> [args]

Runs a tool from node_modules/.bin or the PATH, and the Node processes that it starts, under Corelode.
`;

export function main([name, ...args]: string[], runHere: RunHere): void | Promise<void> {
  if (name === '--help' || name === '-h') return void process.stdout.write(USAGE);
  if (name === undefined) throw plainError('ERR_CORELODE_USAGE', `name a tool to run.\n\n${USAGE}`);
  const { env } = process;
  const local = nodeModulePaths(process.cwd())
    .map((folder) => join(folder, '.bin'))
    .filter((folder) => disk.kind(folder) === 'directory');
  const folders = [...local, ...(env.PATH?.split(delimiter) ?? [])];
  const candidates = /[/\\]/.test(name) ? [resolve(name)] : folders.map((folder) => resolve(folder, name));
  const bin = candidates.find((path) => disk.kind(path) === 'file');
  if (bin === undefined) {
    throw plainError(
      'ERR_CORELODE_NO_BIN',
      `there is no "${name}" in node_modules/.bin or on the PATH. Is it installed?`,
    );
  }
  env.PATH = folders.join(delimiter);
  const preload = join(__dirname, '..', 'register.cjs');
  env.NODE_OPTIONS = `--require "${preload.replace(/["\\]/g, '\\$&')}" ${env.NODE_OPTIONS ?? ''}`.trim();
  const script = nodeScriptOf(bin);
  return script === undefined ? replaceProcess(bin, args, env) : runHere([script, ...args]);
}

/** The script to run in this process, if `bin` asks for nothing but Node. */
function nodeScriptOf(bin: string): string | undefined {
  const head = Buffer.alloc(128);
  const file = openSync(bin, 'r');
  readSync(file, head);
  closeSync(file);
  if (/^#!\s*(\S*\/env\s+node|\S*\/node)[ \t]*\r?\n/.test(head.toString())) return bin;
  if (process.platform !== 'win32') return undefined;
  // On Windows a package's bin is a shell script that names the real one.
  const target = /"\$basedir\/([^"]+)"\s+"\$@"/.exec(readFileSync(bin, 'utf8'))?.[1];
  return target && resolve(dirname(bin), target);
}
