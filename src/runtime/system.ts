import type { Flags } from '../host/flags.js';
import type { Content } from '../image/content.js';
import type { Image } from '../image/image.js';
import { compileSteps } from './commonjs/compile.js';
import { loadStep } from './commonjs/load.js';
import { Marks } from './commonjs/marks.js';
import { resolveSteps } from './commonjs/resolve.js';
import type { Compiler } from './compiler.js';
import { CoreModules } from './core-modules.js';
import type { Embedder } from './embedder.js';
import { EsModules } from './esm/es-modules.js';
import type { Locator } from './locator.js';
import { type CommonJsModule, type ModuleClass, NodeModule, type Steps } from './node-loader.js';
import type { Shared } from './shared.js';
import type { TypeScript } from './typescript.js';

export interface Failure {
  readonly identifier: string;
  readonly from: string | undefined;
  readonly kind: 'require' | 'import';
}

/** One module system: a `Module` object, the steps that fill its cache, its core modules and its ES modules. */
export class System {
  readonly Module: ModuleClass;
  /** Undefined for the thread's own system. */
  readonly embedder: Embedder | undefined;
  readonly image: Image;
  readonly flags: Flags;
  readonly locator: Locator;
  readonly compiler: Compiler;
  readonly typeScript: TypeScript;
  readonly core = new CoreModules();
  readonly marks: Marks;
  readonly esm: EsModules;
  readonly steps: Steps;
  /** An `import` gets what a CommonJS module exported when it finished, whatever it has assigned since. */
  readonly exportsAtLoad = new WeakMap<CommonJsModule, unknown>();
  /** A module that has been located with none of the program's code run since, so that its file needs no second look. */
  located: CommonJsModule | undefined;
  /** Told of each error for an identifier that was not found. */
  onFailure: ((error: object, failure: Failure) => void) | undefined;

  // Some flags and hooks act inside Node's own steps, which then run instead of ours.
  nodeResolves = false;
  nodeLoads = false;
  nodeReads = false;
  nodeCompiles = false;

  /** `sample` is a module that Node has loaded, to learn from how Node marks one. */
  constructor(Module: ModuleClass, shared: Shared, sample: object, embedder?: Embedder) {
    this.Module = Module;
    this.embedder = embedder;
    this.image = shared.image;
    this.flags = shared.flags;
    this.locator = shared.locator;
    this.compiler = shared.compiler;
    this.typeScript = shared.typeScript;
    this.marks = new Marks(sample);
    this.esm = new EsModules(this, Module === NodeModule);
    this.steps = { _load: loadStep(this), ...resolveSteps(this), ...compileSteps(this) };
  }

  read(filename: string): Content {
    return this.embedder ? this.embedder.read(filename) : this.image.contents.ofFile(filename);
  }

  /** Nothing is worked out from JSON, so an image does not keep it. */
  readJson(filename: string): string {
    return this.embedder ? this.embedder.read(filename).text() : this.image.sightings.files.readText(filename);
  }

  explained<T>(error: T, identifier: string, from: string | null | undefined, kind: Failure['kind']): T {
    if (typeof error === 'object' && error !== null)
      this.onFailure?.(error, { identifier, from: from ?? undefined, kind });
    return error;
  }
}
