import { spawn } from 'node:child_process';
import { plainError } from '../host/errors.js';

const FORWARDED = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'] as const;
/** A terminal sends these to the child as well, and twice would mean something else to many programs. */
const FROM_TERMINAL = new Set(['SIGINT', 'SIGQUIT']);

/** Becomes `program`. Where Node cannot (before 22, on Windows, or with a channel to a parent), it stands in for it. */
export function replaceProcess(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<void> {
  const isWindows = process.platform === 'win32';
  if (process.execve && !isWindows && !process.send) {
    process.removeAllListeners('warning');
    process.execve(program, [program, ...args], env);
  }
  const child = spawn(program, args, { env, stdio: [0, 1, 2, ...(process.send ? ['ipc' as const] : [])] });
  if (process.send) {
    process.on('message', (message, handle) => child.connected && child.send(message as object, handle as never));
    child.on('message', (message, handle) => process.connected && process.send?.(message, handle));
    process.on('disconnect', () => child.connected && child.disconnect());
  }
  for (const signal of isWindows ? (['SIGINT'] as const) : FORWARDED) {
    process.on(signal, () => (FROM_TERMINAL.has(signal) && process.stdin.isTTY) || child.kill(signal));
  }
  return new Promise((_, reject) => {
    child.on('error', ({ message }) => reject(plainError('ERR_CORELODE_SPAWN', `cannot start ${program}: ${message}`)));
    child.on('exit', (code, signal) => {
      if (signal === null) process.exit(code);
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    });
  });
}
