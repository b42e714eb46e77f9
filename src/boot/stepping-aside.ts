import { isNodeFunction } from '../host/builtin.js';
import { debug } from '../host/debug.js';
import { programFunction } from '../host/realm.js';
import { nodeMajor } from '../host/version.js';
import { NodeModule, node } from '../runtime/node-loader.js';
import type { System } from '../runtime/system.js';

const NEWEST_KNOWN_NODE = 26;

/** Flags that change how Node resolves or reads CommonJS, or whose effect cannot be seen from here. */
const ALL_STEPS =
  /^--((experimental-)?(permission.*|policy|package-map|vfs.*|(default-)?config-file|default-type|strip-private-modules)|no-(experimental-)?(require|detect)-module|trace-require-module|frozen-intrinsics|build-snapshot.*)$/;
/**
 * A debugger and coverage count offsets in the text that V8 was given, so that must be the file's. `--use-strict`
 * acts on scripts, as ours are, and not on the functions that Node compiles.
 */
const COMPILING = /^--(inspect(-brk|-wait)?|experimental-test-coverage|use-strict)$/;
const ES_MODULES =
  /^(-[eipc]|-pe|--(eval|print|interactive|check|test|input-type|entry-url|loader|experimental-(loader|test-module-mocks|network-imports|wasm-modules|import-.*|print-required-tla)))$/;

/** Leaves to Node the steps that its flags, or code that ran before Corelode, have a say in. */
export function stepAsideWhereNeeded(system: System, ranEarlier: boolean, sample: object): void {
  const { flags } = system;
  const { env } = process;
  const unknown = nodeMajor > NEWEST_KNOWN_NODE ? `Node ${nodeMajor} is newer than this Corelode` : undefined;
  const allSteps = unknown ?? flags.find(ALL_STEPS) ?? tracing() ?? (process.versions.pnp && "Yarn Plug'n'Play");
  if (allSteps) {
    debug?.(`leaving CommonJS to Node: ${allSteps}`);
    system.nodeResolves = system.nodeLoads = system.nodeReads = true;
  }
  const compiling = allSteps || flags.find(COMPILING) || (env.NODE_V8_COVERAGE && 'NODE_V8_COVERAGE');
  if (compiling) {
    debug?.(`leaving compilation to Node: ${compiling}`);
    system.nodeCompiles = true;
  }
  // Node's own steps tell `node --watch` of each file, and of each that was looked for in vain.
  if (env.WATCH_REPORT_DEPENDENCIES) system.nodeResolves = system.nodeLoads = true;
  if (system.marks.hasUrl(sample)) system.nodeLoads = system.nodeReads = true;
  if (ranEarlier) noticeEarlierPatches(system);

  const esModules = compiling || flags.find(ES_MODULES) || (ranEarlier && 'code ran before Corelode');
  if (esModules) system.esm.handOver(esModules);
}

/** Someone who asks Node's loader to log its work would otherwise see nothing. */
function tracing(): string | undefined {
  const { NODE_DEBUG, NODE_DEBUG_NATIVE } = process.env;
  if (NODE_DEBUG && /(^|,)(module|module_timer|esm)(,|$)/i.test(NODE_DEBUG)) return "NODE_DEBUG names Node's loader";
  if (NODE_DEBUG_NATIVE && /compile_cache/i.test(NODE_DEBUG_NATIVE))
    return "NODE_DEBUG_NATIVE names Node's compile cache";
  return undefined;
}

/** What `node` holds is taken to be untouched, which a patch made before Corelode started is not. */
function noticeEarlierPatches(system: System): void {
  const isPatched = (fn: unknown): boolean => !isNodeFunction(fn, 'internal/modules/cjs/loader');
  if (!isNodeFunction(node.readFileSync, 'fs')) {
    // Our own reads would go through it too, and what it answered would be saved as the file's.
    system.nodeResolves = system.nodeReads = true;
    node.readFileSync = undefined;
  }
  if (!isNodeFunction(node.realpathSync, 'fs')) node.realpathSync = undefined;
  if (isPatched(node._resolveLookupPaths) || isPatched(node._stat)) system.nodeResolves = true;
  const [head, tail] = node.wrapperText;
  const isUsualWrapper = `${head}${tail}` === '(function (exports, require, module, __filename, __dirname) { \n});';
  if (isPatched(node.wrap) || !isUsualWrapper) node.wrap = undefined;
}

/** Hands over before the program can put a hook into Node's loader. */
export function watchForHooks(system: System): void {
  before('register', () => system.esm.handOver('module.register'));
  before('registerHooks', () => {
    system.esm.handOver('module.registerHooks');
    system.nodeLoads = system.nodeReads = true;
  });
  const sync = NodeModule.syncBuiltinESMExports;
  NodeModule.syncBuiltinESMExports = programFunction(function syncBuiltinESMExports(): void {
    sync();
    system.esm.syncCoreExports();
  });
}

function before(name: 'register' | 'registerHooks', action: () => void): void {
  const original = NodeModule[name];
  if (original === undefined) return;
  NodeModule[name] = new Proxy(original, {
    apply(target, self, args): unknown {
      action();
      return Reflect.apply(target, self, args);
    },
  });
}
