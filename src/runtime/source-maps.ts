import { fileURLToPath } from 'node:url';
import { builtin } from '../host/builtin.js';
import { nodeMajor } from '../host/version.js';
import { type CommonJsModule, runInNode } from './node-loader.js';

/** Node has one map for each name, and keeps it only as long as the module that it came with. */
interface Holder {
  readonly module: CommonJsModule;
  readonly mapUrl: string;
}

const latest = new Map<string, WeakRef<Holder>>();
/** For names that another loader in this thread has mapped too. Ours has replaced its map, and so must stay. */
const lasting = new Map<string, Holder>();
const transformed = new Set<string>();
let enabledForUs = false;

let around = <T>(compile: () => T): T => compile();

/** Has each map's comment compiled within `wrapper`. */
export function compileMapsWithin(wrapper: typeof around): void {
  around = wrapper;
}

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

/** The source maps of one set of scripts, which are freed with it. */
export class SourceMaps {
  readonly #holders = new Map<string, Holder>();
  readonly #mapUrls = new WeakMap<object, string>();

  /** `value` is what the script evaluated to. `name` may be a URL. */
  add(value: object, name: string, mapUrl: string): void {
    this.#mapUrls.set(value, mapUrl);
    this.use(value, name);
  }

  /** Makes the script's map the one for its name, which another version of the file may have taken. */
  use(value: object, name: string): void {
    const mapUrl = this.#mapUrls.get(value);
    if (mapUrl === undefined || !process.sourceMapsEnabled || name.startsWith('data:')) return;
    if (enabledForUs && !transformed.has(name.startsWith('file:') ? fileURLToPath(name) : name)) return;
    const isOthers = nodeMajor > 20 && !latest.has(name) && builtin('node:module').findSourceMap(name) !== undefined;
    let holder = latest.get(name)?.deref();
    if (holder?.mapUrl !== mapUrl) {
      // Node takes no maps from `vm` scripts, so it is given a module of nothing but the comment.
      holder = { module: around(() => runInNode(`//# sourceMappingURL=${mapUrl}`, name, 'commonjs')[0]), mapUrl };
      latest.set(name, new WeakRef(holder));
    }
    (isOthers || lasting.has(name) ? lasting : this.#holders).set(name, holder);
  }
}
