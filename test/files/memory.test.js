import assert from 'node:assert/strict';
import { test } from 'node:test';
import { disk } from '../../build/files/disk.js';
import { MemoryFiles } from '../../build/files/memory.js';
import { link, project } from '../support/project.js';

test('files in memory answer as the same files on disk do', (t) => {
  const links = { near: 'a/b.js', folder: 'a', chain: 'folder/b.js', dangling: 'nowhere', loop: 'loop' };
  const treeWith = (makeLink) => [
    ['a/b.js', 'text'],
    ...Object.entries(links).map(([name, to]) => [name, makeLink(to)]),
  ];
  const app = project(t, Object.fromEntries(treeWith(link)));
  const memory = new MemoryFiles();
  for (const [name, entry] of treeWith((to) => ({ link: to }))) memory.write(app.path(name), entry);
  const answer = (files, question, name) => {
    try {
      const result = files[question](app.path(name));
      return question === 'stamp' ? result?.kind : result;
    } catch (error) {
      return error.code;
    }
  };
  for (const name of ['', 'a', 'a/b.js', 'folder/b.js', 'absent', ...Object.keys(links)]) {
    for (const question of ['kind', 'stamp', 'readText', 'readLink', 'readDirectory']) {
      assert.deepEqual(answer(memory, question, name), answer(disk, question, name), `${question} of ${name}`);
    }
  }
});

test('laid over the disk, memory hides files, merges folders and is reached through symlinks', (t) => {
  const app = project(t, { 'real/a.js': 'disk', alias: link('real') });
  const files = new MemoryFiles(
    { [app.path('alias/a.js')]: 'memory', [app.path('real/new/b.js')]: 'b' },
    { under: disk },
  );
  assert.equal(files.readText(app.path('real/a.js')), 'memory');
  assert.equal(files.readText(app.path('alias/new/b.js')), 'b');
  assert.deepEqual(files.readDirectory(app.path('alias')), ['a.js', 'new']);
  const before = files.stamp(app.path('real/a.js'));
  files.write(app.path('real/a.js'), 'MEMORY');
  assert.notDeepEqual(files.stamp(app.path('real/a.js')), before);
  files.remove(app.path('real/a.js'));
  assert.equal(files.readText(app.path('real/a.js')), 'disk');
});
