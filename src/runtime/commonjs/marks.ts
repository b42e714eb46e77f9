import { type CommonJsModule, symbolOn } from '../node-loader.js';

/** The symbols with which Node marks a module. Its own loader reads them, and they show when a module is printed. */
export class Marks {
  readonly isMain: symbol;
  readonly isExecuting: symbol;
  readonly #isCachedByEsLoader: symbol | undefined;
  readonly #url: symbol | undefined;
  readonly #format: symbol | undefined;

  readonly #reserved = new WeakSet<CommonJsModule>();

  constructor(sample: object) {
    this.isMain = symbolOn(sample, 'kIsMainSymbol') ?? Symbol('kIsMainSymbol');
    this.isExecuting = symbolOn(sample, 'kIsExecuting') ?? Symbol('kIsExecuting');
    this.#isCachedByEsLoader = symbolOn(sample, 'kIsCachedByESMLoader');
    this.#url = symbolOn(sample, 'kURL');
    this.#format = symbolOn(sample, 'kFormat');
  }

  fill(module: CommonJsModule): void {
    if (this.#isCachedByEsLoader) module[this.#isCachedByEsLoader] = false;
    if (this.#url === undefined || this.#format === undefined) return;
    module[this.#url] = undefined;
    module[this.#format] = undefined;
  }

  /** Marks a module that is cached for an `import` and has not begun to load. False if Node could not tell. */
  reserve(module: CommonJsModule): boolean {
    if (this.#isCachedByEsLoader === undefined) return false;
    module[this.#isCachedByEsLoader] = true;
    this.#reserved.add(module);
    return true;
  }

  /** Whether the module was reserved, and so is the caller's to load. */
  claim(module: CommonJsModule): boolean {
    return !module.loaded && this.#reserved.delete(module) && module[this.isExecuting] === undefined;
  }

  setFormat(module: CommonJsModule, format: string | undefined): void {
    if (this.#format && (format !== undefined || this.#url)) module[this.#format] ??= format;
  }

  /** Node gives a loaded module a URL only when `registerHooks` is in use. */
  hasUrl(module: object): boolean {
    return this.#url !== undefined && (module as CommonJsModule)[this.#url] !== undefined;
  }
}
