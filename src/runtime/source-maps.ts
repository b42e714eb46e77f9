import { fileURLToPath } from 'node:url';
import { type CommonJsModule, runInNode } from './node-loader.js';

/** Node keeps a source map only as long as the module that it came with. */
const holders = new Map<string, CommonJsModule>();
const transformed = new Set<string>();
let enabledForUs = false;

/** Makes stack traces point into a file that was transformed. It does not turn on the maps of other files. */
export function mapStacksOf(filename: string): void {
  transformed.add(filename);
  mapStacks();
}

/** The same for files that Node's own loader will compile, whose maps it takes by itself. */
export function mapStacks(): void {
  if (process.sourceMapsEnabled) return;
  process.setSourceMapsEnabled(true);
  enabledForUs = true;
}

/** Node takes no maps from `vm` scripts, so it is given a module of nothing but the comment. `name` may be a URL. */
export function registerSourceMap(name: string, mapUrl: string): void {
  if (!process.sourceMapsEnabled || name.startsWith('data:')) return;
  const filename = name.startsWith('file:') ? fileURLToPath(name) : name;
  if (enabledForUs && !transformed.has(filename)) return;
  const generated = name.startsWith('file:') ? name : filename;
  holders.set(name, runInNode(`//# sourceMappingURL=${mapUrl}`, generated, 'commonjs')[0]);
}
