import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ArchiveFiles } from '../../files/archive-files.js';
import { nodeBinding } from '../../host/builtin.js';
import { program } from '../../host/realm.js';
import { withoutBom } from '../../host/text.js';
import { node } from '../../runtime/node-loader.js';
import { wrap } from './intercept.js';
import { packedPath } from './mount.js';

const STATS = { file: 0, directory: 1, missing: -2 } as const;
// `legacyMainResolve` answers with the index of the first of these that exists: seven after `main`, three without it.
const AFTER_MAIN = ['', '.js', '.json', '.node', '/index.js', '/index.json', '/index.node'];
const WITHOUT_MAIN = ['index.js', 'index.json', 'index.node'];

/**
 * Shows the pack to Node 20's own ES resolver, since `require` of an ES module passes every hook by there. That
 * resolver takes its functions from the binding when it is first loaded, so this returns false if that has happened.
 */
export function showToNode20(files: ArchiveFiles): boolean {
  const binding = nodeBinding<object>('fs');
  if (binding === undefined || nodeHasLoaded('internal/modules/esm/resolve')) return false;
  wrap(binding, 'internalModuleStat', (original, self, args) => {
    const path = packedPath(files, args[0]);
    return path === undefined ? Reflect.apply(original, self, args) : STATS[files.kind(path)];
  });
  wrap(binding, 'legacyMainResolve', (original, self, args) => {
    const [manifestUrl, main] = args as [string, string | undefined];
    const folder = dirname(fileURLToPath(manifestUrl));
    const candidates = [...AFTER_MAIN.map((ending) => main && main + ending), ...WITHOUT_MAIN];
    const index = candidates.findIndex((each) => each && files.kind(join(folder, each)) === 'file');
    return files.holds(folder) && index !== -1 ? index : Reflect.apply(original, self, args);
  });
  return true;
}

/** The other half of `showToNode20`, which can wait until that resolver is about to be used. */
export function showManifestsToNode20(files: ArchiveFiles): void {
  for (const [path, entry] of files.archive.walk(files.get(files.root, 'stat').entry, '/')) {
    const folder = join(files.root, entry.kind === 'link' ? path : dirname(path));
    if (entry.kind === 'link' || path.endsWith('/package.json')) showManifest(files, folder);
  }
}

/** Node keeps one record for each manifest that it has looked for, and hands that very record out. */
function showManifest(files: ArchiveFiles, folder: string): void {
  let manifest: Record<string, unknown>;
  try {
    manifest = {
      ...(program.parseJson(withoutBom(files.readText(join(folder, 'package.json')))) as object),
    };
  } catch {
    // A link to something other than a package, or a broken manifest among some package's test data.
    return;
  }
  const { name, main, exports, imports, type } = manifest;
  Object.assign((node._readPackage as (folder: string) => object)(folder), {
    exists: true,
    name: typeof name === 'string' ? name : undefined,
    main: typeof main === 'string' ? main : undefined,
    type: type === 'module' || type === 'commonjs' ? type : 'none',
    exports,
    imports,
  });
}

export function nodeHasLoaded(id: string): boolean {
  return Array.from((process as unknown as { moduleLoadList: string[] }).moduleLoadList).includes(`NativeModule ${id}`);
}
