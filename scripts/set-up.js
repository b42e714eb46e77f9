import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '..');

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Installs a folder's locked dependencies unless they are already there. */
export function install(folder) {
  const cwd = join(root, folder);
  if (modified(join(cwd, 'node_modules/.package-lock.json')) >= modified(join(cwd, 'package-lock.json'))) return;
  execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error', { cwd, stdio: ['ignore', 2, 2] });
}

/** Takes a fresh clone to a built package. */
export async function setUp() {
  install('.');
  await import('./build.js');
}
