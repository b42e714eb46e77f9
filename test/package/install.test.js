import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { printed } from '../support/oracle.js';
import { link, project, root } from '../support/project.js';

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

const APP = {
  'package.json': { name: 'user', private: true },
  'main.js': `import('./lib.mjs').then(({ word }) => console.log(word, require('./kind.ts').Kind[0]));`,
  'lib.mjs': 'export const word = "hello";',
  'kind.ts': 'export enum Kind { World }',
  'library.mjs': `import { createRegistry, createResolver } from 'corelode';
    import { createRequire } from 'node:module';
    console.log(typeof createRegistry, createResolver === createRequire(import.meta.url)('corelode').createResolver);`,
};

function installAndUse(app, source) {
  run(app.dir, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', source);
  for (const start of ['cold', 'warm']) {
    printed(app.node(['node_modules/.bin/corelode', 'main.js']), 'hello World\n', start);
    printed(app.node(['-r', 'corelode/register', 'main.js']), 'hello World\n', start);
  }
  assert.notDeepEqual(readdirSync(app.cache), []);
  printed(app.node(['library.mjs']), 'function true\n');
}

/** The working tree's files in a new folder, since packing rebuilds dist/, which other tests are using. */
function checkout(app) {
  const copy = join(app.base, 'corelode');
  const files = run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, file), join(copy, file), { recursive: true });
  }
  return copy;
}

test('installed from a git URL into an empty project, it runs an app', (t) => {
  const app = project(t, APP);
  const copy = checkout(app);
  run(copy, 'git', 'init');
  run(copy, 'git', 'add', '.');
  run(
    copy,
    'git',
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '-m',
    'Test',
  );
  installAndUse(app, `git+file://${copy}`);
});

test('the tarball of npm pack', async (t) => {
  const app = project(t, APP);
  const copy = checkout(app);
  app.write({ '../corelode/node_modules': link(join(root, 'node_modules')) });
  const tarball = join(copy, run(copy, 'npm', 'pack', '--silent').trim().split('\n').at(-1));

  await t.test('runs an app once installed', () => installAndUse(app, tarball));
  await t.test('passes publint', () => run(root, 'node_modules/.bin/publint', 'run', tarball, '--strict'));
  await t.test('has types that resolve', () => run(root, 'node_modules/.bin/attw', tarball, '--no-definitely-typed'));
});
