import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { test } from 'node:test';
import { packed, packsLikeNode, removeSources } from '../support/packs.js';
import { project } from '../support/project.js';

const DEPENDENCY = { 'node_modules/dep/index.js': `module.exports = 'dep'` };

test('workers start from packed files, URLs, the disk and code, and can start their own', (t) => {
  const app = project(t, {
    ...DEPENDENCY,
    'main.js': `
      const { Worker } = require('worker_threads');
      const { once } = require('events');
      const fs = require('fs');
      class Mine extends Worker {}
      const dep = require.resolve('dep');
      fs.writeFileSync('disk.js', 'const t = require("worker_threads"); t.parentPort.postMessage(require(t.workerData))');
      (async () => {
        for (const start of [
          () => new Mine(__dirname + '/outer.js', { argv: ['x'], env: {} }),
          () => new Worker(require('url').pathToFileURL(__dirname + '/inner.mjs')),
          () => new Worker('./disk.js', { workerData: dep }),
          () => new Worker('"use strict"; require("worker_threads").parentPort.postMessage([require(' + JSON.stringify(dep) + '), (function () { return this })()])', { eval: true }),
          () => new Worker(__dirname + '/throws.js'),
          () => new Worker(__dirname + '/absent.js'),
          () => new Worker('bare.js'),
        ]) console.log(await (async () => once(start(), 'message'))().catch((error) => error.code));
        fs.rmSync('disk.js');
      })();`,
    'outer.js': `
      const { Worker, parentPort } = require('worker_threads');
      const facts = [process.argv[1] === __filename, process.argv.slice(2), 'require' in globalThis];
      new Worker(__dirname + '/inner.mjs').on('message', (message) => parentPort.postMessage([message, ...facts]));`,
    'inner.mjs': `import dep from 'dep'; import { parentPort } from 'worker_threads'; parentPort.postMessage(await dep);`,
    'throws.js': `throw Object.assign(new Error(), { code: 'MINE' })`,
  });
  packsLikeNode(app, 'main.js');
});

test('process.execPath is Node to the app, with its flags', (t) => {
  const app = project(t, {
    ...DEPENDENCY,
    'main.js': `
      const { execFileSync, execSync, fork } = require('child_process');
      const cluster = require('cluster');
      const child = __dirname + '/child.js';
      const show = (output) => console.log(String(output).trim());
      if (cluster.isWorker) process.send(require('dep'), () => process.exit());
      else {
        show(execFileSync(process.execPath, ['--no-deprecation', '-r', __dirname + '/first.js', child, '--own']));
        show(execFileSync(process.execPath, ['-p', 'require(' + JSON.stringify(require.resolve('dep')) + ')']));
        show(execFileSync(process.execPath, ['-e', 'console.log(process.argv.slice(1))', 'a']));
        show(execFileSync(process.execPath, ['--version']).toString().trim() === process.version);
        show(execFileSync('node', [child]));
        show(execSync('"' + process.execPath + '" "' + child + '" shell'));
        fork(__dirname + '/threads.js').on('exit', () => cluster.fork().on('message', show));
      }`,
    'first.js': `globalThis.first = true`,
    'child.js': `console.log(require('dep'), process.argv.slice(2), process.execArgv.length, process.noDeprecation, globalThis.first, Object.keys(process.env).filter((name) => name.includes('LODE_PACK')))`,
    'threads.js': `new (require('worker_threads').Worker)(__dirname + '/child.js', { execArgv: undefined })`,
  });
  packsLikeNode(app, 'main.js');
});

test('a packed program runs, finds its neighbours, and can be given packed paths', (t) => {
  const app = project(t, {
    ...DEPENDENCY,
    'main.js': `
      const { execFile, execSync, spawnSync } = require('child_process');
      const tool = require.resolve('tool/bin/tool');
      console.log(spawnSync(tool, [__dirname + '/my data/a b.txt'], { encoding: 'utf8' }).stdout);
      console.log(String(execSync('cat "' + __dirname + '/my data/a b.txt" | wc -c')));
      console.log(String(execSync('ls', { cwd: __dirname + '/my data' })));
      console.log(String(spawnSync(__dirname + '/script', ['x']).stdout), spawnSync(__dirname + '/absent').error.code);
      execFile(tool, ['/dev/null'], (error, stdout) => console.log(error, stdout));`,
    'my data/a b.txt': 'data',
    script: `#!/usr/bin/env node\nconsole.log(require('dep'), process.argv[2])`,
    'node_modules/tool/bin/tool': '#!/bin/sh\ncat "$(dirname "$0")/../share.txt" "$1"',
    'node_modules/tool/share.txt': 'shared ',
  });
  for (const name of ['script', 'node_modules/tool/bin/tool']) chmodSync(app.path(name), 0o755);
  packsLikeNode(app, 'main.js');
});

test('an app with nothing to extract needs no writable folder', (t) => {
  const app = project(t, { ...DEPENDENCY, 'main.js': `console.log(require('dep'))` });
  const env = { CORELODE_CACHE_DIR: undefined, XDG_CACHE_HOME: undefined, HOME: '/dev/null', TMPDIR: '/dev/null' };
  const packs = [[], ['--exe']].map((form) => packed(app, 'main.js', form));
  removeSources(app);
  for (const pack of packs) {
    const { stdout, stderr } = pack.run([], { env });
    assert.deepEqual([stdout, stderr], ['dep\n', '']);
  }
});
