import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, chownSync, cpSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { DEBUG, filesIn, imagesIn, recovers, reuse, SAMPLE, SAMPLE_OUTPUT } from '../support/image.js';
import { age } from '../support/oracle.js';
import { link, project, root } from '../support/project.js';

const NOBODY = 65534;
const asRoot = { skip: process.getuid?.() !== 0 && 'needs root, to act as two users' };

test('the store is private to its owner, whatever the umask', (t) => {
  const app = project(t, { ...SAMPLE, 'main.js': `process.umask(0); ${SAMPLE['main.js']}` });
  app.corelode(['main.js']);
  for (const path of [app.cache, ...filesIn(app.cache)]) assert.equal(statSync(path).mode & 0o77, 0, path);
});

const UNTRUSTED = {
  'that anyone can write': [{}, ({ cache }) => chmodSync(imagesIn(cache)[0], 0o666)],
  'that its group can write': [{}, ({ cache }) => chmodSync(imagesIn(cache)[0], 0o660)],
  'in a folder that anyone can write': [{}, ({ cache }) => chmodSync(cache, 0o777)],
  'that another user owns': [asRoot, ({ cache }) => chownSync(imagesIn(cache)[0], NOBODY, NOBODY)],
  'in a folder that another user owns': [asRoot, ({ cache }) => chownSync(cache, NOBODY, NOBODY)],
};
for (const [name, [options, change]] of Object.entries(UNTRUSTED)) {
  test(`an image ${name} is ignored`, options, (t) => {
    const app = project(t, SAMPLE);
    recovers(app, 'before');
    change(app);
    const result = app.corelode(['main.js'], { env: DEBUG });
    assert.deepEqual([result.stdout, reuse(result).reused], [SAMPLE_OUTPUT, 0]);
    assert.match(result.stderr, /another user/);
  });
}

test(
  'an image that root built, copied and made read-only, serves another user, as in a container',
  asRoot,
  async (t) => {
    const { base, dir, cache, write } = project(t, SAMPLE);
    // The other user may be unable to reach this checkout or this Node.
    cpSync(join(root, 'dist'), join(base, 'corelode/dist'), { recursive: true });
    cpSync(join(root, 'package.json'), join(base, 'corelode/package.json'));
    cpSync(process.execPath, join(base, 'node'));
    write({ '../corelode/node_modules': link(join(root, 'node_modules')) });
    const start = (user) =>
      spawnSync(join(base, 'node'), [join(base, 'corelode/dist/corelode.cjs'), 'main.js'], {
        ...user,
        cwd: dir,
        env: { CORELODE_CACHE_DIR: cache, ...DEBUG },
        encoding: 'utf8',
      });
    await age();
    const { compiled } = reuse(start({}));

    // A new layer has the same paths and contents, with other inodes and times.
    for (const path of [dir, cache, join(base, 'corelode'), join(base, 'node')]) {
      renameSync(path, `${path}-built`);
      cpSync(`${path}-built`, path, { recursive: true });
    }
    execFileSync('chmod', ['-R', 'a+rX,a-w', base]);
    const result = start({ uid: NOBODY, gid: NOBODY });
    assert.deepEqual([result.stdout, reuse(result)], [SAMPLE_OUTPUT, { reused: compiled, compiled: 0 }], result.stderr);
  },
);
