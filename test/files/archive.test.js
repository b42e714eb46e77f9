import assert from 'node:assert/strict';
import { test } from 'node:test';
import { brotliCompressSync, crc32 } from 'node:zlib';
import { ArchiveFiles } from '../../build/files/archive-files.js';
import { MemoryFiles } from '../../build/files/memory.js';
import { archiveBytes, DAMAGED, itemsOf, openArchive } from '../support/archives.js';
import { randomRuns } from '../support/seeds.js';

const NAMES = ['a', 'b c', 'é', '日本', '__proto__', '"', '100% #1', 'x.js', '...'];

function randomTree({ below, pick }) {
  const tree = {};
  for (let count = 1 + below(30); count > 0; count--) {
    const folders = Array.from({ length: below(3) }, () => `${pick(NAMES)}.d`);
    const size = pick([0, 1, 100, 5000, 300_000]);
    tree[[...folders, `${pick(NAMES)}.f`].join('/')] = Buffer.alloc(size, `${below(1e9)}\xff`, 'latin1');
  }
  return tree;
}

const filesIn = (archive) =>
  Object.fromEntries(
    [...archive.walk(archive.root)]
      .filter(([, entry]) => entry.kind === 'file')
      .map(([path, entry]) => [path, archive.bytes(entry)]),
  );

test('any tree comes back as it went in, and always as the same bytes', async () => {
  for (const random of randomRuns(15)) {
    const tree = randomTree(random);
    const written = await archiveBytes(itemsOf(tree));
    assert.deepEqual(filesIn(openArchive(written)), tree, random.label);
    assert.deepEqual(await archiveBytes(itemsOf(tree)), written, random.label);
  }
});

test('an archive with changed or missing bytes is refused', async () => {
  for (const random of randomRuns(10)) {
    const { contents, bytes } = await archiveBytes(itemsOf(randomTree(random)));
    for (let trial = 0; trial < 10; trial++) {
      const at = random.below(bytes.length);
      const changed = Buffer.from(bytes);
      changed[at] ^= 1 + random.below(255);
      const damaged = random.chance(0.3) ? bytes.subarray(0, at) : changed;
      assert.throws(() => filesIn(openArchive({ contents, bytes: damaged })), DAMAGED, random.label);
      assert.throws(() => openArchive({ contents, bytes: damaged }).check(), DAMAGED, random.label);
    }
  }
});

test('a name that could leave its folder is neither written nor read', async () => {
  for (const path of ['../x', 'a/../../x', '/x', 'a//b', 'a/./b', 'a\0']) {
    await assert.rejects(archiveBytes(itemsOf({ [path]: '' })), { code: 'ERR_CORELODE_PACK_PATH' });
  }
  for (const name of ['..', '.', '', '../x', '/etc']) {
    const listing = Buffer.from(JSON.stringify([[name, 0o100644, 0, 0, 1]]));
    const bytes = brotliCompressSync(listing);
    const contents = {
      blocks: [[0, bytes.length, crc32(bytes), listing.length]],
      root: ['', 0o40755, 0, 0, listing.length],
    };
    assert.throws(() => filesIn(openArchive({ contents, bytes })), DAMAGED, name);
  }
});

test('reading one group of files touches no block of another', async () => {
  const items = [
    ...itemsOf({ 'used.js': 'a' }).map((item) => ({ ...item, group: 'start' })),
    ...itemsOf({ 'unused.js': 'b' }),
  ];
  const written = await archiveBytes(items);
  const reads = [];
  const archive = openArchive(written, reads);
  assert.deepEqual(reads, []);
  assert.equal(archive.text(archive.at('used.js')), 'a');
  const [unusedStart] = written.contents.blocks[archive.at('unused.js').block];
  assert.ok(!reads.includes(unusedStart));
});

test('a mounted archive follows its own links, and none that leads out', async () => {
  const tree = {
    'lib/a.js': 'a',
    here: { link: 'lib' },
    out: { link: '../secret' },
    absolute: { link: '/secret' },
    loop: { link: 'loop' },
  };
  const archive = openArchive(await archiveBytes(itemsOf(tree, 'app/')));
  const files = new ArchiveFiles(archive, 'app', '/pack', new MemoryFiles({ '/secret': 's', '/pack2/b': 'b' }));
  assert.equal(files.readText('/pack/here/a.js'), 'a');
  assert.equal(files.readText('/pack2/b'), 'b');
  assert.equal(files.stamp('/pack/here').kind, 'link');
  assert.deepEqual(files.readDirectory('/pack/here'), ['a.js']);
  assert.throws(() => files.readText('/pack/out'), { code: 'ENOENT' });
  assert.throws(() => files.readText('/pack/absolute'), { code: 'ENOENT' });
  assert.throws(() => files.readText('/pack/loop'), { code: 'ELOOP' });
  assert.throws(() => files.readText('/pack/lib/a.js/b'), { code: 'ENOTDIR' });
});
