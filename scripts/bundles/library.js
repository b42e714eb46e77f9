import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bundle, realmBundle } from '../bundle.js';
import { root } from '../set-up.js';

const ENTRIES = ['index', 'jest-resolver', 'eslint-resolver'];
const RELATIVE_IMPORT = /(?<=(?:from |import\()['"])(\.[^'"]*)\.js(?=['"])/g;

await Promise.all([
  ...[...ENTRIES, 'bindings'].map((name) =>
    bundle(`src/library/${name}.ts`, `dist/library/${name}.cjs`, {
      external: ['./bindings.cjs', 'postject'],
      logOverride: { 'commonjs-variable-in-esm': 'silent' },
    }),
  ),
  realmBundle('src/library/registry/open.ts', 'dist/registry.js'),
]);

const types = join(root, 'build/types');
const flags = ['--noEmit', 'false', '--noCheck', '--declaration', '--emitDeclarationOnly', '--rootDir', 'src'];
const tsc = join(root, 'node_modules/typescript/bin/tsc');
execFileSync(process.execPath, [tsc, ...flags, '--outDir', types], { cwd: root, stdio: ['ignore', 2, 2] });

// Only the declarations that the entries lead to are published, as CommonJS like the code.
const modules = new Set(ENTRIES.map((name) => join('library', name)));
for (const name of modules) {
  const text = readFileSync(join(types, `${name}.d.ts`), 'utf8');
  for (const [, imported] of text.matchAll(RELATIVE_IMPORT)) modules.add(join(dirname(name), imported));
  const target = join(root, 'dist', `${name}.d.cts`);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, text.replace(RELATIVE_IMPORT, '$1.cjs'));
}

// The preload is imported for its effect alone.
writeFileSync(join(root, 'dist/register.d.cts'), 'export {};\n');
