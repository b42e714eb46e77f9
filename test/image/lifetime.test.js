import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { DEBUG, filesIn, imagesIn, recovers, reuse, SAMPLE } from '../support/image.js';
import { age } from '../support/oracle.js';
import { bin, project } from '../support/project.js';
import { runs } from '../support/seeds.js';

test('a server that never exits gets an image', { timeout: 60_000 }, async (t) => {
  const app = project(t, {
    ...SAMPLE,
    'main.js': `${SAMPLE['main.js']} if (process.argv[2]) setInterval(() => {}, 1e6);`,
  });
  const server = app.start([bin, 'main.js', 'serve']);
  while (!(existsSync(app.cache) && imagesIn(app.cache).length > 0) && !t.signal.aborted) await setTimeout(50);
  server.kill('SIGKILL');
  await once(server, 'close');
  assert.equal(reuse(app.corelode(['main.js'], { env: DEBUG })).compiled, 0);
});

for (const [name, main] of Object.entries({
  'calls process.exit': `require('./late'); process.exit();`,
  throws: `require('./late'); throw new Error('failed');`,
  'loads a module after start-up has settled': `setTimeout(() => require('./late'), process.env.NODE_DEBUG ? 0 : 3000);`,
  'changes its folder and environment': `process.chdir('/'); process.env.CORELODE_CACHE_DIR = 'gone'; require('./late');`,
})) {
  test(`everything is saved for a program that ${name}`, (t) => {
    const app = project(t, { 'main.js': main, 'late.js': 'exports.a = 1;' });
    app.corelode(['main.js']);
    assert.deepEqual(reuse(app.corelode(['main.js'], { env: DEBUG })), { reused: 2, compiled: 0 });
  });
}

test('a warm start writes nothing, and one edit costs one script', async (t) => {
  const app = project(t, SAMPLE);
  await age();
  recovers(app, 'cold');
  const [image] = imagesIn(app.cache);
  const { ino } = statSync(image);
  app.corelode(['main.js']);
  assert.equal(statSync(image).ino, ino);

  app.write({ 'node_modules/shop/lib/shop.js': 'exports.price = () => 1;' });
  const result = app.corelode(['main.js'], { env: DEBUG });
  assert.equal(reuse(result).compiled, 1);
  assert.match(result.stderr, /changed: .*shop\.js/);
});

test('an image stops growing when each run asks for new temporary files', (t) => {
  const app = project(t, {
    'main.js': `for (let n = 0; n < 600; n++) {
      const path = __dirname + '/' + require('crypto').randomUUID() + '.json';
      require('fs').writeFileSync(path, '1'); require(path); require('fs').rmSync(path);
    }`,
  });
  const sizes = Array.from({ length: 5 }, () => {
    app.corelode(['main.js']);
    return statSync(imagesIn(app.cache)[0]).size;
  });
  assert.ok(sizes[4] < sizes[2] * 1.05, sizes.join());
});

const USED = `const used = () => { gc(); gc(); const { heapUsed, external } = process.memoryUsage(); return (heapUsed + external) / 2 ** 20; };`;

test("a server does not keep the image's bytes, on its first run or later", (t) => {
  const module = (id) => `exports.a = () => ${id}; // ${'.'.repeat(100_000)}`;
  const app = project(t, {
    ...Object.fromEntries(Array.from({ length: 300 }, (_, id) => [`${id}.js`, module(id)])),
    'main.js': `${USED} for (let id = 0; id < 300; id++) require('./' + id); setTimeout(() => console.log(used()), 2500);`,
  });
  const megabytes = (route) => Number.parseFloat(app[route](['--expose-gc', 'main.js']).stdout);
  const plain = megabytes('node');
  // A second copy of the sources would be 29 MB.
  for (const run of ['cold', 'warm']) assert.ok(megabytes('corelode') < plain + 10, run);
});

test('memory does not grow while a server loads, reloads and fails to find modules', (t) => {
  const app = project(t, {
    'main.js': `${USED}
      async function serve(count) {
        for (let n = 0; n < count; n++) {
          require('fs').writeFileSync('hot.js', 'module.exports = ' + Math.random() + '; //' + '.'.repeat(2000));
          require('./hot'); delete require.cache[require.resolve('./hot')]; module.children.length = 0;
          require('./same'); delete require.cache[require.resolve('./same')];
          try { require('./absent-' + Math.random()); } catch {}
          await import('./a.mjs');
          if (n % 100 === 0) await new Promise(setImmediate);
        }
        await new Promise((resolve) => setTimeout(resolve, 1500));
        return used();
      }
      serve(1200).then(async (before) => console.log((await serve(${runs(2000)})) - before));`,
    'same.js': 'module.exports = {};',
    'a.mjs': '',
  });
  // V8's own cache of compiled scripts would keep every version for a while.
  const growth = (route) => Number.parseFloat(app[route](['--expose-gc', '--no-compilation-cache', 'main.js']).stdout);
  const [plain, ours] = [growth('node'), growth('corelode')];
  assert.ok(ours < plain + 0.5, `${ours} MB against ${plain} MB`);
});

test("the loader's saved code grows to cover each app, and is then left alone", async (t) => {
  const app = project(t, { ...SAMPLE, 'empty.js': '' });
  const codeAfter = (entry) => {
    app.corelode([entry]);
    const files = filesIn(app.cache).filter((path) => path.endsWith('.code'));
    return files.map((path) => statSync(path)).map(({ size, ino }) => ({ size, ino }));
  };
  await age();
  assert.deepEqual(codeAfter('empty.js'), []);
  const [small] = codeAfter('empty.js');
  assert.deepEqual(codeAfter('main.js'), [small]);
  const [large] = codeAfter('main.js');
  assert.ok(large.size > small.size);
  assert.deepEqual([codeAfter('main.js'), codeAfter('empty.js')], [[large], [large]]);
});
