import type { Flags } from '../host/flags.js';
import type { Image } from '../image/image.js';
import { Compiler } from './compiler.js';
import { Locator } from './locator.js';
import { node } from './node-loader.js';
import type { CreateScript } from './scripts.js';
import type { Tools } from './tools.js';
import { TypeScript } from './typescript.js';

/** What module systems that read the same files have in common: resolutions and compiled functions, and no state. */
export class Shared {
  readonly image: Image;
  readonly tools: Tools;
  readonly flags: Flags;
  readonly locator: Locator;
  readonly compiler: Compiler;
  readonly typeScript: TypeScript;

  /** `createScript` is for functions that are not for the thread's own system. */
  constructor(image: Image, tools: Tools, flags: Flags, createScript?: CreateScript) {
    this.image = image;
    this.tools = tools;
    this.flags = flags;
    this.locator = new Locator(image, tools, flags, node.isBuiltin);
    this.compiler = new Compiler(image, tools, createScript);
    this.typeScript = new TypeScript(this);
  }
}
