import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle } from '../bundle.js';
import { root } from '../set-up.js';

// Every report holds a copy of these libraries, so it holds their notices too.
const NOTICES = ['echarts/NOTICE', 'echarts/LICENSE', 'echarts/licenses/LICENSE-d3', 'zrender/LICENSE'];
const notices = NOTICES.map((name) => `${name}\n\n${readFileSync(join(root, 'node_modules', name), 'utf8')}`);
// A browser turns CRLF into LF before it checks the script's hash.
const banner = `/*!\n${notices.join('\n\n').replaceAll('\r', '').replaceAll('*/', '* /')}\n*/`;
const page = { platform: 'browser', target: ['chrome110', 'firefox128', 'safari17.4'], format: 'iife', minify: true };

await Promise.all([
  bundle('src/inspect/why/typescript.ts', 'dist/inspect/typescript.cjs'),
  ...['why', 'hint', 'profile', 'graph'].map((name) => bundle(`src/cli/${name}.ts`, `dist/cli/${name}.cjs`)),
  bundle('src/inspect/profile/recorder.ts', 'dist/inspect/recorder.cjs'),
  bundle('report/main.ts', 'dist/inspect/report.js', { ...page, banner: { js: banner } }),
  bundle('report/style.css', 'dist/inspect/report.css', page),
]);
