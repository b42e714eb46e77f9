// Renews docs/profile.png from a profile of the Nest workload. Run it on an idle machine.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { chromiumPath } from './chromium.js';
import { install, root, setUp } from './set-up.js';

await setUp();
install('workloads');
const report = join(root, 'build/profile.html');
execFileSync(process.execPath, [join(root, 'dist/corelode.cjs'), 'profile', 'cjs/nest.js', '--html', report], {
  cwd: join(root, 'workloads'),
  stdio: 'inherit',
});

const browser = await chromium.launch({ executablePath: chromiumPath });
const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, deviceScaleFactor: 1.25 });
await page.goto(pathToFileURL(report).href);
const { y } = await page.getByRole('region', { name: 'Everything loaded' }).boundingBox();
await page.screenshot({
  path: join(root, 'docs/profile.png'),
  fullPage: true,
  clip: { x: 0, y: 0, width: 1280, height: y - 1 },
});
await browser.close();
