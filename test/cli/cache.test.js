import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { filesIn, imagesIn } from '../support/image.js';
import { printed } from '../support/oracle.js';
import { project } from '../support/project.js';

test("the store is in CORELODE_CACHE_DIR, or else the platform's cache folder", {
  skip: process.platform !== 'linux',
}, (t) => {
  const app = project(t, { 'main.js': '' });
  const HOME = join(app.base, 'home');
  for (const [env, folder] of [
    [{ CORELODE_CACHE_DIR: 'near by' }, app.path('near by')],
    [{ CORELODE_CACHE_DIR: '', XDG_CACHE_HOME: join(app.base, 'xdg') }, join(app.base, 'xdg/corelode')],
    [{ CORELODE_CACHE_DIR: '', XDG_CACHE_HOME: '', HOME }, join(HOME, '.cache/corelode')],
  ]) {
    printed(app.corelode(['cache', 'dir'], { env }), `${folder}\n`);
    app.corelode(['main.js'], { env });
    assert.equal(imagesIn(folder).length, 1);
  }
});

test("list names each image's entry, and clear removes only the store's own files", (t) => {
  const app = project(t, { 'one.js': '', 'two.js': '' });
  for (const action of ['list', 'clear']) assert.equal(app.corelode(['cache', action]).status, 0);
  for (const entry of ['one.js', 'two.js']) app.corelode([entry]);
  app.write({ '../cache/notes.txt': 'mine' });

  const { stdout } = app.corelode(['cache', 'list']);
  for (const entry of ['one.js', 'two.js']) assert.ok(stdout.includes(app.path(entry)), stdout);
  assert.equal(app.corelode(['cache', 'clear']).status, 0);
  assert.deepEqual(readdirSync(app.cache), ['notes.txt']);
});

test('an unknown action is refused with the choices', (t) => {
  const { stderr, status } = project(t).corelode(['cache', 'purge']);
  assert.match(stderr, /dir.*list.*clear/s);
  assert.equal(status, 1);
});

const padded = (megabytes) => `console.log(1); // ${'.'.repeat(megabytes * 2 ** 20)}`;

test('a full store loses its least recently used image', (t) => {
  const app = project(t, { 'a.js': padded(2), 'b.js': padded(2), 'c.js': padded(2) });
  const env = { CORELODE_CACHE_SIZE: '5.5' };
  for (const entry of ['a.js', 'b.js', 'a.js', 'c.js']) printed(app.corelode([entry], { env }), '1\n');
  assert.deepEqual(
    imagesIn(app.cache)
      .map((path) => basename(path)[0])
      .sort(),
    ['a', 'c'],
  );
  assert.ok(filesIn(app.cache).reduce((sum, path) => sum + statSync(path).size, 0) <= 5.5 * 2 ** 20);
});

test('an image past the limit is skipped, and costs the store nothing', (t) => {
  const app = project(t, { 'small.js': padded(0), 'large.js': padded(4) });
  const env = { CORELODE_CACHE_SIZE: '3' };
  app.corelode(['small.js'], { env });
  const [small] = imagesIn(app.cache);
  printed(app.corelode(['large.js'], { env }), '1\n');
  assert.deepEqual(imagesIn(app.cache), [small]);
  assert.match(app.corelode(['large.js'], { env: { ...env, NODE_DEBUG: 'corelode' } }).stderr, /could not save.*over/);
});
