import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { packed, packsLikeNode, removeSources } from '../support/packs.js';
import { link, project, root } from '../support/project.js';

const compile = (app, ...args) =>
  execFileSync('cc', ['-shared', '-fPIC', `-I${dirname(process.execPath)}/../include/node`, ...args], { cwd: app.dir });

const ADDON = `
  #include <node_api.h>
  int answer(void);
  NAPI_MODULE_INIT() { napi_value value; napi_create_int32(env, answer(), &value); return value; }`;

test('an addon finds its library through a link to a sibling package, with a home that cannot be written', (t) => {
  const store = 'node_modules/.pnpm';
  const app = project(t, {
    'main.js': `console.log(require('addon'))`,
    'addon.c': ADDON,
    'answer.c': 'int answer(void) { return 42; }',
    'node_modules/addon': link('.pnpm/addon@1/node_modules/addon'),
    [`${store}/addon@1/node_modules/addon/package.json`]: { main: 'addon.node', optionalDependencies: { lib: '1' } },
    [`${store}/addon@1/node_modules/lib`]: link('../../lib@1/node_modules/lib'),
    [`${store}/lib@1/node_modules/lib/package.json`]: {},
  });
  const lib = `${store}/lib@1/node_modules/lib`;
  compile(app, 'answer.c', '-o', `${lib}/libanswer.so`);
  compile(
    app,
    'addon.c',
    `-L${lib}`,
    '-lanswer',
    '-Wl,-rpath,$ORIGIN/../lib',
    '-o',
    `${store}/addon@1/node_modules/addon/addon.node`,
  );
  const [pack] = packsLikeNode(app, 'main.js');
  const temporary = join(app.base, 'tmp');
  mkdirSync(temporary);
  const env = { CORELODE_CACHE_DIR: undefined, XDG_CACHE_HOME: undefined, HOME: '/dev/null', TMPDIR: temporary };
  assert.equal(pack.run([], { env }).stdout, '42\n');
  assert.deepEqual(readdirSync(temporary), [`corelode-${process.geteuid()}`]);
});

test("the app's own addon brings the libraries that it links to, and no others", (t) => {
  const app = project(t, {
    'main.js': `console.log(require('./build/addon'))`,
    'addon.c': ADDON,
    'answer.c': 'int answer(void) { return 42; }',
    'build/libother.so': '',
    'lib/libanswer.so': link('libanswer.so.1'),
  });
  compile(app, 'answer.c', '-o', 'lib/libanswer.so.1');
  compile(app, 'addon.c', '-Llib', '-lanswer', '-Wl,-rpath,$ORIGIN/../lib', '-o', 'build/addon.node');
  const [pack] = packsLikeNode(app, 'main.js', { forms: [[]], flags: ['--list'] });
  assert.doesNotMatch(pack.report, /libother/);
});

test('an addon for another platform or ABI says which, and how to rebuild it', (t) => {
  const app = project(t, {
    'main.js': `require(__dirname + '/addons/' + process.argv[2])`,
    'old.c': 'void node_register_module_v93(void) {}',
    'addons/mac.node': Buffer.from('cffaedfe0c000001'.padEnd(128, '0'), 'hex'),
  });
  compile(app, 'old.c', '-o', 'addons/old.node');
  const pack = packed(app, 'main.js');
  assert.match(
    pack.run(['mac']).stderr,
    /mac\.node.* built for the platform darwin arm64, and this is linux.*npm rebuild/,
  );
  assert.match(
    pack.run(['old']).stderr,
    new RegExp(`built for Node ABI 93, .* needs ABI ${process.versions.modules}.*npm rebuild`),
  );
});

test('a core module comes before any package, has a cache of its own, and shows where Node lists its own', (t) => {
  const app = project(t, {
    'main.mjs': `
      import Module, { createRequire, isBuiltin } from 'node:module';
      import greeter, { name } from 'greeter';
      import { sum } from 'node:adder';
      import { Worker } from 'node:worker_threads';
      const require = createRequire(import.meta.url);
      console.log(name, sum, greeter === require('node:greeter'), greeter === process.getBuiltinModule('greeter'));
      console.log(isBuiltin('greeter'), Module.builtinModules.includes('greeter'), require.resolve('greeter'));
      console.log(Object.keys(require.cache).some((file) => file.includes('greeter')), process.binding('natives').greeter);
      console.log((await require('./evaluates.cjs')).name);
      new Worker('console.log(require("greeter").name)', { eval: true });`,
    'evaluates.cjs': `module.exports = new Function('return import("greeter")')()`,
    'core/greeter.js': `exports.name = require('dep');`,
    'core/adder.mjs': 'export const sum = 3;',
    'node_modules/greeter/index.js': `exports.name = 'package'`,
    'node_modules/dep/index.js': `module.exports = 'core'`,
  });
  const pack = packed(app, 'main.mjs', [
    '--core',
    'greeter=core/greeter.js',
    '--core',
    'adder=core/adder.mjs',
    '--verify',
  ]);
  removeSources(app);
  const { stdout, stderr } = pack.run();
  assert.equal(
    stdout,
    `core 3 true true\ntrue true greeter\nfalse exports.name = require('dep');\ncore\ncore\n`,
    stderr,
  );
});

test('--verify gives the original its core modules and bindings, and still finds a difference', (t) => {
  const app = project(t, {
    'main.js': `console.log(require('answer'))`,
    'hidden.js': `console.log(require('answer'), require('fs').existsSync(eval('__dirname') + '/addon.c'))`,
    'core.js': `module.exports = process.binding('native')`,
    'addon.c': `${ADDON} int answer(void) { return 42; }`,
  });
  compile(app, 'addon.c', '-o', 'addon.node');
  const flags = ['--core', 'answer=core.js', '--binding', 'native=addon.node', '--verify'];
  assert.match(packed(app, 'main.js', flags).report, /Verified.*code 0/);
  const { stderr } = app.corelode(['pack', 'hidden.js', '-o', 'out.cjs', ...flags]);
  assert.match(stderr, /original: 42 true\n\s+pack: +42 false/);
});

test("the commands in the sayHello example's README print its greetings", (t) => {
  const app = project(t);
  const example = join(root, 'examples/say-hello');
  cpSync(example, app.dir, { recursive: true, filter: (path) => !path.endsWith('native/build') });
  const commands = [...readFileSync(join(example, 'README.md'), 'utf8').matchAll(/```sh\n(.*?)```/gs)].map(
    ([, text]) => text,
  );
  const corelode = `corelode() { "${process.execPath}" "${root}/dist/corelode.cjs" "$@"; }`;
  writeFileSync(app.path('run.sh'), ['set -e', corelode, ...commands].join('\n'));
  const output = execFileSync('sh', ['run.sh'], {
    cwd: app.dir,
    encoding: 'utf8',
    env: { ...process.env, CORELODE_CACHE_DIR: app.cache },
  });
  assert.match(output, /\nHello, core module!\nbuilt in: true\nHello, addon!\n$/);
});
