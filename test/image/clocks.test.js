import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { age, printed } from '../support/oracle.js';
import { project, root } from '../support/project.js';

const skip = process.platform !== 'linux';

/** A project whose `write()` gives a.js a new value of the same length, and whose `check(env)` expects a start to print it. */
function skewed(t, prelude = '') {
  const app = project(t, { 'main.js': `${prelude} console.log(require('./a'));` });
  const LD_PRELOAD = join(app.base, 'skewed-time.so');
  execFileSync('gcc', ['-shared', '-fPIC', join(root, 'test/support/skewed-time.c'), '-o', LD_PRELOAD, '-ldl']);
  let value = 100;
  const write = () => app.write({ 'a.js': `module.exports = ${++value};` });
  const check = (env) => printed(app.corelode(['main.js'], { env: { LD_PRELOAD, ...env } }), `${value}\n`);
  const evaluate = (code, env) => Number(app.node(['-p', code], { env: { LD_PRELOAD, ...env } }).stdout);
  return { ...app, write, check, evaluate };
}

test('edits within one tick of a coarse file system are seen', { skip }, (t) => {
  const app = skewed(t);
  const env = { COARSE_TIMES: '2' };
  assert.equal(app.evaluate(`fs.statSync('main.js').ctimeMs % 2000`, env), 0);
  for (let edit = 0; edit < 8; edit++) {
    app.write();
    // An old modification time, as an archive gives, leaves only the change time to tell.
    if (edit >= 4) utimesSync(app.path('a.js'), 1000, 1000);
    app.check(env);
  }
});

test('edits are seen while the clock jumps back and forth', { skip }, async (t) => {
  const app = skewed(t);
  const year = 365 * 86_400;
  assert.ok(app.evaluate('Date.now()', { CLOCK_SHIFT: -year }) < Date.now() - year * 999);
  app.write();
  await age();
  for (const CLOCK_SHIFT of [0, year, year, -year, -year, 0, year]) {
    app.check({ CLOCK_SHIFT });
    app.write();
    app.check({ CLOCK_SHIFT });
  }
});

test("a program that fakes Date cannot make a young file's stamp trusted", { skip }, (t) => {
  const app = skewed(t, 'Date.now = () => 4e12;');
  for (let edit = 0; edit < 4; edit++) {
    app.write();
    utimesSync(app.path('a.js'), 1000, 1000);
    app.check({ COARSE_TIMES: '2' });
  }
});
