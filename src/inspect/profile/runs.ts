import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { plainError } from '../../host/errors.js';
import { INSTRUCTIONS_VARIABLE, type Instructions, type Recording, unpack } from './recording.js';
import type { Runs } from './summary.js';

export interface Plan {
  /** The entry and its arguments. */
  readonly command: readonly string[];
  /** The recorder's bundle, and Corelode's preload. */
  readonly recorder: string;
  readonly loader: string;
  readonly settle: number;
  readonly once: boolean;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** How long the app's children get to end by themselves, so that the next run finds their ports free. */
const GRACE = 2000;

/**
 * Runs the app cold, which also makes an image, then warm, then on plain Node: one run for each figure. An app that
 * fails or never settles is not run again. The image goes in a store of its own, and the user's is left alone.
 */
export async function runApp(plan: Plan): Promise<Runs> {
  const folder = mkdtempSync(join(tmpdir(), 'corelode-profile-'));
  try {
    const { recording: cold, exitCode, signal } = await runOnce(plan, folder, 'cold');
    if (cold === undefined) {
      const cause = signal === null ? `exited with code ${exitCode}` : `was ended by ${signal}`;
      throw plainError('ERR_CORELODE_NO_PROFILE', `${plan.command[0]} ${cause} before it could hand back a profile`);
    }
    if (plan.once || exitCode !== 0 || cold.ending === 'busy') return { cold, exitCode };
    // A run that ends differently did other work, so its time says nothing. TypeScript on plain Node 20 is one.
    const again = async (name: 'warm' | 'plain'): Promise<Recording | undefined> => {
      const run = await runOnce(plan, folder, name);
      return run.exitCode === 0 && run.recording?.ending === cold.ending ? run.recording : undefined;
    };
    return { cold, exitCode, warm: await again('warm'), plain: await again('plain') };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function runOnce(
  { command, recorder, loader, settle }: Plan,
  folder: string,
  name: 'cold' | 'warm' | 'plain',
): Promise<{ recording: Recording | undefined; exitCode: number; signal: string | null }> {
  const output = join(folder, `${name}.json`);
  const instructions: Instructions = { output, loader: name === 'plain' ? undefined : loader, settle };
  const shown = name === 'cold' ? 2 : 'ignore';
  const child = spawn(process.execPath, ['--require', recorder, ...command], {
    env: {
      ...process.env,
      [INSTRUCTIONS_VARIABLE]: JSON.stringify(instructions),
      CORELODE_CACHE_DIR: join(folder, 'images'),
      // Plain stays plain when NODE_OPTIONS holds the preload.
      CORELODE_DISABLE: name === 'plain' ? '1' : undefined,
    },
    // Standard output is the report's, so the app's goes with its errors, and only the first time.
    stdio: ['ignore', shown, shown],
    // A process group of its own, so that whatever the app starts can be stopped with it.
    detached: process.platform !== 'win32',
  });

  let interrupted: string | undefined;
  const interrupt = (signal: string): void => {
    interrupted = signal;
    signalGroup(child, 'SIGKILL');
  };
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  const [exitCode, signal] = (await once(child, 'exit')) as [number | null, string | null];
  signalGroup(child, 'SIGTERM');
  for (let waited = 0; waited < GRACE && signalGroup(child, 0); waited += 20) await sleep(20);
  signalGroup(child, 'SIGKILL');
  for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  if (interrupted !== undefined) throw plainError('ERR_CORELODE_NO_PROFILE', `stopped by ${interrupted}`);

  const recording = existsSync(output) ? unpack(JSON.parse(readFileSync(output, 'utf8'))) : undefined;
  return { recording, exitCode: exitCode ?? 1, signal };
}

/** Whether any process was left to receive it. */
function signalGroup(child: ChildProcess, signal: NodeJS.Signals | 0): boolean {
  if (process.platform === 'win32') return child.kill(signal);
  try {
    return process.kill(-(child.pid as number), signal);
  } catch {
    return false;
  }
}
