import assert from 'node:assert/strict';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { packed, packsLikeNode, removeSources } from '../support/packs.js';
import { link, project } from '../support/project.js';

test('packed files read as real ones do, in every form', (t) => {
  const app = project(t, {
    'main.js': readFileSync(join(import.meta.dirname, 'programs/reads.cjs')),
    'assets/a.txt': 'first line\nsecond\n',
    'assets/empty': '',
    'assets/large.txt': 'x'.repeat(700_000),
    'assets/link': link('a.txt'),
    'assets/run.sh': 'echo',
    'assets/sub/é b.txt': 'é',
  });
  chmodSync(app.path('assets/run.sh'), 0o755);
  packsLikeNode(app, 'main.js', { forms: [[]] });
});

test('every way of changing a packed file gives EROFS, and the working folder stays writable', (t) => {
  const app = project(t, {
    'a.txt': 'a',
    'main.js': `
      const fs = require('fs');
      const { promisify } = require('util');
      const file = __dirname + '/a.txt', fresh = file + '2';
      fs.writeFileSync('real.txt', fs.readFileSync(file));
      const calls = {
        writeFile: [fresh, ''], appendFile: [file, ''], truncate: [file], open: [file, 'r+'], unlink: [file], rm: [file],
        rmdir: [__dirname], mkdir: [fresh], mkdtemp: [fresh], rename: ['real.txt', fresh], link: [file, 'x'],
        symlink: ['x', fresh], copyFile: ['real.txt', fresh], cp: ['real.txt', fresh], chmod: [file, 0o600],
        chown: [file, 0, 0], utimes: [file, 0, 0], access: [file, fs.constants.W_OK],
      };
      const expect = (name, action) => (async () => action())().then(() => 'nothing', (error) => error.code)
        .then((code) => code === 'EROFS' ? count++ : console.log(name, code));
      let count = 0;
      (async () => {
        for (const [name, args] of Object.entries(calls)) {
          for (const fn of [fs[name + 'Sync'], promisify(fs[name]), fs.promises[name]]) await expect(name, () => fn(...args));
        }
        await expect('stream', () => require('events').once(fs.createWriteStream(fresh), 'open'));
        await expect('fchmod', () => fs.fchmodSync(fs.openSync(file), 0o666));
        await expect('handle', async () => (await fs.promises.open(file)).utimes(0, 0));
        console.log(count);
      })();`,
  });
  const pack = packed(app, 'main.js');
  removeSources(app);
  const { stdout, stderr } = pack.run();
  assert.equal(stdout, '57\n', stderr);
  assert.deepEqual(readdirSync(pack.cwd), ['real.txt']);
});
