import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { extname, isAbsolute } from 'node:path';
import { compileFunction } from 'node:vm';
import { moduleSyntaxIn } from '../../compile/commonjs.js';
import { disk } from '../../files/disk.js';
import { type Attempt, resolverFor } from './attempt.js';
import { brief } from './places.js';

export interface ModuleKind {
  readonly format: 'builtin' | 'commonjs' | 'module' | 'json' | 'addon' | 'wasm' | 'unknown';
  readonly because: string;
}

const BY_EXTENSION: Record<string, ModuleKind['format']> = {
  '.cjs': 'commonjs',
  '.cts': 'commonjs',
  '.mjs': 'module',
  '.mts': 'module',
  '.json': 'json',
  '.node': 'addon',
};
/** Imports stand near the top of a file and a bundle's exports at its end, so of a huge file only this much of each is read. */
const SAMPLE = 64 * 1024;
const MODULE_STATEMENT = /(?:^|[;}])(?:import|export)\b ?[\w{*"']/m;
const MODULE_WORD = /\b(?:import|export|await|(?:const|let|class) (?:exports|require|module|__filename|__dirname))\b/;

export function kindOf({ kind, conditions }: Attempt, resolved: string): ModuleKind {
  if (resolved.startsWith('node:')) return { format: 'builtin', because: 'it is built into Node' };
  if (!isAbsolute(resolved))
    return { format: /^data:application\/json/.test(resolved) ? 'json' : 'module', because: 'of its media type' };
  const extension = extname(resolved);
  const because = `it ends in ${extension}`;
  const fixed = BY_EXTENSION[extension];
  if (fixed !== undefined) return { format: fixed, because };
  const isScript = /^\.[jt]sx?$/.test(extension) || (extension === '' && kind === 'import');
  if (!isScript && kind === 'import') return { format: extension === '.wasm' ? 'wasm' : 'unknown', because };

  const scope = isScript ? resolverFor(conditions).packageScope(resolved) : undefined;
  if (scope?.type !== undefined)
    return { format: scope.type, because: `${brief(scope.path)} has "type": "${scope.type}"` };
  return hasModuleSyntax(resolved)
    ? { format: 'module', because: 'no "type" applies, and it has ES module syntax' }
    : { format: 'commonjs', because: 'no "type" applies, and it has no ES module syntax' };
}

function hasModuleSyntax(file: string): boolean {
  const sample = ends(file);
  if (!(sample.length < 2 * SAMPLE ? MODULE_WORD : MODULE_STATEMENT).test(sample)) return false;
  const source = disk.readText(file).replace(/^\uFEFF?#!/, '//');
  const error = compileError(source);
  const verdict = error === undefined ? 'no' : moduleSyntaxIn(error);
  if (verdict !== 'if it parses') return verdict === 'surely';
  // An async function allows what a module's top level does, but for imports and exports.
  return MODULE_STATEMENT.test(source) || compileError(`async () => {${source}\n}`) === undefined;
}

function compileError(source: string): Error | undefined {
  try {
    compileFunction(source, ['exports', 'require', 'module', '__filename', '__dirname']);
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

function ends(file: string): string {
  const descriptor = openSync(file, 'r');
  const bytes = Buffer.alloc(Math.min(fstatSync(descriptor).size, 2 * SAMPLE));
  const head = readSync(descriptor, bytes, 0, Math.min(SAMPLE, bytes.length), 0);
  readSync(descriptor, bytes, head, bytes.length - head, fstatSync(descriptor).size - (bytes.length - head));
  closeSync(descriptor);
  return bytes.toString('latin1');
}
