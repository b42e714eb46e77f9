import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { behavesAsNode, printed } from '../support/oracle.js';
import { bin, link, nodeMajor, preload, project, root, sameAsNode } from '../support/project.js';

const ARGUMENTS = 'console.log(process.argv.slice(1), require.main === module, process.argv0 === process.execPath);';

behavesAsNode('arguments after the entry belong to the program', ARGUMENTS, {
  args: ['main.js', '--help', '-v', '--', 'two words', '', '-e', 'run'],
});
behavesAsNode('the entry may leave out its extension', ARGUMENTS, { args: ['main'] });
behavesAsNode('the entry may follow --', ARGUMENTS, { args: ['--', 'main.js', 'a'] });
behavesAsNode(
  'the entry may be a folder',
  { 'package.json': { main: 'lib/x' }, 'lib/x.js': ARGUMENTS },
  { args: ['.'] },
);
behavesAsNode(
  'the entry may be a link with no extension',
  { tool: link('lib/x.js'), 'lib/x.js': ARGUMENTS },
  { args: ['tool'] },
);

test('run is the long form, and can start a file named like a command', (t) => {
  const app = project(t, { 'cache.js': ARGUMENTS });
  printed(app.corelode(['run', 'cache', 'a']), app.node(['cache', 'a']).stdout);
});

behavesAsNode(
  'the program finds no listener, handle, global or module that is not its own',
  `console.log(process.getActiveResourcesInfo(), Object.keys(require.cache), module.children);
   console.log(process.eventNames().filter((name) => /^SIG|uncaught|unhandled/.test(String(name))));
   console.log(Object.getOwnPropertyNames(globalThis).sort().join(), Object.keys(process.env).sort().join());`,
);

behavesAsNode('process.exitCode is the exit code', 'console.log(1); process.exitCode = 3;', { status: 3 });
behavesAsNode('process.exit ends the program at once', 'console.log(1); process.exit(4); console.log(2);', {
  status: 4,
});
behavesAsNode('an unhandled rejection exits with 1', 'console.log(1); Promise.reject(new Error("x"));', { status: 1 });
behavesAsNode(
  'events at the start and end come in order',
  `for (const name of ['beforeExit', 'exit']) process.on(name, (code) => console.log(name, code));
   process.on('uncaughtException', (error, origin) => console.log(error.message, origin));
   setImmediate(() => console.log('immediate')); Promise.resolve().then(() => console.log('promise'));
   process.nextTick(() => console.log('tick')); throw new Error('thrown');`,
);

test("an uncaught error shows the program's own line", (t) => {
  const app = project(t, { 'main.js': `require('./a');`, 'a.js': `const a = 1; throw new TypeError('boom');` });
  const head = ({ stderr, status }) => [stderr.split('\n').slice(0, 6), status];
  for (const _ of ['cold', 'warm']) assert.deepEqual(head(app.corelode(['main.js'])), head(app.node(['main.js'])));
});

test("a missing entry and an unknown flag fail with Node's words and codes", (t) => {
  const app = project(t, { 'main.js': '' });
  for (const [args, words] of [
    [['absent.js'], /^\s*Error: Cannot find module '.*absent\.js'/],
    [['--no-such-flag', 'main.js'], /bad option: --no-such-flag/],
  ]) {
    const { stderr, status } = app.corelode(args);
    assert.match(stderr, words);
    assert.equal(status, app.node(args).status);
  }
});

const FLAGGED = {
  'main.js': `console.log(typeof gc, process.title === 'named', process.env.FROM_FILE, Error.stackTraceLimit, process.noDeprecation, globalThis.order);`,
  'first.js': `(globalThis.order ??= []).push(['first', module.isPreloading]);`,
  'second.mjs': `await 0; (globalThis.order ??= []).push('second');`,
  '.env': 'FROM_FILE=yes',
};
for (const flags of [
  ['--expose-gc', '--stack-trace-limit=3'],
  ['--title', 'named', '--no-deprecation'],
  ['--env-file', '.env'],
  ['-r', './first.js'],
  ['--import', './second.mjs', '--require=./first.js'],
]) {
  behavesAsNode(`Node flags apply: ${flags.join(' ')}`, FLAGGED, { args: [...flags, 'main.js'] });
}

