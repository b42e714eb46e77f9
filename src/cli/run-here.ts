import { Module } from 'node:module';
import { resolve } from 'node:path';
import { running, takeOver } from '../boot/start.js';

/** What a command calls to have `[entry, ...args]` run in its process, with these of Node's flags. */
export type RunHere = (program: string[], flags?: string[]) => void;

/** Runs an entry in this process, as if Node had been started for it. */
export function runHere(self: NodeJS.Module, dist: string, [entry, ...args]: string[], lateFlags: string[] = []): void {
  process.argv.splice(1, Number.POSITIVE_INFINITY, resolve(entry as string), ...args);
  Reflect.deleteProperty(process, 'mainModule');
  Reflect.deleteProperty(self.require, 'main');
  const wasPreloaded = running() !== undefined || process.env.NODE_OPTIONS?.includes('register.cjs') === true;
  const flags = `${process.env.NODE_OPTIONS} ${process.execArgv.join(' ')}`;
  const hasImports = ['--import', '--loader', '--experimental-loader'].some((flag) => flags.includes(flag));
  const loader = takeOver(self, dist, hasImports);
  if (loader) loader.launch(!wasPreloaded, lateFlags);
  else Module.runMain(process.argv[1]);
}
