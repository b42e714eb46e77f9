import assert from 'node:assert/strict';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { openPayload } from '../../build/boot/pack/payload.js';
import { archiveOf } from '../../build/boot/pack/payload-archive.js';
import { placeOfPayload } from '../../build/pack/container.js';
import { FORMS, packed, removeSources } from '../support/packs.js';
import { project, root } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

const APP = {
  'package.json': { name: 'app' },
  'tsconfig.json': { compilerOptions: { paths: { '@/*': ['./lib/*'] } } },
  'main.ts': `import { greet } from '@/greet';\nconsole.log(greet(process.argv[2]));`,
  'lib/greet.ts': `import dep from 'dep';\nenum Tone { Warm = 'hello' }\n\nexport function greet(name?: string) {\n  if (name === 'throw') throw new Error('thrown');\n  return \`\${Tone.Warm} \${dep}\`;\n}`,
  'node_modules/dep/index.js': `module.exports = 'dep'`,
};

/** The payload's bytes and every file in its archive, as text. */
function everythingIn(file) {
  const payload = openPayload(placeOfPayload(file));
  const archive = archiveOf(payload);
  const files = [...archive.walk(archive.root)].map(([, entry]) => archive.text(entry));
  return [payload.read(0, 2 ** 26).toString('latin1'), ...files].join('\n');
}

test('TypeScript packs, with its paths and the positions in its source', (t) => {
  const app = project(t, APP);
  const packs = Object.values(FORMS).map((form) => packed(app, 'main.ts', form));
  removeSources(app);
  for (const pack of [...packs, ...packs]) {
    assert.equal(pack.run().stdout, 'hello dep\n');
    assert.match(pack.run(['throw']).stderr, /greet \(\/corelode-pack\/lib\/greet\.ts:5:31\)/);
  }
});

test('the same app gives the same bytes from any folder, and packing writes one file', (t) => {
  for (const form of Object.values(FORMS)) {
    const [first, second] = [project(t, APP), project(t, APP)].map((app) => packed(app, 'main.ts', form).file);
    assert.ok(readFileSync(first).equals(readFileSync(second)));
    assert.equal(readdirSync(dirname(first)).length, 1);
  }
});

test('an earlier pack among the files of the app is not packed into the next', (t) => {
  const app = project(t, { 'main.js': 'console.log(require("fs").readdirSync(__dirname))' });
  for (const output of ['a.cjs', 'b.cjs', 'b.cjs']) app.corelode(['pack', 'main.js', '-o', output]);
  assert.equal(app.node(['b.cjs']).stdout, "[ 'main.js' ]\n");
});

test('nothing of the build machine is in a pack, even what a training run loaded from it', (t) => {
  const app = project(t, {
    ...APP,
    'main.ts': `import '@/greet'; try { require('absent'); } catch {}\nrequire(process.cwd() + '/local.js');`,
    'local.js': `// ${'only on this machine'}`,
  });
  for (const flags of [[], ['--exe'], ['--exe', '--train']]) {
    const { file } = packed(app, 'main.ts', flags);
    const text = everythingIn(file);
    for (const part of [app.base, root, join(process.execPath, '../../lib/node'), 'only on this machine']) {
      assert.ok(!text.includes(part), `${flags}: ${part}`);
    }
  }
});

test('only --train runs the app, and either way an executable starts from compiled code', (t) => {
  const app = project(t, {
    'main.js': `require('./b'); import('./c.mjs'); require('fs').writeFileSync('ran', '')`,
    'package.json': { name: 'app' },
    'b.js': '',
    'c.mjs': 'export {}',
  });
  for (const flags of [['--exe'], ['--exe', '--train'], ['--train']]) {
    const pack = packed(app, 'main.js', flags);
    assert.equal(existsSync(app.path('ran')), flags.includes('--train'));
    const { stderr } = pack.run([], { env: { NODE_DEBUG: 'corelode' } });
    assert.match(stderr, /reused \/corelode-pack\/b\.js/);
    assert.doesNotMatch(stderr, flags.includes('--train') ? /compil|save/ : /compil/);
  }
});

test('training covers a worker that the end of the app cuts short', (t) => {
  const app = project(t, {
    'main.js': `new (require('worker_threads').Worker)(__dirname + '/job.js').on('message', () => process.exit())`,
    'job.js': `require('worker_threads').parentPort.on('message', () => {}).postMessage(1)`,
  });
  const { stderr } = packed(app, 'main.js', ['--train']).run([], { env: { NODE_DEBUG: 'corelode' } });
  assert.match(stderr, /reused \/corelode-pack\/job\.js/);
});

test('--verify passes a faithful pack, and keeps the earlier output when the two differ', (t) => {
  const app = project(t, {
    'main.js': `console.log(__filename, process.argv[2]); process.exitCode = 3`,
    'hidden.js': `console.log(require('fs').existsSync(eval('__dirname') + '/data.txt'))`,
    'data.txt': '',
  });
  const { file, report } = packed(app, 'main.js', ['--verify', '--', 'x']);
  assert.match(report, /Verified.*code 3/);
  const before = readFileSync(file);
  const { status, stderr } = app.corelode(['pack', 'hidden.js', '-o', file, '--verify']);
  assert.equal(status, 1);
  assert.match(stderr, /original: true\n\s+pack: +false/);
  assert.ok(readFileSync(file).equals(before));
  assert.deepEqual(readdirSync(dirname(file)), ['app.cjs']);
});

