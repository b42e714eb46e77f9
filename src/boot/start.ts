import { readFileSync } from 'node:fs';
import { Module } from 'node:module';
import { join } from 'node:path';
import { since } from '../host/version.js';
import { nodeBuild } from '../image/store.js';
import { evaluateLoader } from './bundles.js';
import type { Running, start } from './loader.js';

/** Set by the build, from the content of the bundles. */
declare const CORELODE_BUILD: string;

const RUNNING = Symbol.for('corelode');
const holder = Module as unknown as { [RUNNING]?: Running; _cache: Record<string, unknown> };

export function running(): Running | undefined {
  return holder[RUNNING];
}

/** False if Corelode is turned off, or this Node lacks what it stands on. The program then runs without it. */
export function isWanted(): boolean {
  const { CORELODE_DISABLE = '' } = process.env;
  return ['', '0', 'false'].includes(CORELODE_DISABLE) && since([20, 19], [22, 13], [23, 5]);
}

/** Takes over this thread, once. `self` is the module of the file in `dist` that was run or preloaded. */
export function takeOver(self: NodeJS.Module, dist: string, ranEarlier: boolean): Running | undefined {
  // The program should find the cache as Node would have left it.
  delete holder._cache[self.filename];
  if (!isWanted() || running()) return running();
  if (process.permission?.has('fs.read', join(dist, 'loader.js')) === false) return undefined;
  const build = `${CORELODE_BUILD} ${nodeBuild()}`;
  const text = readFileSync(join(dist, 'loader.js'), 'utf8');
  const { loader, code } = evaluateLoader<{ start: typeof start }>(text, `${build} ${text.length}`);
  const others = Object.keys(holder._cache).length > 0;
  const value = loader.start(dist, { build, code, sample: self, ranEarlier: ranEarlier || others });
  return Object.defineProperty(holder, RUNNING, { value })[RUNNING];
}