behavesAsNode('--use-strict leaves a module sloppy', 'console.log(typeof (function () { return this; })())', {
  args: ['--use-strict', 'main.js'],
});

const EVALUATED = { 'a.js': 'module.exports = "a";', 'b.mjs': 'export default "b";' };
for (const args of [
  [
    '-e',
    `console.log(require('./a'), process.argv.slice(1)); import('./b.mjs').then((b) => console.log(b.default))`,
    'x',
  ],
  ['-p', `require('./a') + module.id`],
  ['--input-type=module', '-e', `import a from './a.js'; import b from './b.mjs'; console.log(a, b)`],
]) {
  behavesAsNode(`evaluated code loads modules: ${args[0]}`, EVALUATED, { args });
}
behavesAsNode('a program can come on standard input', EVALUATED, { args: ['-'], input: `console.log(require('./a'))` });

for (const flags of [[], ['--expose-gc']]) {
  const how = flags.length > 0 ? 'with a flag' : 'with no flag';
  behavesAsNode(`standard input reaches the program, ${how}`, 'process.stdin.pipe(process.stdout)', {
    args: [...flags, 'main.js'],
    input: 'piped\n',
  });

  test(`a signal reaches the program once, or ends it, ${how}`, async (t) => {
    const app = project(t, {
      'main.js': `let count = 0; const timer = setTimeout(() => {}, 60_000);
        process.on('SIGUSR2', () => { process.exitCode = 40 + ++count; setTimeout(() => clearTimeout(timer), 100); });
        console.log('ready');`,
    });
    for (const [signal, ending] of Object.entries({
      SIGUSR2: [41, null],
      SIGTERM: [null, 'SIGTERM'],
      SIGINT: [null, 'SIGINT'],
    })) {
      const child = app.start([bin, ...flags, 'main.js']);
      await once(child.stdout, 'data');
      child.kill(signal);
      assert.deepEqual(await once(child, 'close'), ending);
    }
  });

  test(`a parent that forked the command can talk to the program, ${how}`, async (t) => {
    const app = project(t, {
      'main.js': `process.once('message', (n) => process.send(n + 1, () => process.disconnect()));`,
    });
    const child = app.start([bin, ...flags, 'main.js'], { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    child.send(1);
    const [[reply], [status]] = await Promise.all([once(child, 'message'), once(child, 'exit')]);
    assert.deepEqual([reply, status], [2, 0]);
  });
}

// Node 20 cannot load this file, and no later Node runs an enum, so its output shows that Corelode is in charge.
const PROOF = { 'proof.ts': 'enum Loader { Corelode } console.log(Loader[0]);', 'child.js': `require('./proof.ts');` };
const CHILDREN = {
  'a worker': `new (require('worker_threads').Worker)('./child.js')`,
  'a worker of a worker': `const { Worker, isMainThread } = require('worker_threads'); new Worker(isMainThread ? __filename : './child.js')`,
  'a forked child': `require('child_process').fork('./child.js')`,
  'a cluster worker': `const cluster = require('cluster'); if (cluster.isPrimary) cluster.fork(); else { require('./child.js'); cluster.worker.disconnect(); }`,
};
for (const [name, main] of Object.entries(CHILDREN)) {
  test(`${name} runs under Corelode too`, (t) => {
    const app = project(t, { ...PROOF, 'main.js': main });
    printed(app.corelode(['main.js']), 'Corelode\n', 'the command');
    printed(app.node(['main.js'], { env: { NODE_OPTIONS: `-r "${preload}"` } }), 'Corelode\n', 'NODE_OPTIONS');
  });
}

behavesAsNode('workers of every kind start, and report their errors', {
  'main.js': `const { Worker } = require('worker_threads'), { once } = require('events');
    (async () => {
      for (const [source, options] of [
        ['./a.js', { workerData: 1, argv: ['x'] }], ['./b.mjs'], ['./absent.js'], ['./throws.js'], ['./a.js', { env: {} }],
        ['require("./a.js")', { eval: true }], [new URL('data:text/javascript,throw new RangeError("data")')],
      ]) console.log(await once(new Worker(source, options), 'message').catch((error) => [error.name, error.code]));
    })();`,
  'a.js': `const { parentPort, workerData } = require('worker_threads'); parentPort.postMessage([workerData, require.main === module, process.argv.slice(2)]);`,
  'b.mjs': `import { parentPort } from 'node:worker_threads'; parentPort.postMessage(import.meta.url);`,
  'throws.js': 'null.x',
});

test('the preload may be given twice, or with --import', (t) => {
  const app = project(t, { ...PROOF, 'main.mjs': `import './child.js';` });
  printed(app.corelode(['child.js'], { env: { NODE_OPTIONS: `-r "${preload}"` } }), 'Corelode\n');
  printed(app.node(['--import', preload, 'main.mjs']), 'Corelode\n');
});

test('CORELODE_DISABLE gives plain Node', (t) => {
  const app = project(t, { ...PROOF, 'main.js': `try { require('./proof.ts'); } catch { console.log('plain'); }` });
  const options = { env: { CORELODE_DISABLE: '1' } };
  assert.equal(sameAsNode(app, ['main.js'], options).stdout, 'plain\n');
  assert.equal(app.preloaded(['main.js'], options).stdout, 'plain\n');
  assert.equal(existsSync(app.cache), false);
});

test('under the permission model, a program that may not read Corelode still runs', { skip: nodeMajor < 22 }, (t) => {
  const app = project(t, { 'main.js': `console.log(require('./a'))`, 'a.js': 'module.exports = "a"' });
  for (const readable of [[app.dir, preload], ['*']]) {
    printed(app.preloaded(['--permission', ...readable.map((path) => `--allow-fs-read=${path}`), 'main.js']), 'a\n');
  }
});

test("NODE_DEBUG=module still logs what Node's loader does", (t) => {
  const app = project(t, { 'main.js': `require('./a')`, 'a.js': '' });
  assert.match(app.corelode(['main.js'], { env: { NODE_DEBUG: 'module' } }).stderr, /^MODULE \d+: load .*a\.js/m);
});

test('on a Node newer than any that it knows, Corelode leaves loading to Node', (t) => {
  const app = project(t, {
    'future.js': `Object.defineProperty(process.versions, 'node', { value: '99.0.0' }); delete require.cache[__filename];`,
    'main.js': `import('./a.mjs').then(({ a }) => console.log(a));`,
    'a.mjs': `export { default as a } from './b.cjs';`,
    'b.cjs': 'module.exports = "b";',
  });
  const { stdout, stderr } = app.node(['-r', './future.js', '-r', preload, 'main.js'], {
    env: { NODE_DEBUG: 'corelode' },
  });
  assert.equal(stdout, 'b\n');
  assert.match(stderr, /Node 99 is newer/);
  assert.doesNotMatch(stderr, /: compiled /);
});

test('--version prints the version, and --help every command', (t) => {
  const app = project(t);
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  for (const flag of ['--version', '-v']) assert.ok(app.corelode([flag]).stdout.includes(version));
  for (const flag of ['--help', '-h']) {
    const { stdout, status } = app.corelode([flag]);
    assert.equal(status, 0);
    for (const command of ['exec', 'pack', 'why', 'profile', 'graph', 'cache'])
      assert.ok(stdout.includes(command), command);
  }
});
