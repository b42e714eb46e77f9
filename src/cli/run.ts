import { join } from 'node:path';
import { isWanted } from '../boot/start.js';
import { main as help } from './help.js';
import { replaceProcess } from './replace-process.js';
import type { RunHere } from './run-here.js';

const WITH_VALUE = ['-r', '--require', '--import'];

export function main(args: string[], runHere: RunHere): void | Promise<void> {
  if (args[0] === '--help' || args[0] === '-h') return help();
  const flags = args.slice(0, countLateFlags(args));
  const program = args.slice(flags.length);
  const mayRunHere = flags.length === 0 || (isWanted() && process.execArgv.length === 0 && !process.env.NODE_OPTIONS);
  if (mayRunHere && program[0] !== undefined && !program[0].startsWith('-')) return runHere(program, flags);
  // Node reads its other flags only as it starts.
  const preload = join(__dirname, '..', 'register.cjs');
  const nodeArgs = [...process.execArgv, '--require', preload, ...args];
  return replaceProcess(process.execPath, nodeArgs, { ...process.env, CORELODE_HINTS: '1' });
}

/** How many of the first arguments are flags that a running process can still obey. */
function countLateFlags(args: readonly string[]): number {
  for (let count = 0; ; ) {
    const arg = args[count] ?? '';
    if (WITH_VALUE.includes(arg)) count += 2;
    else if (arg === '--enable-source-maps' || arg.startsWith('--require=') || arg.startsWith('--import=')) count += 1;
    else return count;
  }
}
