import { extname, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { nodeSourceHas } from '../host/builtin.js';
import { program } from '../host/realm.js';
import { nodeMajor } from '../host/version.js';
import { filenameOf } from '../runtime/esm/kinds.js';
import type { EsModule } from '../runtime/esm/module.js';
import { rethrow } from '../runtime/esm/uncaught.js';
import { node } from '../runtime/node-loader.js';
import { observer } from '../runtime/observer.js';
import type { System } from '../runtime/system.js';
import { UnsettledAwait } from './unsettled-await.js';

const { queueMicrotask } = program.global;

/** `Module.runMain`: runs the `--import` preloads and then the entry, of either kind. */
export function runMain(system: System, given: string, importsHaveRun = false): unknown {
  const { Module, esm, flags, typeScript } = system;
  const preloads = importsHaveRun ? [] : flags.values('--import');
  // Node runs the preloads that it was started with.
  const isNodes = esm.node?.isDone && !(flags.hasLate && preloads.length > 0);
  if (system.nodeResolves && isNodes && !typeScript.is(given)) return node.runMain(given);
  const found = Module._findPath(resolve(given), null, true) || undefined;
  const guessed = found === undefined ? typeScript.entry(resolve(given)) : undefined;
  const main = guessed ?? given;
  const file = found ?? guessed;
  const isPlain = preloads.length === 0 && !flags.find(/^--(loader|experimental-loader|entry-url)$/);
  esm.onEntry = (url): void => void runEntry(system, url, main, []);
  if (isPlain && (file === undefined || !isDeclaredModule(system, file))) return Module._load(main, null, true);
  if (isNodes) return node.runMain(main);
  if (file === undefined) {
    esm.handOver('the entry is missing');
    return node.runMain(main);
  }
  const url = pathToFileURL(file).href;
  const isAtOnce = isPlain && nodeMajor > 20 && nodeSourceHas('internal/modules/run_main', 'importForEntryPoint');
  return isAtOnce ? runAtOnce(system, url, main) : void runEntry(system, url, main, preloads);
}

function isDeclaredModule({ locator }: System, file: string): boolean {
  const extension = extname(file);
  if (['.mjs', '.mts', '.wasm'].includes(extension)) return true;
  return extension !== '.cjs' && extension !== '.cts' && locator.scope(locator.folderOf(file)).type === 'module';
}

/** Undefined if Node has taken over, and has been given the entry. */
function linkEntry({ esm }: System, url: string, main: string): EsModule | undefined {
  observer?.edge(undefined, filenameOf(url));
  esm.entryUrl = url;
  const entry = esm.link(url);
  if (entry === undefined) node.runMain(main);
  return entry;
}

/** The newest Nodes run an entry that does not await as they run a CommonJS one. */
function runAtOnce(system: System, url: string, main: string): void {
  const { esm } = system;
  let entry: EsModule | undefined;
  try {
    entry = linkEntry(system, url, main);
  } catch (error) {
    rethrow(error);
  }
  if (entry === undefined) return;
  if (esm.isAsync(entry)) return void runEntry(system, url, main, []);
  esm.evaluateNow(entry);
  if (entry.failure) rethrow(esm.explained(entry.failure.error, entry));
}

async function runEntry(system: System, url: string, main: string, preloads: readonly string[]): Promise<void> {
  const { esm, locator } = system;
  const watch = new UnsettledAwait(system);
  try {
    for (const specifier of preloads) {
      const folder = locator.folder(process.cwd());
      watch.start();
      await esm.import(specifier, undefined, {
        url: pathToFileURL(folder.path + sep).href,
        filename: undefined,
        folder,
      });
    }
    const entry = linkEntry(system, url, main);
    if (entry === undefined) return;
    // Inside a promise job, as under Node, the entry's own jobs come before its `nextTick` callbacks.
    await esm.afterLoading(entry, false);
    const finished = esm.evaluate(entry);
    if (entry.cycleRoot.status === 'waiting') watch.start();
    await finished;
  } catch (error) {
    queueMicrotask(() => rethrow(error, true));
  } finally {
    watch.stop();
  }
}
