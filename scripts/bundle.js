import { build } from 'esbuild';
import { root } from './set-up.js';

export const common = { absWorkingDir: root, platform: 'node', target: 'node20.19', logLevel: 'warning' };

/** One CommonJS file from one source entry. What package.json lists under `dependencies` stays outside it. */
export function bundle(entry, outfile, options = {}) {
  const external = ['oxc-parser', 'oxc-transform', 'postject'];
  return build({ ...common, entryPoints: [entry], outfile, bundle: true, format: 'cjs', external, ...options });
}

/** A bundle for the loader's own realm: one function expression, in ASCII, of the type `Bundle` in src/boot. */
export function realmBundle(entry, outfile, options = {}) {
  return bundle(entry, outfile, {
    banner: { js: '(function (require, process, Buffer, URL) {\n"use strict";\nconst module = {};' },
    footer: { js: 'return module.exports;\n})' },
    // Each kilobyte is read at every start. Lines stay short, since Node prints the one that an uncaught error came from.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 100,
    // The lexer's other build is WebAssembly, which costs more to start than it saves.
    alias: { 'cjs-module-lexer': './node_modules/cjs-module-lexer/lexer.js' },
    ...options,
  });
}
