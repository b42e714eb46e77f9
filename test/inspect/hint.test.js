import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { shellWord } from '../../build/inspect/words.js';
import { bin, project } from '../support/project.js';

/** Runs the command under a pseudo-terminal, which script(1) provides. */
function onTerminal(app, args, env = { NO_COLOR: '1' }) {
  const { NODE_TEST_CONTEXT, FORCE_COLOR, NO_COLOR, ...inherited } = process.env;
  const { stdout, status } = spawnSync(
    'script',
    ['-qec', [process.execPath, bin, ...args].map(shellWord).join(' '), '/dev/null'],
    {
      cwd: app.dir,
      env: { ...inherited, TERM: 'xterm', CORELODE_CACHE_DIR: app.cache, ...env },
      encoding: 'utf8',
    },
  );
  return { shown: stdout.replaceAll('\r', ''), status };
}

/** After this, ES modules are Node's to load, and its errors are all that there is to go on. */
const inNode = (specifier) => `require('module').register('data:text/javascript,'); import('${specifier}');`;
const FATAL = [
  [
    'main.js',
    "require('./Util');",
    /Cannot find module '\.\/Util'.*Cause: The letter case.*Fix: +Write '\.\/util'\.\nSteps: corelode why \.\/Util --from main.js\n$/s,
  ],
  ['main.js', "setTimeout(() => require('./utl'));", /MODULE_NOT_FOUND.*Write '\.\/util'/s],
  ['main.mjs', "import './util';", /ERR_MODULE_NOT_FOUND.*Write '\.\/util.js'.*--from main.mjs --import\n$/s],
  ['main.js', "import('./util');", /ERR_MODULE_NOT_FOUND.*Write '\.\/util.js'/s],
  ['main.js', "require('kit/inner');", /ERR_PACKAGE_PATH_NOT_EXPORTED.*It offers "\."/s],
  ['main.js', "require('./foreign.node');", /ERR_DLOPEN_FAILED.*another platform/s],
  ['main.js', "require('unbuilt');", /valid "main" entry.*"main" in node_modules\/unbuilt/s],
  ['main.js', "require('broken');", /broken\/package.json does not parse at line 1/],
  ['main.js', inNode('./util'), /ERR_MODULE_NOT_FOUND.*Write '\.\/util.js'/s],
  ['main.js', inNode('kitt'), /Cause: There is no 'kitt'/],
  ['main.js', inNode('kit/inner'), /Steps: corelode why kit\/inner --from main.js --import/],
  ['main.js', inNode('unbuilt'), /Steps: corelode why unbuilt --from main.js --import/],
  ['main.js', inNode('unbuilt/lib'), /ERR_UNSUPPORTED_DIR_IMPORT.*Write 'unbuilt\/lib\/index.js'/s],
];
const FILES = {
  'node_modules/kit/index.js': '',
  'node_modules/unbuilt/package.json': { main: 'dist/index.js' },
  'node_modules/unbuilt/lib/index.js': '',
  'node_modules/broken/package.json': '{',
  'util.js': '',
  'node_modules/kit/package.json': { exports: './index.js' },
  'foreign.node': Buffer.from('cffaedfe0c000001', 'hex'),
};

for (const [entry, code, expected] of FATAL) {
  test(`the hint follows Node's error on a terminal: ${code}`, (t) => {
    const app = project(t, { ...FILES, [entry]: code });
    const { shown, status } = onTerminal(app, [entry]);
    assert.match(shown, expected);
    assert.equal(status, 1);
    assert.doesNotMatch(app.corelode([entry]).stderr, /Cause:/);
  });
}

test('a failure that the program handles, or another error after it, gets no hint', (t) => {
  const programs = [
    "try { require('./Util'); } catch {} throw new Error('ended');",
    "process.on('uncaughtException', () => console.log('ended')); require('./Util');",
  ];
  for (const code of programs) {
    const { shown } = onTerminal(project(t, { ...FILES, 'main.js': code }), ['main.js']);
    assert.match(shown, /ended/);
    assert.doesNotMatch(shown, /Cause:/);
  }
});

test('a terminal gets colour unless NO_COLOR is set', (t) => {
  const app = project(t, FILES);
  for (const args of [
    ['why', './util'],
    ['graph', 'util.js'],
    ['profile', 'util.js', '--once'],
  ]) {
    assert.deepEqual(
      [{}, { NO_COLOR: '1' }].map((env) => onTerminal(app, args, env).shown.includes('\x1b[')),
      [true, false],
    );
  }
});
