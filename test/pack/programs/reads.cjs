// Reads the files beside it in every way that `fs` offers, and prints what it gets.
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { pathToFileURL } = require('node:url');
const { inspect, promisify } = require('node:util');

const dir = path.join(__dirname, 'assets');
const at = (name) => `${dir}/${name}`;
const out = fs.mkdtempSync(path.join(tmpdir(), 'corelode-test-'));
process.on('exit', () => fs.rmSync(out, { recursive: true }));

const forms = {
  sync: (name) => fs[`${name}Sync`],
  callback: (name) => promisify(fs[name]),
  promise: (name) => fs.promises[name] ?? promisify(fs[name]),
};
const stats = (s) => [s instanceof fs.Stats, s.isFile() && s.size, s.isDirectory(), s.isSymbolicLink(), s.mtime > 0];
const dirents = (list) => list.map((d) => `${d.parentPath} ${d.name} ${d.isFile()} ${d instanceof fs.Dirent}`).sort();
const sorted = (list) => [list.constructor === Array, list.map(String).sort()];
const collect = async (iterable) => {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
};

async function show(label, action) {
  let result;
  try {
    result = await action();
  } catch (error) {
    result = [error instanceof Error, error.code, error.errno];
  }
  console.log(label, inspect(result, { depth: 4 }).replaceAll(dir, '.').replace(/\s+/g, ' '));
}

async function inEachForm(form, fn) {
  for (const name of ['a.txt', 'empty', 'link', 'sub', 'sub/../a.txt', 'absent', 'a.txt/', 'a.txt/x', 'run.sh']) {
    const label = `${form} ${name}`;
    await show(`${label} readFile`, () => fn('readFile')(at(name), 'utf8'));
    await show(`${label} stat`, async () => stats(await fn('stat')(at(name))));
    await show(`${label} lstat`, async () => stats(await fn('lstat')(at(name))));
    await show(`${label} readdir`, async () => sorted(await fn('readdir')(at(name))));
    await show(`${label} readlink`, () => fn('readlink')(at(name)));
    await show(`${label} access`, () => fn('access')(at(name), fs.constants.X_OK));
    if (name !== 'a.txt/') await show(`${label} realpath`, () => fn('realpath')(at(name)));
  }
  await show('url', () => fn('readFile')(pathToFileURL(at('sub/é b.txt'))));
  await show('buffer', () => fn('readFile')(Buffer.from(at('a.txt')), { encoding: 'hex' }));
  await show('relative', () => fn('readFile')(path.relative('.', at('a.txt')), 'latin1'));
  await show('own copy', async () => (await fn('readFile')(at('a.txt'))).fill(0) && fn('readFile')(at('a.txt')));
  await show('bigint', async () => (await fn('stat')(at('a.txt'), { bigint: true })).size);
  await show('statfs', async () => (await fn('statfs')(dir)).bsize > 0);
  await show('types', async () => dirents(await fn('readdir')(dir, { withFileTypes: true, recursive: true })));
  await show('recursive', async () => sorted(await fn('readdir')(dir, { recursive: true })));
  await show('names', async () => (await fn('readdir')(at('sub'), 'buffer')).map(Buffer.isBuffer));
  await show('opendir', async () => dirents(await collect(await fn('opendir')(dir))));
  await show('copyFile', async () => {
    await fn('copyFile')(at('run.sh'), `${out}/${form}.sh`);
    return [fs.readFileSync(`${out}/${form}.sh`, 'utf8'), fs.statSync(`${out}/${form}.sh`).mode & 0o100];
  });
  await show('copyFile again', () => fn('copyFile')(at('a.txt'), `${out}/${form}.sh`, fs.constants.COPYFILE_EXCL));
  await show('cp', async () => {
    await fn('cp')(dir, `${out}/${form}`, { recursive: true, filter: (from) => from !== at('link') });
    return sorted(fs.readdirSync(`${out}/${form}`, { recursive: true }));
  });
  await show('mkdir', () => fn('mkdir')(at('sub'), { recursive: true }));
  await show('rm', () => fn('rm')(at('absent'), { force: true }));
}

async function byDescriptor(fn) {
  const fd = await fn('open')(at('a.txt'), 'r');
  await show('read', () => fn('read')(fd, Buffer.alloc(6), 1, 3, null));
  await show('read at', () => fn('read')(fd, Buffer.alloc(4), { position: 7 }));
  await show('readv', () => fn('readv')(fd, [Buffer.alloc(1), Buffer.alloc(2)]));
  await show('fstat', async () => stats(await fn('fstat')(fd)));
  await show('rest', () => fn('readFile')(fd, 'utf8'));
  await show('write', () => fn('write')(fd, 'x'));
  await fn('close')(fd);
  fs.writeFileSync(`${out}/real`, 'real');
  const reused = fs.openSync(`${out}/real`);
  await show('number reused', () => fs.readFileSync(reused, 'utf8'));
  fs.closeSync(reused);
}

async function byHandle() {
  const withHandle = (label, action) =>
    show(`handle ${label}`, async () => {
      const handle = await require('node:fs/promises').open(at('a.txt'));
      try {
        return await action(handle);
      } finally {
        await handle.close();
      }
    });
  await withHandle('read', async (h) => [await h.read(Buffer.alloc(3), 0, 3), await h.readFile('utf8')]);
  await withHandle('read bare', async (h) => (await h.read()).bytesRead);
  await withHandle('readv', (h) => h.readv([Buffer.alloc(2), Buffer.alloc(2)], 1));
  await withHandle('stat', async (h) => stats(await h.stat()));
  await withHandle('stream', (h) => text(h.createReadStream({ start: 2 })));
  await withHandle('lines', (h) => collect(h.readLines()));
  await withHandle('web', (h) => text(h.readableWebStream({ type: 'bytes' })));
  await withHandle('as path', (h) => fs.promises.readFile(h, 'utf8'));
  await withHandle('fd', (h) => fs.readFileSync(h.fd, 'utf8'));
  await withHandle('closed', (h) => h.close().then(() => h.stat()));
}

(async () => {
  for (const [form, fn] of Object.entries(forms)) await inEachForm(form, fn);
  for (const fn of [forms.sync, forms.callback]) await byDescriptor(fn);
  await byHandle();
  await show('stream', () => text(fs.createReadStream(at('a.txt'), { start: 1, end: 8, highWaterMark: 3 })));
  await show('large stream', async () => (await text(fs.createReadStream(at('large.txt')))).length);
  await show('absent stream', () => text(fs.createReadStream(at('absent'))));
  await show('exists', async () => [fs.existsSync(dir), fs.existsSync(at('x')), await promisify(fs.exists)(dir)]);
  await show('native', async () => [fs.realpathSync.native(at('link')), await promisify(fs.realpath.native)(dir)]);
  await show('quiet stat', () => fs.statSync(at('absent'), { throwIfNoEntry: false }));
  await show('aborted', () => fs.promises.readFile(at('a.txt'), { signal: AbortSignal.abort() }));
  await show('blob', async () => (await fs.openAsBlob(at('a.txt'))).text());
  await show('watch', () => fs.watch(dir).close());
  await show('glob', async () => fs.globSync && sorted(await collect(fs.promises.glob('**/*.txt', { cwd: dir }))));
  await show('imported', async () => (await import('node:fs/promises')).readFile(at('a.txt'), 'utf8'));
  await show('message', () => fs.promises.stat(at('absent')).catch((error) => error.message));
})();
