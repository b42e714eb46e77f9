import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { bin, project } from '../support/project.js';

const spin = (ms) => `for (const end = performance.now() + ${ms}; performance.now() < end; );`;
const COUNT_RUN = "require('fs').appendFileSync('runs', 'x');";
const runsOf = (app) => readFileSync(app.path('runs'), 'utf8').length;
const filesOf = ({ modules }) => modules.map(({ file, importer }) => [file, importer]);

function profile(app, ...args) {
  const { stdout, stderr, status } = app.corelode(['profile', '--json', ...args]);
  assert.notEqual(stdout, '', stderr);
  return { ...JSON.parse(stdout), stderr, status };
}

test('time goes to the module that spent it, over three runs of which one is heard', (t) => {
  const app = project(t, {
    'main.js': `${COUNT_RUN} require('slow'); require('./data.json'); console.log('hello', process.argv[2]);`,
    'data.json': {},
    'node_modules/slow/index.js': "require('./work'); require('node:zlib');",
    'node_modules/slow/work.js': spin(100),
  });
  const result = profile(app, 'main.js', '--html', 'out/report.html', '--', '--flag');
  const { modules, builtins, packages, parts, startUp, advice } = result;
  assert.deepEqual([result.stderr, result.status, result.ending, runsOf(app)], ['hello --flag\n', 0, 'exited', 3]);
  assert.deepEqual(filesOf(result), [
    ['main.js', undefined],
    ['node_modules/slow/index.js', 'main.js'],
    ['node_modules/slow/work.js', 'node_modules/slow/index.js'],
    ['data.json', 'main.js'],
  ]);
  const [, index, work] = modules;
  const zlib = builtins.find(({ file }) => file === 'node:zlib');
  for (const time of [work.execute, work.warm.execute, packages[0].own, ...Object.values(startUp)])
    assert.ok(time >= 100);
  for (const time of [work.locate, work.compile, zlib.own]) assert.ok(time > 0);
  assert.ok(Math.abs(index.total - index.own - work.own - zlib.own) < 0.01);
  assert.ok(parts.other > 0 && startUp.cold > modules[0].total);
  assert.deepEqual(Object.keys(startUp), ['plain', 'cold', 'warm']);
  assert.ok(advice.some(({ change }) => change === 'Load slow on first use, in main.js'));
  assert.match(readFileSync(app.path('out/report.html'), 'utf8'), /node_modules\/slow\/work.js/);
  assert.equal(existsSync(app.cache), false);
});

test('a server is stopped when it settles, with its children, and has a warm run', (t) => {
  const app = project(t, {
    'main.js': `
      require('http').createServer().listen(0, '127.0.0.1');
      const child = require('child_process').spawn('sleep', ['60'], { stdio: 'inherit' });
      setTimeout(() => require('./late'), 50);`,
    'late.js': '',
  });
  // A child left running would hold standard error open, and this call with it.
  const { stdout, error } = app.corelode(['profile', 'main.js', '--json', '--settle', '400'], { timeout: 50_000 });
  assert.equal(error, undefined);
  const result = JSON.parse(stdout);
  assert.deepEqual([result.ending, Object.keys(result.startUp)], ['settled', ['plain', 'cold', 'warm']]);
  assert.deepEqual(filesOf(result).at(-1), ['late.js', 'main.js']);
});

test('an app runs once if asked, if it fails, or if it never goes quiet', (t) => {
  const cases = [
    ['', ['--once'], 'exited', 0],
    ["require('./part'); process.exit(3);", [], 'exited', 3],
    ["require('./absent');", [], 'exited', 1],
    ['(function again() { setImmediate(again); })();', ['--settle', '100'], 'busy', 0],
  ];
  for (const [code, args, ending, status] of cases) {
    const app = project(t, { 'main.js': COUNT_RUN + code, 'part.js': '' });
    const result = profile(app, 'main.js', ...args);
    assert.deepEqual(
      [result.ending, result.status, runsOf(app), Object.keys(result.startUp)],
      [ending, status, 1, ['cold']],
    );
  }
});

test("the profile says so when Node's loader has taken over", (t) => {
  const app = project(t, {
    'main.js': "require('module').register('data:text/javascript,'); import('./a.mjs');",
    'a.mjs': '',
  });
  assert.match(app.corelode(['profile', 'main.js', '--once']).stdout, /took over ES modules/);
  assert.equal(profile(app, 'a.mjs', '--once').handedOver, false);
});

test('workers and forks run as usual and leave the profile alone', (t) => {
  const app = project(t, {
    'main.js':
      "new (require('worker_threads').Worker)('./job.js').on('exit', () => require('child_process').fork('./job.js'));",
    'job.js': "console.log('job');",
  });
  const result = profile(app, 'main.js', '--once', '--settle', '20000');
  assert.deepEqual([result.stderr, filesOf(result)], ['job\njob\n', [['main.js', undefined]]]);
});

test('an interrupt stops the app too', async (t) => {
  const app = project(t, { 'main.js': 'console.log(process.pid); for (;;);' });
  const command = app.start([bin, 'profile', 'main.js']);
  const [pid] = await once(command.stderr, 'data');
  command.kill('SIGINT');
  assert.deepEqual(await once(command, 'close'), [1, null]);
  assert.throws(() => process.kill(Number(pid), 0), { code: 'ESRCH' });
});

test('what cannot be profiled is refused with the reason', (t) => {
  const app = project(t, { 'killed.js': "process.kill(process.pid, 'SIGKILL')" });
  const refusals = [
    [[], /name the file/],
    [['absent.js'], /no module was loaded from absent.js/],
    [['killed.js'], /ended by SIGKILL/],
    [['killed.js', '--settle', 'soon'], /not 'soon'/],
  ];
  for (const [args, reason] of refusals) {
    const { stdout, stderr, status } = app.corelode(['profile', ...args]);
    assert.match(stderr, reason);
    assert.deepEqual([stdout, status], ['', 1]);
  }
});
test('ES modules and TypeScript are profiled under their importers', (t) => {
  const app = project(t, {
    'main.mts': "import './a b.mjs'; await import('./late.mjs'); export const typed: number = 1;",
    'a b.mjs': `import './old.cjs'; ${spin(50)}`,
    'old.cjs': '',
    'late.mjs': "import './a b.mjs';",
  });
  const result = profile(app, 'main.mts');
  assert.deepEqual(filesOf(result), [
    ['main.mts', undefined],
    ['a b.mjs', 'main.mts'],
    ['old.cjs', 'a b.mjs'],
    ['late.mjs', 'main.mts'],
  ]);
  assert.ok(result.modules[1].execute >= 50 && result.modules[1].warm.execute >= 50);
});
