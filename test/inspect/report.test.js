import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { html } from '../../build/inspect/profile/html.js';
import { summarise } from '../../build/inspect/profile/summary.js';
import { chromiumPath } from '../../scripts/chromium.js';
import { project, root } from '../support/project.js';
import { recordingOf } from '../support/recordings.js';

const asset = (name) => readFileSync(join(root, 'dist/inspect', name), 'utf8');
const SHOP = {
  'main.js': { execute: 5, imports: ['node_modules/web/index.js', 'node_modules/pdf/index.js'] },
  'node_modules/web/index.js': { compile: 10, imports: ['node_modules/web/router.js', 'node:http'] },
  'node_modules/web/router.js': { execute: 60, imports: ['node_modules/web/index.js'] },
  'node:http': { execute: 5 },
  'node_modules/pdf/index.js': { compile: 18, imports: ['node_modules/pdf/node_modules/web/old.js'] },
  'node_modules/pdf/node_modules/web/old.js': { execute: 2 },
};

let browser;
before(async () => {
  browser = await chromium.launch({ executablePath: chromiumPath });
});
after(() => browser.close());

/** Opens a report, and fails the test if the page complains or asks for anything. */
async function open(t, modules, { tree = {}, warm = modules } = {}) {
  const app = project(t, tree);
  const runs = {
    cold: recordingOf(app.dir, modules),
    warm: recordingOf(app.dir, warm),
    plain: { time: 90 },
    exitCode: 0,
  };
  const text = html(summarise(runs, 'main.js', app.dir), { script: asset('report.js'), style: asset('report.css') });
  app.write({ 'report.html': text });
  const page = await browser.newPage({ viewport: { width: 1280, height: 1000 } });
  const url = pathToFileURL(app.path('report.html')).href;
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => request.url() === url || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  const flame = page.getByRole('application', { name: /^Flame chart/ });
  return {
    app,
    page,
    text,
    flame,
    selected: () => page.locator('.name').textContent(),
    rows: () => page.locator('tbody .link').allTextContents(),
    /** A point in a row of the flame chart, as a share of its width. */
    at: async (share, row) => ({ position: { x: (await flame.boundingBox()).width * share, y: row * 21 + 10 } }),
  };
}

test('a click zooms the flame chart, and the chain of importers follows', async (t) => {
  const { page, flame, selected, at } = await open(t, SHOP);
  await flame.click(await at(0.85, 1));
  assert.equal(await selected(), 'pdf/index.js');
  // Zoomed, pdf fills the row that web began.
  await flame.click(await at(0.05, 2));
  assert.equal(await selected(), 'web/old.js');
  assert.deepEqual(await page.locator('.chain .link').allTextContents(), ['main.js', 'pdf/index.js', 'web/old.js']);
  await page.getByRole('button', { name: 'Reset zoom' }).click();
  await flame.click(await at(0.05, 2));
  assert.equal(await selected(), 'web/router.js');
});

test('both charts work from the keyboard alone', async (t) => {
  const { page, selected } = await open(t, SHOP);
  const after = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return selected();
  };
  const isZoomed = () => page.getByRole('button', { name: 'Reset zoom' }).isEnabled();
  assert.equal(await after('Tab', 'Tab', 'Tab', 'ArrowUp'), 'web/index.js');
  assert.equal(await after('ArrowRight', 'Enter'), 'pdf/index.js');
  assert.equal(await isZoomed(), true);
  assert.equal(await after('ArrowDown', 'Escape'), 'web/old.js');
  assert.equal(await isZoomed(), false);
  assert.equal(await after('Tab', 'ArrowRight', 'ArrowRight'), 'pdf');
});

test('the table sorts, searches and follows the run that is shown', async (t) => {
  const warm = { ...SHOP, 'node_modules/web/router.js': { execute: 1 } };
  const { page, rows } = await open(t, SHOP, { warm });
  const press = (name) => page.getByRole('button', { name, exact: true }).press('Enter');
  assert.deepEqual(await rows(), ['web/router.js', 'pdf/index.js', 'web/index.js', 'main.js', 'web/old.js']);
  await press('Warm');
  assert.equal((await rows()).at(-1), 'web/router.js');
  await press('name');
  await page.getByRole('searchbox').fill('INDEX');
  assert.deepEqual(await rows(), ['pdf/index.js', 'web/index.js']);
  await page.getByRole('searchbox').fill('');
  await press('Built-ins');
  assert.deepEqual(await rows(), ['node:http']);
  assert.match(
    await page.getByRole('region', { name: 'Cycles' }).textContent(),
    /web\/index.js → web\/router.js → web\/index.js/,
  );
  assert.match(
    await page.getByRole('region', { name: 'Duplicates' }).textContent(),
    /in node_modules\/pdf\/node_modules\/web/,
  );
});

test('it follows the light or dark setting', async (t) => {
  const { page } = await open(t, SHOP);
  for (const [colorScheme, isDark] of [
    ['dark', true],
    ['light', false],
  ]) {
    await page.emulateMedia({ colorScheme });
    const colour = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(Number(/\d+/.exec(colour)[0]) < 128, isDark);
  }
});

test('names stay text wherever they are shown, and the folder stays private', async (t) => {
  const file = `<!--<script></script><img src=x onerror=x()>{a|b}$&"'\u2028é.js`;
  const name = '<b id=made>{c}</b>';
  const modules = { [file]: { execute: 50, imports: [file] } };
  const { app, page, text, flame, selected, rows, at } = await open(t, modules, {
    tree: { 'package.json': { name, version: name } },
  });
  assert.deepEqual([await page.locator('h1').textContent(), await selected(), ...(await rows())], [file, file, file]);
  await flame.hover(await at(0.5, 0));
  assert.equal(await page.locator('.tip b').textContent(), file);
  await page.locator('.treemap').hover();
  assert.equal(await page.locator('.treemap .tip b').textContent(), name);
  await page.locator('.treemap').click();
  assert.equal(await selected(), name);
  assert.equal(await page.locator('img, #made').count(), 0);
  assert.equal(text.includes(app.base), false);
  assert.match(text, /Apache ECharts\nCopyright/);
});

test('at 10,000 modules the page stays small and every one can be found', async (t) => {
  const name = (at) => `node_modules/p${Math.floor(at / 10)}/m${at}.js`;
  const imports = (at) =>
    [1, 2, 3, 4]
      .map((child) => at * 4 + child)
      .filter((child) => child < 10_000)
      .map(name);
  const modules = Object.fromEntries(
    Array.from({ length: 10_000 }, (_, at) => [name(at), { execute: 1 + (at % 7), imports: imports(at) }]),
  );
  const { page, rows, selected } = await open(t, modules);
  assert.ok((await page.locator('*').count()) < 1000);
  await page.getByRole('searchbox').fill('m9999');
  assert.deepEqual(await rows(), ['p999/m9999.js']);
  await page.locator('tbody .link').click();
  assert.equal(await selected(), 'p999/m9999.js');
  assert.equal(await page.locator('.chain li').count(), 8);
});
