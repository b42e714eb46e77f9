import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project, root } from './project.js';

const folder = join(root, 'test/cases');

/** Every case: `{ name, about, entry, nodeArgs, exit, pack, expected, expectedThen }`. Only some have the last. */
export const cases = readdirSync(folder).map((name) => {
  const read = (file) => readFileSync(join(folder, name, file), 'utf8');
  const expectedThen = existsSync(join(folder, name, 'then.sh')) ? read('expected-then.txt') : undefined;
  return {
    name,
    nodeArgs: [],
    exit: 0,
    ...JSON.parse(read('case.json')),
    expected: read('expected.txt'),
    expectedThen,
  };
});

/** A `project` that holds a copy of the case, already set up. Its `change()` runs the case's then.sh. */
export function caseProject(t, { name }) {
  const app = project(t);
  cpSync(join(folder, name), app.dir, { recursive: true });
  const script = (file) => execFileSync('sh', [file], { cwd: app.dir });
  if (existsSync(app.path('setup.sh'))) script('setup.sh');
  return { ...app, change: () => script('then.sh') };
}
