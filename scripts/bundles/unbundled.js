import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { common } from '../bundle.js';
import { root } from '../set-up.js';

const sources = readdirSync(join(root, 'src'), { recursive: true }).filter((name) => /(?<!\.d)\.ts$/.test(name));
await build({ ...common, entryPoints: sources.map((name) => `src/${name}`), outbase: 'src', outdir: 'build' });
