import { constants, createContext, isContext, Script } from 'node:vm';
import { WRAPPER_LINES } from '../compile/commonjs.js';
import { builtin } from '../host/builtin.js';
import { debug } from '../host/debug.js';
import { program } from '../host/realm.js';
import { nodeMajor } from '../host/version.js';
import type { Content, Unit } from '../image/content.js';
import type { Image } from '../image/image.js';
import { SourceMaps } from './source-maps.js';

const { createCachedData, runInThisContext } = Script.prototype;
const NodeScript = Script;
const importModuleDynamically = constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;

export type CreateScript = (text: string, filename: string, cachedData: Uint8Array | undefined) => Script;

/** Turns a module's script into its value, with V8's saved code where the image has it. */
export class Scripts {
  readonly #image: Image;
  readonly #create: CreateScript;
  #compiled = 0;
  readonly #maps = new SourceMaps();

  constructor(image: Image, createScript: CreateScript = create) {
    this.#image = image;
    this.#create = createScript;
  }

  /** Whether `restore` can be expected to succeed. */
  has(content: Content, key: string): boolean {
    const unit = unitOf(content, key);
    return unit !== undefined && (unit.value !== undefined || unit.saved !== undefined);
  }

  /** The value of the script that was made from `content` under this key, if the image or this process has it. */
  restore(content: Content, key: string, filename: string): unknown {
    const unit = unitOf(content, key);
    if (unit?.value !== undefined) this.#maps.use(unit.value as object, filename);
    if (unit?.value !== undefined || unit?.saved === undefined) return unit?.value;
    const found = this.#image.read(unit.saved);
    if (found === undefined) {
      debug?.(`compiling ${filename}: its part of the image is damaged`);
      return undefined;
    }
    const script = this.#create(found.text, filename, found.code);
    if (script.cachedDataRejected) this.#keep(unit, script, found.text);
    debug?.(script.cachedDataRejected ? `compiling ${filename}: V8 refused its saved code` : `reused ${filename}`);
    unit.value = this.#run(script, filename);
    return unit.value;
  }

  /** Throws V8's error for bad syntax. Without `content`, nothing is remembered. */
  compile(content: Content | undefined, key: string, filename: string, text: string): unknown {
    const script = this.#create(text, filename, undefined);
    const value = this.#run(script, filename);
    debug?.(`compiled ${filename}`);
    if (content !== undefined) {
      const unit: Unit = { key, saved: undefined, fresh: undefined, value };
      // Scripts that this process has not needed were made for links that have since changed.
      content.units = [...content.units.filter((other) => other.key !== key && other.value !== undefined), unit];
      this.#keep(unit, script, text);
    }
    return value;
  }

  #run(script: Script, filename: string): unknown {
    const value = Reflect.apply(runInThisContext, script, []) as object;
    if (script.sourceMapURL) this.#maps.add(value, filename, script.sourceMapURL);
    return value;
  }

  #keep(unit: Unit, script: Script, text: string): void {
    const { cachedDataVersionTag } = builtin('node:v8');
    const flags = cachedDataVersionTag();
    // Code is stamped with V8's flags at the time of saving. If the program has set one since, no start could use it.
    const code = (): Buffer | undefined =>
      cachedDataVersionTag() === flags ? Reflect.apply(createCachedData, script, []) : undefined;
    unit.fresh = { text, code, order: this.#compiled++ };
    this.#image.changed();
  }
}

function unitOf({ units }: Content, key: string): Unit | undefined {
  for (let index = 0; index < units.length; index++) if (units[index]?.key === key) return units[index];
  return undefined;
}

function create(text: string, filename: string, code: Uint8Array | undefined): Script {
  const cachedData = code && (nodeMajor > 20 || keepsImport(text)) ? code : undefined;
  return new NodeScript(text, { filename, lineOffset: -WRAPPER_LINES, cachedData, importModuleDynamically });
}

let hasFallback: boolean | undefined;

/**
 * On Node 20, saved code forgets who answers its `import()`, and Node then goes by a mark on the global object, which
 * making that object a context sets. Only evaluated code needs it, since any other `import()` has been rewritten.
 */
function keepsImport(text: string): boolean {
  if (hasFallback || !['eval', 'Function', 'constructor', 'import'].some((word) => text.includes(word))) return true;
  // If the program has made it a context itself, the mark is set and wrong.
  hasFallback ??= !isContext(program.global) && Boolean(createContext(program.global, { importModuleDynamically }));
  return hasFallback;
}
