import { constants, Script } from 'node:vm';
import { WRAPPER_LINES } from '../compile/commonjs.js';
import { builtin } from '../host/builtin.js';
import { debug } from '../host/debug.js';
import type { Content, Unit } from '../image/content.js';
import type { Image } from '../image/image.js';
import { registerSourceMap } from './source-maps.js';

const { createCachedData, runInThisContext } = Script.prototype;
const NodeScript = Script;

export type CreateScript = (text: string, filename: string, cachedData: Buffer | undefined) => Script;

/** Turns a module's script into its value, with V8's saved code where the image has it. */
export class Scripts {
  readonly #image: Image;
  readonly #create: CreateScript;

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
    if (unit?.value !== undefined || unit?.saved === undefined) return unit?.value;
    const found = this.#image.read(unit.saved);
    if (found === undefined) {
      debug?.(`compiling ${filename}: its part of the image is damaged`);
      return undefined;
    }
    const script = this.#create(found.text, filename, found.code);
    if (script.cachedDataRejected) this.#keep(unit, script, found.text, true);
    debug?.(script.cachedDataRejected ? `compiling ${filename}: V8 refused its saved code` : `reused ${filename}`);
    unit.value = run(script, filename);
    return unit.value;
  }

  /** Throws V8's error for bad syntax. Without `content`, nothing is remembered. */
  compile(content: Content | undefined, key: string, filename: string, text: string, savesCode: boolean): unknown {
    const script = this.#create(text, filename, undefined);
    const value = run(script, filename);
    debug?.(`compiled ${filename}`);
    if (content !== undefined) {
      const unit: Unit = { key, saved: undefined, fresh: undefined, value };
      // Scripts that this process has not needed were made for links that have since changed.
      content.units = [...content.units.filter((other) => other.key !== key && other.value !== undefined), unit];
      this.#keep(unit, script, text, savesCode);
    }
    return value;
  }

  #keep(unit: Unit, script: Script, text: string, savesCode: boolean): void {
    const { cachedDataVersionTag } = builtin('node:v8');
    const flags = cachedDataVersionTag();
    // Code is stamped with V8's flags at the time of saving. If the program has set one since, no start could use it.
    const code = (): Buffer | undefined =>
      savesCode && cachedDataVersionTag() === flags ? Reflect.apply(createCachedData, script, []) : undefined;
    unit.fresh = { text, code };
    this.#image.changed();
  }
}

function unitOf({ units }: Content, key: string): Unit | undefined {
  for (let index = 0; index < units.length; index++) if (units[index]?.key === key) return units[index];
  return undefined;
}

function create(text: string, filename: string, cachedData: Buffer | undefined): Script {
  const importModuleDynamically = constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  return new NodeScript(text, { filename, lineOffset: -WRAPPER_LINES, cachedData, importModuleDynamically });
}

function run(script: Script, filename: string): unknown {
  if (script.sourceMapURL) registerSourceMap(filename, script.sourceMapURL);
  return Reflect.apply(runInThisContext, script, []);
}