test('--list says what is in a pack and why, before and after it is made', (t) => {
  const app = project(t, { ...APP, '.env': 'A=1' });
  const listed = app.corelode(['pack', 'main.ts', '--list']).stdout;
  assert.match(listed, /22 B +node_modules\/dep\/ \(1 file\) +(required|imported) by lib\/greet\.ts/);
  assert.match(listed, /Left out as secret: \.env\. To pack one, name it: --include \.env/);
  for (const form of Object.values(FORMS)) {
    assert.match(app.corelode(['pack', '--list', packed(app, 'main.ts', form).file]).stdout, /main\.ts +the entry/);
  }
});

test('a module that was not packed says who asked and which --include brings it', (t) => {
  const app = project(t, {
    'src/main.js': `const name = process.argv[3]; process.argv[2] === 'import' ? import(name) : require(name)`,
    'package.json': {},
    'src/extra.js': `console.log('extra')`,
    'node_modules/plugin/index.js': `console.log('plugin')`,
  });
  const pack = packed(app, 'src/main.js');
  for (const how of ['require', 'import']) {
    assert.match(pack.run([how, './extra.js']).stderr, /src\/main\.js\n.*--include src\/extra\.js\n/);
    assert.match(pack.run([how, 'plugin']).stderr, /src\/main\.js\n.*--include plugin\n/);
  }
  const fixed = packed(app, 'src/main.js', ['--include', 'src/extra.js', '--include', 'plugin']);
  assert.equal(fixed.run(['require', './extra.js']).stdout + fixed.run(['import', 'plugin']).stdout, 'extra\nplugin\n');
});

test('what cannot be packed is refused with its cause, and nothing is overwritten', (t) => {
  const app = project(t, {
    'main.js': `require('./b')`,
    'b.js': '',
    'broken.js': 'let a = ;',
    'esm/package.json': { type: 'module' },
    'out.cjs': 'earlier',
    shared: `#!/bin/sh\necho '["v24.0.0", "shared"]'`,
  });
  chmodSync(app.path('shared'), 0o755);
  for (const [args, message] of [
    [['absent.js', '-o', 'out.cjs'], /absent\.js: there is no such file/],
    [['broken.js', '-o', 'out.cjs'], /broken\.js: line 1/],
    [['main.js'], /-o app\.cjs/],
    [['main.js', '-o', 'b.js'], /app's own modules/],
    [['main.js', '-o', 'esm'], /not a file/],
    [['main.js', '-o', 'esm/app.js'], /Name it app\.cjs/],
    [['main.js', '-o', 'out.cjs', '--core', 'fs=b.js'], /Node itself uses the name 'fs'/],
    [['main.js', '-o', 'out.cjs', '--binding', 'uv=b.js'], /Node itself uses the name 'uv'/],
    [['main.js', '-o', 'out.cjs', '--binding', 'mine=b.js'], /neither a \.node file nor/],
    [['main.js', '-o', 'out.cjs', '--node', 'b.js'], /b\.js cannot become an executable/],
    [['main.js', '-o', 'out.cjs', '--node', './shared'], /no support for single executables/],
    [['main.js', '-o', 'out.cjs', '--exclude', 'main.js'], /cannot be left out/],
  ]) {
    const { status, stderr } = app.corelode(['pack', ...args]);
    assert.deepEqual([status, /^\s+at /m.test(stderr)], [1, false], stderr);
    assert.match(stderr, message);
  }
  assert.deepEqual(
    ['out.cjs', 'b.js'].map((name) => readFileSync(app.path(name), 'utf8')),
    ['earlier', ''],
  );
});

test('an executable that was cut short says so', (t) => {
  const { file, run } = packed(project(t, APP), 'main.ts', ['--exe']);
  truncateSync(file, statSync(file).size - 100_000);
  assert.match(run().stderr, /this pack is damaged/);
});

test('a damaged pack runs the right code or refuses, even where the app would catch an error', (t) => {
  const app = project(t, {
    'main.js': `try { console.log(require('./data.js').length) } catch { console.log('fell back') }`,
    'data.js': `module.exports = '${Array.from({ length: 40_000 }, (_, n) => Math.imul(n, n * 7919).toString(36)).join('')}'`,
  });
  const { file, run } = packed(app, 'main.js');
  const sound = readFileSync(file);
  const expected = app.node(['main.js']).stdout;
  const start = sound.indexOf('\n//=') + 4;
  let refused = 0;
  for (const random of randomRuns(20)) {
    const at = start + random.below(sound.length - start - 4);
    const changed = Buffer.from(sound).fill(random.pick([0, 0x20, 0x41, 0xff]), at, at + 1 + random.below(3));
    writeFileSync(file, random.chance(0.2) ? sound.subarray(0, at) : changed);
    const { stdout, stderr, status } = run([], { env: { CORELODE_CACHE_DIR: join(app.cache, random.label) } });
    if (status === 0) assert.equal(stdout, expected, random.label);
    else
      assert.deepEqual(
        [stdout, /^\S+: this pack is damaged/.test(stderr), ++refused > 0],
        ['', true, true],
        random.label,
      );
  }
  assert.ok(refused > 0);
  writeFileSync(file, sound.toString().replaceAll('\n', '\r\n'));
  assert.equal(run().stdout, expected);
});
