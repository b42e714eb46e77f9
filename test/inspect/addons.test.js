import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { project } from '../support/project.js';

const ADDON = 'node_modules/fast/build/Release/fast.node';
const PACKAGE = {
  'node_modules/fast/package.json': { name: 'fast' },
  'node_modules/fast/binding.gyp': '{}',
  'node_modules/fast/index.js': "module.exports = require('./build/Release/fast.node');",
};
const NODE_API = 'void *napi_register_module_v1(void *env, void *exports) { return exports; }';
/** What NODE_MODULE expands to, in an addon built for Node 14. */
const OLD_ABI = `
  static struct { int version; unsigned flags; void *handle; const char *file; void *rest[5]; } module = { 83, 0, 0, "fast.c" };
  extern void node_module_register(void *);
  __attribute__((constructor)) static void start(void) { node_module_register(&module); }`;

function built(t, source) {
  const app = project(t, { ...PACKAGE, [ADDON]: '', 'fast.c': source });
  execFileSync('cc', ['-shared', '-fPIC', 'fast.c', '-o', ADDON], { cwd: app.dir });
  return app;
}

function diagnose(app, identifier = `./${ADDON}`) {
  const { stdout, status } = app.corelode(['why', identifier, '--json']);
  const { cause, problem, fix } = JSON.parse(stdout).diagnosis ?? {};
  return { outcome: [cause, status], text: `${problem} ${fix}` };
}

test('an addon that loads has nothing said against it', (t) => {
  const app = built(t, NODE_API);
  assert.equal(app.node(['-e', "require('fast')"]).status, 0);
  assert.deepEqual(
    [diagnose(app).outcome, diagnose(app, 'fast').outcome],
    [
      [undefined, 0],
      [undefined, 0],
    ],
  );
});

test('a profile charges the opening of an addon to the addon', (t) => {
  const app = built(
    t,
    `extern int usleep(unsigned); __attribute__((constructor)) static void wait(void) { usleep(50000); } ${NODE_API}`,
  );
  const { modules } = JSON.parse(app.corelode(['profile', 'node_modules/fast', '--once', '--json']).stdout);
  assert.ok(modules.find(({ file }) => file === ADDON).execute >= 50);
});

test('an addon that is not built gets the command that builds it', (t) => {
  const app = project(t, { ...PACKAGE, 'package.json': {}, 'binding.gyp': '{}' });
  assert.deepEqual(diagnose(app).outcome, ['addon-not-built', 1]);
  assert.match(diagnose(app).text, /`npm rebuild fast`/);
  assert.match(diagnose(app, './build/Release/own').text, /`npx node-gyp rebuild`/);
  // The package itself resolves, and it is its first line that will fail.
  assert.deepEqual(diagnose(app, 'fast').outcome, ['addon-not-built', 0]);
});

test('an addon for another Node is told by either way of registering', (t) => {
  for (const source of [OLD_ABI, 'void node_register_module_v83(void) {}']) {
    const app = built(t, source);
    assert.match(app.node(['-e', "require('fast')"]).stderr, /ERR_DLOPEN_FAILED/);
    const { outcome, text } = diagnose(app);
    assert.deepEqual(outcome, ['addon-other-abi', 1]);
    assert.match(text, new RegExp(`is 83, .* needs ${process.versions.modules}\\. .*npm rebuild fast`));
  }
});

test('an addon for another platform is told by its header', (t) => {
  const app = built(t, NODE_API);
  const riscv = readFileSync(app.path(ADDON));
  riscv.writeUInt16LE(243, 18);
  const windows = Buffer.alloc(200);
  windows.write('MZ');
  windows.writeUInt32LE(128, 60);
  windows.write('PE\0\0\x64\x86', 128, 'latin1');
  const headers = {
    'linux riscv64': riscv,
    'win32 x64': windows,
    'darwin arm64': Buffer.from('cffaedfe0c000001', 'hex'),
  };
  for (const [platform, bytes] of Object.entries(headers)) {
    app.write({ [ADDON]: bytes });
    const { outcome, text } = diagnose(app);
    assert.deepEqual(outcome, ['addon-other-platform', 1]);
    assert.ok(text.includes(platform), text);
  }
});

test("any other refusal is given in the system's words", (t) => {
  const app = built(t, `extern int absent_symbol; int *use = &absent_symbol; ${NODE_API}`);
  assert.match(diagnose(app).text, /cannot be loaded here: undefined symbol: absent_symbol/);
  app.write({ [ADDON]: '' });
  assert.deepEqual(diagnose(app).outcome, ['addon-unloadable', 1]);
});
