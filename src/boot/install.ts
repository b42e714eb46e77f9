import type { Files } from '../files/files.js';
import { isNodeFunction } from '../host/builtin.js';
import { debug } from '../host/debug.js';
import { Flags } from '../host/flags.js';
import { programFunction } from '../host/realm.js';
import type { Bytes } from '../image/container.js';
import { Image, imageName, type Owner } from '../image/image.js';
import { Store } from '../image/store.js';
import { holderOf, NODES_COMPILE, NodeModule, node, type Steps } from '../runtime/node-loader.js';
import { Shared } from '../runtime/shared.js';
import { System } from '../runtime/system.js';
import type { Tools } from '../runtime/tools.js';
import type { LoaderCode } from './bundles.js';
import { runMain } from './main.js';
import { Saver } from './saving.js';
import { stepAsideWhereNeeded, watchForHooks } from './stepping-aside.js';
import type { CompileTool } from './tools/installed.js';

export interface Setup {
  readonly files: Files;
  /** `compile` makes a script with any code that the store has for it. */
  tools(compile: CompileTool): Tools;
  /** Names this build of Corelode and of Node. */
  readonly build: string;
  /** A module that Node has loaded. */
  readonly sample: object;
  /** Whether any of the program's code has run already. */
  readonly ranEarlier: boolean;
  /** Node has run the `--import` preloads, as it has by the time that it runs a packed script. */
  readonly importsHaveRun?: boolean;
  /** The loader's own code, to be saved for the next start. */
  readonly code?: LoaderCode;
  /** What the image is named after. Otherwise it is the entry file. */
  readonly entry?: string;
  /** A folder, with its last separator, under which nothing can change. */
  readonly sealed?: string;
  /** A ready-made image. If it suits this Node it is used, and the store is left alone. */
  readonly seed?: Bytes;
}

export interface Installed {
  readonly system: System;
  readonly shared: Shared;
  /** Opens the image, if that has not happened, and says whose it is. */
  owner(): Owner;
}

/** These flags change neither what a request leads to nor the code that V8 makes. */
const IRRELEVANT_FLAGS =
  /^(-[ep]|-pe|--(eval|print|import|test.*|watch.*|env-file.*|title|(no-)?(warnings|deprecation)))$/;

/** Takes over this thread's module system. */
export function install(setup: Setup): Installed {
  const flags = Flags.ofThread();
  const store = Store.usual();
  let owner: Owner | undefined;
  let isSeeded = false;
  const saver = new Saver(store, setup.code, () => {
    if (image.hasNews) image.save(isSeeded ? undefined : store, open());
    return image.hadNews;
  });
  const image = new Image({
    files: setup.files,
    sealed: setup.sealed,
    // A worker learns its entry only after the preloads, so the image is opened by its first use.
    beforeUse: open,
    onNews: () => saver.schedule(),
  });
  function open(): Owner {
    if (owner !== undefined) return owner;
    owner = {
      entry: setup.entry ?? entryOfThread(flags),
      setting: `${setup.build} ${flags.without(IRRELEVANT_FLAGS)}`,
    };
    isSeeded = setup.seed !== undefined && image.open(setup.seed, owner);
    const file = isSeeded ? undefined : store?.open(imageName(owner));
    const isWarm = isSeeded || (file !== undefined && image.open(file, owner));
    if (isWarm) saver.startsWarm(file?.wasUnused === true);
    else file?.close();
    debug?.(isWarm ? `using ${isSeeded ? "the pack's image" : imageName(owner)}` : `no image for ${owner.entry}`);
    return owner;
  }

  const shared = new Shared(
    image,
    setup.tools((text, filename) => saver.compileTool(text, filename)),
    flags,
  );
  const system = new System(NodeModule, shared, setup.sample);
  for (const step of Object.keys(system.steps) as (keyof Steps)[]) {
    // A step that someone patched first stays theirs.
    if (setup.ranEarlier && !isNodeFunction(node[step], 'internal/modules/cjs/loader')) continue;
    Reflect.set(holderOf(NodeModule, step), step, programFunction(system.steps[step]));
  }
  if (!setup.ranEarlier || isNodeFunction(node.runMain, 'internal/modules/run_main')) {
    NodeModule.runMain = programFunction((main = process.argv[1] as string) =>
      runMain(system, main, setup.importsHaveRun),
    );
  }
  Reflect.defineProperty(NodeModule, NODES_COMPILE, { value: node._compile });
  watchForHooks(system);
  system.esm.watchForEvaluatedImport();
  stepAsideWhereNeeded(system, setup.ranEarlier, setup.sample);
  return { system, shared, owner: open };
}

function entryOfThread(flags: Flags): string {
  const entry = process.argv[1];
  return entry === undefined || flags.find(/^(-[ep]|-pe|--eval|--print)$/) ? '[eval]' : entry;
}
