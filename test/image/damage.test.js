import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { filesIn, imagesIn, recovers, SAMPLE, SAMPLE_OUTPUT } from '../support/image.js';
import { age, printed } from '../support/oracle.js';
import { bin, project } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

const DAMAGE = {
  'a flipped bit': (bytes, { below }) => {
    bytes[below(bytes.length)] ^= 1 << below(8);
    return bytes;
  },
  'a flipped bit near the end': (bytes, { below }) => {
    bytes[bytes.length - 1 - below(24)] ^= 1 << below(8);
    return bytes;
  },
  truncation: (bytes, { below }) => bytes.subarray(0, below(bytes.length)),
  'a zeroed tail': (bytes, { below }) => bytes.fill(0, below(bytes.length)),
  'a zeroed head': (bytes, { below }) => bytes.fill(0, 0, below(bytes.length)),
  'a shifted run': (bytes, { below }) => bytes.copyWithin(below(bytes.length), below(bytes.length)),
  'added bytes': (bytes, { below }) => Buffer.concat([bytes, bytes.subarray(below(bytes.length))]),
};

test('damage to the store never changes the output, and is repaired', async (t) => {
  const app = project(t, SAMPLE);
  await age();
  recovers(app, 'undamaged');
  const sound = filesIn(app.cache).map((path) => [path, readFileSync(path)]);
  for (const random of randomRuns(8)) {
    for (const [name, damage] of Object.entries(DAMAGE)) {
      for (const [path, bytes] of sound) {
        writeFileSync(path, random.chance(0.8) ? damage(Buffer.from(bytes), random) : bytes);
      }
      recovers(app, `${name}, ${random.label}`);
    }
  }
});

test('a constant changed inside the image is not believed', async (t) => {
  const app = project(t, SAMPLE);
  recovers(app, 'undamaged');
  const [image] = imagesIn(app.cache);
  const text = readFileSync(image, 'latin1');
  assert.match(text, /7001/);
  writeFileSync(image, text.replaceAll('7001', '7002').replaceAll('EUR', 'NOK'), 'latin1');
  recovers(app, 'changed');
});

const IN_ITS_PLACE = {
  'an empty file': (path) => writeFileSync(path, ''),
  'a folder': (path) => mkdirSync(path),
  'a pipe': (path) => execFileSync('mkfifo', [path]),
  'a link to itself': (path) => symlinkSync(path, path),
  'a sparse file of 8 GB': (path) => {
    writeFileSync(path, '');
    truncateSync(path, 2 ** 33);
  },
};
for (const [name, make] of Object.entries(IN_ITS_PLACE)) {
  test(`the program runs with ${name} in place of each file of the store`, (t) => {
    const app = project(t, SAMPLE);
    app.corelode(['main.js']);
    for (const path of filesIn(app.cache)) {
      rmSync(path);
      make(path);
    }
    for (const run of ['first', 'second']) printed(app.corelode(['main.js'], { timeout: 20_000 }), SAMPLE_OUTPUT, run);
  });
}

test("another app's image under this one's name is ignored", (t) => {
  const app = project(t, SAMPLE);
  const other = project(t, { ...SAMPLE, 'settings.json': { currency: 'NOK' } });
  for (const one of [app, other]) one.corelode(['main.js']);
  writeFileSync(imagesIn(app.cache)[0], readFileSync(imagesIn(other.cache)[0]));
  recovers(app, 'swapped');
});

test('the program runs when the store cannot be made', (t) => {
  const app = project(t, SAMPLE);
  for (const CORELODE_CACHE_DIR of [app.path('main.js'), app.path('main.js/below'), join(app.base, 'x'.repeat(300))]) {
    printed(app.corelode(['main.js'], { env: { CORELODE_CACHE_DIR } }), SAMPLE_OUTPUT);
  }
});

test('a disk that fills during a save leaves no part of a file, and the earlier image whole', (t) => {
  const app = project(t, SAMPLE);
  // A limit on file size makes the kernel cut a write short and fail the next, as a full disk does.
  const limited = (blocks) =>
    spawnSync('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, bin, 'main.js'], {
      cwd: app.dir,
      env: { CORELODE_CACHE_DIR: app.cache },
      encoding: 'utf8',
    });
  for (const blocks of [0, 1, 3]) {
    printed(limited(blocks), SAMPLE_OUTPUT);
    assert.deepEqual(filesIn(app.cache), []);
  }
  recovers(app, 'with room again');
  const before = filesIn(app.cache).map((path) => readFileSync(path));
  app.write({ 'settings.json': { currency: 'NOK' }, 'unit.mjs': `export const unit = '';` });
  printed(limited(1), '86427345.25 NOK\n');
  assert.deepEqual(
    filesIn(app.cache).map((path) => readFileSync(path)),
    before,
  );
});

for (const [name, action] of Object.entries({
  removed: `fs.rmSync(store, { recursive: true })`,
  emptied: `for (const name of fs.readdirSync(store)) fs.truncateSync(store + '/' + name)`,
  overwritten: `for (const name of fs.readdirSync(store)) fs.writeFileSync(store + '/' + name, Buffer.alloc(1e6, 7), { flag: 'r+' })`,
})) {
  test(`the store may be ${name} while the program runs`, (t) => {
    const main = `const fs = require('fs'), store = process.env.CORELODE_CACHE_DIR; if (process.argv[2]) ${action};`;
    const app = project(t, { ...SAMPLE, 'main.js': main + SAMPLE['main.js'] });
    recovers(app, 'before');
    printed(app.corelode(['main.js', 'act']), SAMPLE_OUTPUT);
    recovers(app, 'after');
  });
}
