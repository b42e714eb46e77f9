import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { link, project, root } from '../support/project.js';

const tool = (name, args, cwd) =>
  spawnSync(process.execPath, [join(root, 'node_modules/.bin', name), ...args], { cwd, encoding: 'utf8' });

test('the types serve import and require, without @types/node', (t) => {
  const use = `const found: string = createResolver({ conditions: ['a'] }).resolve('a', '/b.js', 'import');
    // @ts-expect-error
    createResolver().resolve('a', '/b.js', 'esm');
    const registry = createRegistry({ mocks: { a: mockFactory((real) => ({ ...real<{ b: 1 }>() })) } });
    registry.watch(({ failure }) => failure?.line?.toFixed());
    // @ts-expect-error
    const text: string = registry.require<number>('a');`;
  const app = project(t, {
    'node_modules/corelode': link(root),
    'tsconfig.json': { compilerOptions: { module: 'nodenext', strict: true, noEmit: true, types: [] } },
    'a.mts': `import { createRegistry, createResolver, mockFactory } from 'corelode'; ${use}`,
    'b.cts': `import corelode = require('corelode'); const { createRegistry, createResolver, mockFactory } = corelode; ${use}`,
  });
  const { status, stdout } = tool('tsc', [], app.dir);
  assert.equal(status, 0, stdout);
});
