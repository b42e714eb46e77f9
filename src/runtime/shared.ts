import type { Flags } from '../host/flags.js';
import type { Image } from '../image/image.js';
import { Compiler } from './compiler.js';
import { Locator } from './locator.js';
import { node } from './node-loader.js';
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

  /** Unless the functions are for the thread's own system, an `import()` in code that they evaluate is refused. */
  constructor(image: Image, tools: Tools, flags: Flags, isThreads = true) {
    this.image = image;
    this.tools = tools;
    this.flags = flags;
    this.locator = new Locator(image, tools, flags, node.isBuiltin);
    this.compiler = new Compiler(image, tools, isThreads);
    this.typeScript = new TypeScript(this);
  }
}
