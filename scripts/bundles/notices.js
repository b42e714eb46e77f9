// The licences of the packages whose code is inside dist/. The HTML report carries those of its own.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../set-up.js';

const BUNDLED = ['@oxc-project/runtime', 'cjs-module-lexer', 'get-tsconfig', 'picomatch', 'resolve-pkg-maps'];

const notices = BUNDLED.map(
  (name) => `${name}\n\n${readFileSync(join(root, 'node_modules', name, 'LICENSE'), 'utf8')}`,
);
mkdirSync(join(root, 'dist'), { recursive: true });
writeFileSync(join(root, 'dist/THIRD-PARTY-LICENSES.txt'), notices.join(`\n${'-'.repeat(80)}\n\n`));
