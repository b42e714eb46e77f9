import { bundle } from '../bundle.js';

await bundle('src/boot/typescript-hooks.ts', 'dist/typescript-hooks.cjs');
