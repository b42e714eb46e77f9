import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { project, root } from '../support/project.js';
import { SHOP } from '../support/shop.js';

const read = (path) => readFileSync(join(root, path), 'utf8');

for (const page of ['explaining', 'how-node-loads']) {
  const blocks = [...read(`docs/${page}.md`).matchAll(/```console\n(.*?)```/gs)];
  const examples = blocks.flatMap(([, block]) => block.split(/^\$ /m).slice(1));
  assert.ok(examples.length > 0);
  for (const example of examples) {
    const [, line, shown] = /(.*?)\n(.*)/s.exec(example);
    test(`${page}: ${line}`, (t) => {
      const app = project(t, SHOP);
      const [program, ...args] = line.replaceAll("'", '').split(' ');
      const printed = program === 'cat' ? SHOP[args[0]] : app[program](args).stdout;
      // An example that ends in an ellipsis goes on with figures that vary.
      assert.equal(shown.endsWith('\n…\n') ? `${printed.slice(0, shown.length - 2)}…\n` : printed, shown);
    });
  }
}

test('every cause of a failure is in the table of them', () => {
  const source = readdirSync(join(root, 'src/inspect/why')).filter(
    (name) => name.endsWith('-faults.ts') || name === 'spelling.ts',
  );
  const causes = source.flatMap((name) =>
    [...read(`src/inspect/why/${name}`).matchAll(/cause: '([\w-]+)'/g)].map(([, cause]) => cause),
  );
  assert.deepEqual(
    causes.filter((cause) => !read('docs/explaining.md').includes(`\`${cause}\``)),
    [],
  );
});
