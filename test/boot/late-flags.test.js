import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project, sameAsNode } from '../support/project.js';

const tree = {
  'first.cjs': "console.log('first', module.isPreloading, require('worker_threads').isMainThread);",
  'second.mjs': "await 0; console.log('second');",
  'hooks.mjs': "import { register } from 'node:module'; register('data:text/javascript,'); console.log('hooks');",
  'child.cjs': "console.log('child');",
  'main.cjs': `
    console.log('main', require.main === module, process.sourceMapsEnabled);
    new (require('worker_threads').Worker)('./child.cjs').on('exit', () => require('child_process').fork('child.cjs'));`,
  'pid.cjs': 'console.log(process.pid);',
};

for (const flags of [
  ['-r', './first.cjs'],
  ['--import=./second.mjs', '--require', './first.cjs', '--enable-source-maps'],
  ['--import', './hooks.mjs', '--import', './second.mjs'],
]) {
  test(`${flags.join(' ')} needs no second process, and reaches workers and forks`, (t) => {
    const app = project(t, tree);
    sameAsNode(app, [...flags, 'main.cjs']);
    const { stdout, pid } = app.corelode([...flags, 'pid.cjs']);
    assert.equal(stdout.trim().split('\n').at(-1), String(pid));
  });
}

test('--import still runs when Node has had the ES modules from the start', (t) => {
  const app = project(t, tree);
  sameAsNode(app, ['--import', './second.mjs', 'child.cjs'], { env: { NODE_V8_COVERAGE: app.path('coverage') } });
});

test('a worker that its process ends soon after it has loaded still gets an image', (t) => {
  const app = project(t, {
    'worker.cjs':
      "setTimeout(() => require('worker_threads').parentPort.postMessage(1), 120); setInterval(() => {}, 1e3);",
    'main.cjs': "new (require('worker_threads').Worker)('./worker.cjs').on('message', () => process.exit());",
  });
  app.corelode(['main.cjs']);
  assert.match(app.corelode(['cache', 'list']).stdout, /worker\.cjs/);
});
