// Builds dist/, which is published, and build/, the same source unbundled for unit tests.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { install, root } from './set-up.js';

// `npm pack` in a fresh clone gets here with nothing installed.
if (!existsSync(join(root, 'node_modules/esbuild'))) install('.');

for (const folder of ['dist', 'build']) rmSync(join(root, folder), { recursive: true, force: true });

// Each of these builds one part, as it is imported.
for (const name of readdirSync(join(root, 'scripts/bundles')).sort()) await import(`./bundles/${name}`);
