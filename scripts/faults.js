// The seeded tests at length. CORELODE_FAULT_RUNS multiplies their runs, and CORELODE_FAULT_SEED repeats a failure.
// Usage: npm run faults [-- <part of a test file's path>...]
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './set-up.js';

const { CORELODE_FAULT_RUNS = '20', CORELODE_FAULT_SEED = String(randomInt(2 ** 31)) } = process.env;
const filters = process.argv.slice(2);
const seeded = readdirSync(join(root, 'test'))
  .flatMap((folder) => readdirSync(join(root, 'test', folder)).map((name) => `test/${folder}/${name}`))
  .filter((file) => file.endsWith('.test.js') && readFileSync(join(root, file), 'utf8').includes('support/seeds.js'))
  .filter((file) => filters.length === 0 || filters.some((part) => file.includes(part)));
if (seeded.length === 0) throw new Error(`No seeded test file matches ${filters.join(' or ')}`);

const { status } = spawnSync(process.execPath, [join(root, 'scripts/test.js'), ...seeded], {
  env: { ...process.env, CORELODE_FAULT_RUNS, CORELODE_FAULT_SEED },
  stdio: 'inherit',
});
console.log(`CORELODE_FAULT_RUNS=${CORELODE_FAULT_RUNS} CORELODE_FAULT_SEED=${CORELODE_FAULT_SEED}`);
process.exitCode = status ?? 1;
