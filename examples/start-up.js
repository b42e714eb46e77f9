// Starts a real NestJS app under plain Node, then under Corelode with no image, then from the image.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const entry = 'workloads/cjs/nest.js';
const store = mkdtempSync(join(tmpdir(), 'corelode-example-'));
const { NODE_EXTRA_CA_CERTS, ...env } = process.env;

function show(title, args, starts) {
  const runs = Array.from({ length: starts }, () => {
    const began = performance.now();
    const options = { cwd: root, env: { ...env, CORELODE_CACHE_DIR: store }, encoding: 'utf8' };
    const { stdout, stderr, status } = spawnSync(process.execPath, args, options);
    if (status !== 0) throw new Error(`${title} failed:\n${stderr}`);
    return { ms: performance.now() - began, stdout };
  });
  const { ms, stdout } = runs.sort((a, b) => a.ms - b.ms)[starts >> 1];
  console.log(`${title.padEnd(48)}${ms.toFixed(0).padStart(5)} ms   ${stdout.trim()}`);
}

try {
  show(`node ${entry}`, [entry], 5);
  show(`corelode ${entry} (first start)`, ['dist/corelode.cjs', entry], 1);
  show(`corelode ${entry}`, ['dist/corelode.cjs', entry], 5);
} finally {
  rmSync(store, { recursive: true });
}
