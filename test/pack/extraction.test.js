import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Extractor } from '../../build/boot/pack/extract.js';
import { ArchiveFiles } from '../../build/files/archive-files.js';
import { disk } from '../../build/files/disk.js';
import { archiveBytes, itemsOf, openArchive } from '../support/archives.js';
import { project } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

const TREE = { 'bin/tool.sh': 'echo', 'lib/large.so': 'L'.repeat(400_000), 'lib/alias.so': { link: 'large.so' } };

async function extractorOf(tree, ...places) {
  const archive = openArchive(await archiveBytes(itemsOf(tree, 'app/')));
  return new Extractor(new ArchiveFiles(archive, 'app', '/pack', disk), 'id', () => places);
}

function assertWhole(root) {
  assert.equal(fs.readFileSync(join(root, 'bin/tool.sh'), 'utf8'), TREE['bin/tool.sh']);
  assert.equal(fs.statSync(join(root, 'bin/tool.sh')).mode & 0o777, 0o755);
  assert.ok(fs.readFileSync(join(root, 'lib/alias.so'), 'utf8') === TREE['lib/large.so']);
}

test('a copy is reused while it is sound, and replaced when it is not', async (t) => {
  const extractor = await extractorOf(TREE, project(t).cache);
  const root = extractor.extract('/pack');
  const large = join(root, 'lib/large.so');
  const { ino, mtime } = fs.statSync(large);
  extractor.extract('/pack');
  assert.equal(fs.statSync(large).ino, ino);

  const spoilers = [
    () => fs.writeFileSync(large, 'M'.repeat(400_000)),
    () => fs.truncateSync(large, 10),
    () => fs.writeFileSync(join(root, 'bin/tool.sh'), 'exit') ?? fs.utimesSync(join(root, 'bin/tool.sh'), mtime, mtime),
    () => fs.chmodSync(join(root, 'bin/tool.sh'), 0o644),
    () => fs.rmSync(join(root, 'lib/alias.so')) ?? fs.symlinkSync('../bin/tool.sh', join(root, 'lib/alias.so')),
    () => fs.rmSync(large) ?? fs.mkdirSync(large),
    () => fs.rmSync(join(root, 'lib'), { recursive: true }) ?? fs.symlinkSync('bin', join(root, 'lib')),
  ];
  for (const spoil of spoilers) {
    spoil();
    assertWhole(extractor.extract('/pack'));
  }
});

test('a folder that is open to others or cannot be made is passed over', async (t) => {
  const app = project(t, { file: '', 'open/x': '' });
  fs.chmodSync(app.path('open'), 0o777);
  const unusable = [app.path('file/sub'), app.path('open')];
  assert.ok((await extractorOf(TREE, ...unusable, app.cache)).extract('/pack').startsWith(app.cache));
  assert.equal(fs.statSync(app.cache).mode & 0o777, 0o700);
  const extractor = await extractorOf(TREE, ...unusable);
  assert.throws(() => extractor.extract('/pack'), {
    code: 'ERR_CORELODE_PACK_EXTRACT',
    message: /not private.*TMPDIR/s,
  });
});

test('no arrangement of links writes or leads outside the folder', async (t) => {
  const app = project(t, { 'outside/kept.txt': 'kept' });
  const targets = [
    '.',
    '..',
    '../..',
    '../../../../app/outside',
    app.path('outside'),
    '/pack/a',
    'a',
    '../b',
    'a/b/..',
  ];
  for (const random of randomRuns(40)) {
    const tree = { 'a/kept.txt': 'packed', 'b/kept.txt': 'packed' };
    for (const name of ['l', 'a/l', 'a/b', 'b/a', 'b/l']) tree[name] = { link: random.pick(targets) };
    const root = (await extractorOf(tree, app.cache)).extractAll(random.shuffled(['/pack', '/pack/a/l/kept.txt']));
    for (const name of Object.keys(tree).filter((each) => fs.existsSync(join(root, each)))) {
      assert.ok(fs.realpathSync(join(root, name)).startsWith(root), `${random.label}: ${name}`);
    }
    assert.deepEqual(fs.readdirSync(app.base).sort(), ['app', 'cache'], random.label);
    assert.deepEqual(fs.readdirSync(app.path('outside')), ['kept.txt'], random.label);
    assert.equal(fs.readFileSync(app.path('outside/kept.txt'), 'utf8'), 'kept', random.label);
    fs.rmSync(app.cache, { recursive: true });
  }
});

test('a process killed at any step leaves no part of a file in place, and the next one finishes', async (t) => {
  const url = (path) => JSON.stringify(new URL(path, import.meta.url).href);
  const app = project(t, {
    'extract.mjs': `
      import fs from 'node:fs';
      import { syncBuiltinESMExports } from 'node:module';
      let steps = Number(process.argv[2]);
      for (const name of ['mkdirSync', 'writeFileSync', 'chmodSync', 'utimesSync', 'renameSync', 'symlinkSync']) {
        const original = fs[name];
        fs[name] = (path, data, ...rest) => {
          if (steps-- > 0) return original(path, data, ...rest);
          if (name === 'writeFileSync') original(path, data.slice(0, data.length / 2), ...rest);
          process.kill(process.pid, 'SIGKILL');
        };
      }
      syncBuiltinESMExports();
      const { Extractor } = await import(${url('../../build/boot/pack/extract.js')});
      const { ArchiveFiles } = await import(${url('../../build/files/archive-files.js')});
      const { archiveBytes, itemsOf, openArchive } = await import(${url('../support/archives.js')});
      const archive = openArchive(await archiveBytes(itemsOf(${JSON.stringify(TREE)}, 'app/')));
      new Extractor(new ArchiveFiles(archive, 'app', '/pack'), 'id', () => [process.env.CORELODE_CACHE_DIR]).extract('/pack');`,
  });
  const extractor = await extractorOf(TREE, app.cache);
  let steps = 0;
  for (; app.node(['extract.mjs', String(steps)]).signal === 'SIGKILL'; steps++) {
    for (const name of ['bin/tool.sh', 'lib/large.so']) {
      const path = join(app.cache, 'id/files', name);
      assert.ok(!fs.existsSync(path) || fs.readFileSync(path, 'utf8') === TREE[name], `${name} after ${steps} steps`);
    }
    assertWhole(extractor.extract('/pack'));
    fs.rmSync(app.cache, { recursive: true });
  }
  assert.ok(steps > 10);
  assertWhole(join(app.cache, 'id/files'));
});
