import { Module } from 'node:module';
import { join } from 'node:path';
import { type RunHere, runHere } from './run-here.js';

const COMMANDS = new Set(['run', 'exec', 'pack', 'why', 'profile', 'graph', 'cache', 'help']);
const ABOUT_CORELODE: Record<string, string> = {
  '--help': 'help',
  '-h': 'help',
  '--version': 'version',
  '-v': 'version',
};

type Main = (args: string[], runHere: RunHere) => void | Promise<void>;

const [first = '', ...rest] = process.argv.slice(2);
const here: RunHere = (program, flags) => runHere(module, __dirname, program, flags);

if (COMMANDS.has(first)) command(first, rest);
else if (Object.hasOwn(ABOUT_CORELODE, first)) command(ABOUT_CORELODE[first] as string, rest);
else if (first === '' || first.startsWith('-')) command('run', process.argv.slice(2));
else here([first, ...rest]);

function command(name: string, args: string[]): void {
  const file = join(__dirname, 'cli', `${name}.cjs`);
  const { main } = module.require(file) as { main: Main };
  let program: Parameters<RunHere> | undefined;
  try {
    main(args, (...given) => {
      program = given;
    })?.catch(report);
  } catch (error) {
    report(error);
  }
  if (program === undefined) return;
  // Outside the `try`, since the program's errors are not the command's.
  delete (Module as unknown as { _cache: Record<string, unknown> })._cache[file];
  here(...program);
}

function report(error: unknown): void {
  if (typeof (error as NodeJS.ErrnoException | undefined)?.code !== 'string') throw error;
  process.stderr.write(`corelode: ${(error as Error).message}\n`);
  process.exitCode = 1;
}
