// The packer, and the code that it puts into every pack.
import { bundle, realmBundle } from '../bundle.js';

await Promise.all([
  bundle('src/cli/pack.ts', 'dist/cli/pack.cjs'),
  bundle('src/pack/compile-loader.ts', 'dist/pack/compile-loader.cjs'),
  bundle('src/pack/original.ts', 'dist/pack/original.cjs'),
  realmBundle('src/boot/pack/launcher.ts', 'dist/pack/launcher.js'),
  realmBundle('src/boot/pack/loader.ts', 'dist/pack/loader.js'),
  realmBundle('src/boot/tools/lexer.ts', 'dist/pack/lexer.js'),
  realmBundle('src/boot/tools/typescript-resolver.ts', 'dist/pack/typescript-resolver.js'),
]);
