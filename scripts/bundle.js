import { build } from 'esbuild';
import { root } from './set-up.js';

export const common = { absWorkingDir: root, platform: 'node', target: 'node20.19', logLevel: 'warning' };

/** One CommonJS file from one source entry. What package.json lists under `dependencies` stays outside it. */
export function bundle(entry, outfile, options = {}) {
  const external = ['@vercel/nft', 'oxc-parser', 'oxc-transform', 'postject'];
  return build({ ...common, entryPoints: [entry], outfile, bundle: true, format: 'cjs', external, ...options });
}
