import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { codedError } from '../host/errors.js';

export interface Outcome {
  readonly stdout: string;
  readonly stderr: string;
  /** An exit code, a signal's name, or `running` for a program that had to be stopped. */
  readonly end: number | string;
}

const MOST_OUTPUT = 64 * 1024 * 1024;
const GRACE = 2000;

/** Runs a command with no input. A server never ends, so it is stopped after `seconds`. */
export async function runOnce(command: readonly string[], env: NodeJS.ProcessEnv, seconds: number): Promise<Outcome> {
  const child = spawn(command[0] as string, command.slice(1), { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      if (output[name].length < MOST_OUTPUT) output[name] += text;
    });
  }
  const stop = setTimeout(() => child.kill(), seconds * 1000);
  const force = setTimeout(
    () => {
      child.kill('SIGKILL');
      // Its own children may still hold these open.
      child.stdout.destroy();
      child.stderr.destroy();
    },
    seconds * 1000 + GRACE,
  );
  try {
    const [code, signal] = await once(child, 'close');
    return { ...output, end: child.killed ? 'running' : (code ?? signal) };
  } finally {
    clearTimeout(stop);
    clearTimeout(force);
  }
}

/** Throws unless the two agree. `translate` puts the original's paths as the pack has them. */
export function expectSame(original: Outcome, packed: Outcome, translate: (text: string) => string): void {
  const fail = (difference: string): never => {
    const stderr =
      packed.stderr === '' ? '' : `\nThe pack's standard error:\n${packed.stderr.slice(0, 4000).trimEnd()}`;
    const message = `The pack differs from the original, so it was not written. ${difference}${stderr}`;
    throw codedError('ERR_CORELODE_PACK_VERIFY', message);
  };
  if (original.end !== packed.end) fail(`The original ${endOf(original)} and the pack ${endOf(packed)}.`);
  // Node's report of a fatal error shows the loader's own frames.
  for (const stream of original.end === 0 ? (['stdout', 'stderr'] as const) : (['stdout'] as const)) {
    const [wanted = [], found = []] = [original, packed].map((outcome) =>
      translate(outcome[stream])
        .replace(/^\(node:\d+\)/gm, '(node)')
        .split('\n')
        .filter((line) => stream === 'stdout' || !/^\s+at |^\(Use `/.test(line)),
    );
    const at = [...wanted, undefined].findIndex((line, index) => line !== found[index]);
    if (at === -1) continue;
    fail(`Line ${at + 1} of ${stream}:\n  original: ${wanted[at] ?? '(ends)'}\n  pack:     ${found[at] ?? '(ends)'}`);
  }
}

export function endOf({ end }: Outcome): string {
  if (end === 'running') return 'kept running';
  return typeof end === 'number' ? `exited with code ${end}` : `was ended by ${end}`;
}
