// The loader, the tools that it loads on a miss, and the small files that start it.
import { createHash } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, realmBundle } from '../bundle.js';
import { root } from '../set-up.js';

const inRealm = { 'dist/loader.js': 'src/boot/loader.ts' };
for (const tool of ['resolver', 'syntax', 'typescript']) inRealm[`dist/tools/${tool}.js`] = `src/boot/tools/${tool}.ts`;
await Promise.all(Object.entries(inRealm).map(([outfile, entry]) => realmBundle(entry, outfile)));

// Images are made for one build, and the manifest pins the versions of oxc.
const hash = createHash('sha256');
for (const file of [...Object.keys(inRealm), 'package.json']) hash.update(readFileSync(join(root, file)));
const define = { CORELODE_BUILD: JSON.stringify(hash.digest('hex').slice(0, 16)) };

// These two run at every start with no saved code. They need only core modules, which this gets the quickest way.
const starter = (shebang) => ({
  define,
  minifyWhitespace: true,
  lineLimit: 100,
  banner: { js: `${shebang}"use strict";((require) => {` },
  footer: { js: '})(process.getBuiltinModule ?? require);' },
  logOverride: { 'commonjs-variable-in-esm': 'silent' },
});

await Promise.all([
  bundle('src/boot/register.ts', 'dist/register.cjs', starter('')),
  bundle('src/cli/corelode.ts', 'dist/corelode.cjs', starter('#!/usr/bin/env node\n')),
  ...['run', 'exec', 'cache', 'help', 'version'].map((name) => bundle(`src/cli/${name}.ts`, `dist/cli/${name}.cjs`)),
]);
chmodSync(join(root, 'dist/corelode.cjs'), 0o755);
