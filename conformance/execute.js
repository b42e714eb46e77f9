import { execFile } from 'node:child_process';

const { NODE_EXTRA_CA_CERTS, NODE_OPTIONS, ...inherited } = process.env;

/** Runs a program to its end, and resolves to `{ ok, output }`. */
export function execute(program, args, { cwd, env }) {
  const settings = { cwd, env: { ...inherited, ...env }, timeout: 120_000, killSignal: 'SIGKILL', maxBuffer: 2 ** 26 };
  return new Promise((resolve) => {
    const child = execFile(program, args, settings, (error, stdout, stderr) =>
      resolve({ ok: !error, output: `${stdout}${stderr}ended with ${child.signalCode ?? child.exitCode}` }),
    );
    child.stdin.end();
  });
}
