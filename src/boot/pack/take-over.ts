import fs from 'node:fs';
import { join, sep } from 'node:path';
import { ArchiveFiles } from '../../files/archive-files.js';
import { disk } from '../../files/disk.js';
import { builtin, isNodeFunction } from '../../host/builtin.js';
import type { Bytes } from '../../image/container.js';
import { EXTRACTED, Store } from '../../image/store.js';
import { addCoreModules, addToProcess } from '../../runtime/added-core.js';
import { type CommonJsModule, NodeModule, node } from '../../runtime/node-loader.js';
import type { System } from '../../runtime/system.js';
import type { LoaderCode } from '../bundles.js';
import { install } from '../install.js';
import { coverAddons } from './addons.js';
import { Children } from './children.js';
import { Extractor } from './extract.js';
import { NodeLoaderAccess } from './hooks.js';
import { wrap } from './intercept.js';
import { APP, type Mount, ROOT } from './mount.js';
import { explainNotPacked } from './not-packed.js';
import { Overlay } from './overlay.js';
import type { Payload, Section } from './payload.js';
import { archiveOf } from './payload-archive.js';
import { packedTools } from './tools.js';
import { coverWorkers } from './workers.js';

export interface Launch {
  readonly payload: Payload;
  readonly role: { readonly as: string };
  readonly build: string;
  readonly code: LoaderCode;
  /** The ready-made images that suit this Node, by entry. */
  readonly images: Readonly<Record<string, Section>>;
}

const STEPS = ['_load', '_resolveFilename', '_findPath', 'load', '_compile', '.js'] as const;

/** Mounts the pack and installs the loader over it. `entry` names the image; by default the thread's entry does. */
export function takeOver(launch: Launch, entry: string | undefined, loaded?: object): { system: System; mount: Mount } {
  const { payload, build, code, images } = launch;
  const { manifest, place } = payload;
  const files = new ArchiveFiles(archiveOf(payload), APP, ROOT, disk);
  const mount: Mount = { id: manifest.id, files, ...place };
  const image = images[entry ?? process.argv[1] ?? ''];
  const ranEarlier = !retireInstalledLoader() && isPatchedByPreload();
  const sample = loaded ?? loadedByNode();
  const seed = image && bytesOf(payload, image);
  const importsHaveRun = loaded !== undefined && loaded === process.mainModule;
  const tools = packedTools(files);
  const { system } = install({
    files,
    tools: () => tools,
    build,
    code,
    sample,
    ranEarlier,
    importsHaveRun,
    entry,
    sealed: ROOT + sep,
    seed,
  });

  const extractor = new Extractor(files, manifest.id, extractionPlaces);
  const overlay = new Overlay(mount, extractor);
  const wasUntouched = [fs.readFileSync === node.readFileSync, fs.realpathSync === node.realpathSync];
  overlay.cover();
  if (wasUntouched[0]) node.readFileSync = fs.readFileSync;
  if (wasUntouched[1]) node.realpathSync = fs.realpathSync;
  coverAddons(mount, extractor, manifest.libraries);
  const coverAll = coverOnFirstUse(system, [
    [['fs/promises'], () => coverPromises(overlay)],
    [['child_process', 'cluster'], () => new Children(mount, extractor, manifest.libraries).cover()],
    [['worker_threads'], () => coverWorkers(place)],
  ]);
  if (launch.role.as === 'hooks') system.esm.handOver("this is the thread of Node's hooks");
  const access = new NodeLoaderAccess(system, files, manifest, launch.role.as === 'hooks' ? undefined : place);
  system.esm.onHandOver(() => {
    coverAll();
    access.open();
  });
  system.onFailure = (error, failure) => explainNotPacked(error as Error, failure, files, join(ROOT, manifest.home));

  const inPack = (names: object) => Object.fromEntries(Object.entries(names).map(([k, path]) => [k, join(ROOT, path)]));
  // Linking an import of a core module runs it, and compiling ahead must run nothing.
  if (launch.role.as === 'compiler') for (const name of Object.keys(manifest.core)) system.core.add(name, () => ({}));
  else addCoreModules(system, inPack(manifest.core));
  addToProcess(system, inPack(manifest.core), inPack(manifest.bindings));
  return { system, mount };
}

function coverPromises(overlay: Overlay): void {
  const promises = builtin('node:fs/promises');
  const wasUntouched = isNodeFunction(promises.readFile, 'internal/fs/promises');
  overlay.coverPromises();
  if (wasUntouched) node.readFile = promises.readFile;
}

/** Node takes milliseconds to load each of these modules, so one is changed only when the program is about to get it. */
function coverOnFirstUse(system: System, covers: [names: string[], cover: () => void][]): () => void {
  const waiting = new Set(covers);
  const use = (name?: string): void => {
    for (const each of waiting) {
      if (name !== undefined && !each[0].includes(name)) continue;
      waiting.delete(each);
      each[1]();
    }
  };
  system.core.onFirstUse(use);
  wrap(process, 'getBuiltinModule', (original, self, args) => {
    if (typeof args[0] === 'string') use(args[0].replace(/^node:/, ''));
    return Reflect.apply(original, self, args);
  });
  const promises = Object.getOwnPropertyDescriptor(fs, 'promises') as PropertyDescriptor;
  const get = (): unknown => {
    use('fs/promises');
    return promises.get ? promises.get.call(fs) : promises.value;
  };
  Object.defineProperty(fs, 'promises', { get, set: promises.set, enumerable: true, configurable: true });
  return () => {
    use();
    // Node's ES loader may have taken its copy of their exports already.
    NodeModule.syncBuiltinESMExports();
  };
}

/** An installed Corelode reads only the disk. The pack's loader takes its place, and falls back through it on Node's. */
function retireInstalledLoader(): boolean {
  const { system } = (Reflect.get(NodeModule, Symbol.for('corelode')) ?? {}) as { system?: System };
  if (system === undefined) return false;
  system.nodeResolves = system.nodeLoads = system.nodeReads = system.nodeCompiles = true;
  system.esm.handOver('a pack has its own loader');
  return true;
}

/** Whether a preload has hooked into Node's loader. Any other code that ran earlier cannot have loaded a packed file. */
function isPatchedByPreload(): boolean {
  if (Object.keys(NodeModule._cache).length === 0) return false;
  return !STEPS.every((step) => isNodeFunction(node[step], 'internal/modules/cjs/loader'));
}

/** The loader learns how Node marks modules from one that Node has loaded. Here there is no file to give it. */
function loadedByNode(): object {
  const { _resolveFilename, _extensions, _cache } = NodeModule;
  const handler = _extensions['.js'];
  const name = join(ROOT, 'sample.js');
  NodeModule._resolveFilename = () => name;
  _extensions['.js'] = (module) => module._compile('', name, 'commonjs');
  NodeModule._load(name, null);
  const sample = _cache[name] as CommonJsModule;
  delete _cache[name];
  NodeModule._resolveFilename = _resolveFilename;
  _extensions['.js'] = handler;
  return sample;
}

/** An image checks each of its own parts as it is used. */
function bytesOf(payload: Payload, [start, size]: Section): Bytes {
  return { size, read: (target, length, position) => payload.readInto(target, start + position, length) };
}

function* extractionPlaces(): Generator<string> {
  const store = Store.usual();
  if (store !== undefined) yield join(store.folder, EXTRACTED);
  const name = join(builtin('node:os').tmpdir(), `corelode-${process.geteuid?.() ?? 'extracted'}`);
  yield name;
  // Another user may have taken that name.
  yield `${name}-${builtin('node:crypto').randomUUID()}`;
}
