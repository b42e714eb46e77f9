import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { install, root } from '../../scripts/set-up.js';

export { root };
export const bin = join(root, 'dist/corelode.cjs');
export const preload = join(root, 'dist/register.cjs');

/** Installs a folder's locked packages, and returns its full path. */
function installed(folder) {
  install(folder);
  return join(root, folder);
}

export const workloads = () => installed('workloads');
export const peers = (suite) => installed(`bench/peers/${suite}`);

/** The path of the official build of Node 20, 22, 24 or 26. */
export const node = (major) =>
  process.env[`NODE_${major}`] ?? join(installed('scripts/nodes'), `node_modules/node-${major}/bin/node`);

const base = realpathSync(mkdtempSync(join(tmpdir(), 'corelode-bench-')));
process.on('exit', () => rmSync(base, { recursive: true, force: true }));

/** A new folder holding `files`, a record of texts by relative path. It is removed at exit. */
export function scratch(files = {}) {
  const dir = mkdtempSync(join(base, 'd'));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

/** Waits until the files just written are old enough for their stamps to vouch for them, as an installed app's are. */
export const age = () => setTimeout(3200);
