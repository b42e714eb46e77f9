import { join } from 'node:path';
import { main as help } from './help.js';
import { replaceProcess } from './replace-process.js';

export function main(args: string[], runHere: (args: string[]) => void): void | Promise<void> {
  const [first] = args;
  if (first === '--help' || first === '-h') return help();
  if (first !== undefined && !first.startsWith('-')) return runHere(args);
  // Node reads its flags only as it starts.
  const preload = join(__dirname, '..', 'register.cjs');
  const flags = [...process.execArgv, '--require', preload];
  return replaceProcess(process.execPath, [...flags, ...args], { ...process.env, CORELODE_HINTS: '1' });
}
