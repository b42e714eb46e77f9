// Usage: npm test [-- <part of a test file's path>...]. TEST_NODE names another Node to run the tests on.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { install, root, setUp } from './set-up.js';

const NOT_TESTS = new Set(['cases', 'packages', 'support']);

await setUp();
for (const folder of readdirSync(join(root, 'test/packages'))) install(`test/packages/${folder}`);
install('workloads');

const filters = process.argv.slice(2);
const files = readdirSync(join(root, 'test'))
  .filter((folder) => !NOT_TESTS.has(folder))
  .flatMap((folder) => readdirSync(join(root, 'test', folder)).map((name) => `test/${folder}/${name}`))
  .filter((file) => file.endsWith('.test.js') && (filters.length === 0 || filters.some((part) => file.includes(part))));
if (files.length === 0) throw new Error(`No test file matches ${filters.join(' or ')}`);

const node = process.env.TEST_NODE ?? process.execPath;
// Reading extra certificates slows every process that a test starts, and no test uses the network.
const { NODE_EXTRA_CA_CERTS, ...env } = process.env;
const { status } = spawnSync(node, ['--test', '--test-reporter=spec', '--test-concurrency=2', ...files], {
  cwd: root,
  env: { ...env, PATH: dirname(node) + delimiter + env.PATH },
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
