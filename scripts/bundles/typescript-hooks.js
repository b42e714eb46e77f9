import { bundle } from '../bundle.js';

await bundle('src/boot/typescript-hooks.ts', 'dist/typescript-hooks.cjs', {
  // The lexer's other build is WebAssembly, and must be started before use.
  alias: { 'cjs-module-lexer': './node_modules/cjs-module-lexer/lexer.js' },
});
