import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, rmSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { filesIn, recovers, SAMPLE, SAMPLE_OUTPUT } from '../support/image.js';
import { printed } from '../support/oracle.js';
import { bin, preload, project } from '../support/project.js';
import { runs } from '../support/seeds.js';

/** A preload that kills the process at the given step of writing to the store, halfway through if it is a write. */
const KILLER = `const fs = require('fs'); let steps = Number(process.env.KILL_AT);
for (const name of ['mkdirSync', 'openSync', 'writeSync', 'renameSync', 'closeSync', 'unlinkSync', 'futimesSync']) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (--steps > 0) return original(...args);
    if (name === 'writeSync' && args[0] > 2) original(args[0], args[1], args[2], args[3] >> 1, args[4]);
    process.kill(process.pid, 'SIGKILL');
  };
}`;

for (const earlier of [false, true]) {
  test(`SIGKILL at each step of ${earlier ? 'replacing' : 'saving'} an image does no harm`, (t) => {
    const app = project(t, { ...SAMPLE, 'killer.js': KILLER, 'unit.mjs': `export const unit = 'earlier';` });
    app.corelode(['main.js']);
    cpSync(app.cache, `${app.cache}-earlier`, { recursive: true });
    app.write(SAMPLE);

    let leftOver = 0;
    for (let step = 1; ; step++) {
      rmSync(app.cache, { recursive: true, force: true });
      if (earlier) cpSync(`${app.cache}-earlier`, app.cache, { recursive: true });
      const { signal } = app.node(['-r', './killer.js', '-r', preload, 'main.js'], { env: { KILL_AT: step } });
      if (signal !== 'SIGKILL') break;
      recovers(app, `killed at step ${step}`);
      leftOver += filesIn(app.cache).filter((path) => path.endsWith('.tmp')).length;
    }
    assert.ok(leftOver > 0, 'no kill fell in the middle of a save');
  });
}

async function finished(child) {
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status };
}

test('eight processes race on one store, round after round of edits', async (t) => {
  const app = project(t, SAMPLE);
  for (let round = runs(3); round >= 0; round--) {
    const currency = round === 0 ? 'EUR' : `${100 + round}`;
    app.write({ 'settings.js': `exports.currency = '${currency}';` });
    const results = await Promise.all(Array.from({ length: 8 }, () => finished(app.start([bin, 'main.js']))));
    for (const result of results) printed(result, SAMPLE_OUTPUT.replace('EUR', currency));
  }
  assert.deepEqual(
    filesIn(app.cache).filter((path) => path.endsWith('.tmp')),
    [],
  );
  recovers(app, 'after the races');
});

test('a cluster of 16 workers shares one store', (t) => {
  const app = project(t, {
    ...SAMPLE,
    'cluster.js': `const cluster = require('cluster');
      if (cluster.isPrimary) for (let n = 0; n < 16; n++) cluster.fork();
      else { require('./main'); cluster.worker.disconnect(); }`,
  });
  for (let round = 0; round <= runs(1); round++) printed(app.corelode(['cluster.js']), SAMPLE_OUTPUT.repeat(16));
});

test('eight threads of one process share one store', (t) => {
  const app = project(t, {
    ...SAMPLE,
    'threads.js': `for (let n = 0; n < 8; n++) new (require('worker_threads').Worker)('./main.js');`,
  });
  for (let round = 0; round <= runs(1); round++) printed(app.corelode(['threads.js']), SAMPLE_OUTPUT.repeat(8));
});
