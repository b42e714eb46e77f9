import { moduleSyntaxIn, wrapCommonJs } from '../compile/commonjs.js';
import { generate } from '../compile/esm/generate.js';
import type { Analysis, ModuleRecord, Shape } from '../compile/esm/record.js';
import { mayEvaluateImport, probeImportCalls } from '../compile/import-calls.js';
import { LONGEST_PARSED } from '../compile/syntax.js';
import { codedError } from '../host/errors.js';
import { type Content, digestOf, UNSAVED } from '../image/content.js';
import type { Image } from '../image/image.js';
import { restoreImportInFunctionText, withImporterMaker } from './function-text.js';
import { type CreateScript, Scripts } from './scripts.js';
import type { Tools } from './tools.js';

export type CommonJsFunction = (this: unknown, ...args: [unknown, unknown, unknown, string, string]) => unknown;
export type ImportFunction = (specifier: unknown, options?: unknown) => Promise<unknown>;

/** What the image remembers of a source besides its scripts. */
interface Note {
  /** It does not compile as CommonJS and has module syntax. */
  isModule?: true;
  /** It may reach Node's own `import()`. */
  evaluates?: true;
  exports?: readonly [names: readonly string[], reexports: readonly string[]];
  record?: ModuleRecord;
  recordId?: string;
  /** All of it was parsed as an ES module, or it was too long to be. */
  isChecked?: true;
  /** Even its outline is too long to parse. */
  isTooLong?: true;
}

const COMMONJS = '';

/** Sources to functions. */
export class Compiler {
  readonly #image: Image;
  readonly #tools: Tools;
  readonly #scripts: Scripts;
  /** Kept from a module's loading until its script is made. */
  readonly #analyses = new WeakMap<Content, Analysis>();
  /** Whether any source so far may reach Node's own `import()`. */
  hasEvaluators = false;

  constructor(image: Image, tools: Tools, createScript: CreateScript | undefined) {
    this.#image = image;
    this.#tools = tools;
    this.#scripts = new Scripts(image, createScript);
  }

  /** The source's function, or else why it has none: it is an ES module, or it is not valid at all. */
  commonJs(
    content: Content,
    filename: string,
    importFor: (filename: string) => ImportFunction,
  ): CommonJsFunction | 'module' | 'invalid' {
    const fn = this.#commonJs(content, filename);
    if (typeof fn === 'string') return fn;
    if ((content.note as Note | undefined)?.evaluates) this.hasEvaluators = true;
    if (fn.length !== 1) return fn as CommonJsFunction;
    restoreImportInFunctionText();
    return (fn as (importer: ImportFunction) => CommonJsFunction)(withImporterMaker(importFor(filename)));
  }

  /** Syntax detection, for a file whose package does not say. */
  isModule(content: Content, filename: string): boolean {
    if ((content.note as Note | undefined)?.isModule) return true;
    return !this.#scripts.has(content, COMMONJS) && this.#commonJs(content, filename) === 'module';
  }

  commonJsExports(content: Content): NonNullable<Note['exports']> {
    const known = (content.note as Note | undefined)?.exports;
    return known ?? this.#note(content, { exports: this.#tools.syntax().commonJsExports(content.text()) }).exports;
  }

  /** Undefined if the source is not an ES module that can be made a function. `name` is its file, or else its URL. */
  record(content: Content, name: string): ModuleRecord | undefined {
    const known = (content.note as Note | undefined)?.record;
    if (known !== undefined) return known;
    const record = this.#analysis(content, name)?.record;
    if (record === undefined && content.text().length > LONGEST_PARSED) this.#note(content, { isTooLong: true });
    return record && this.#note(content, { record, recordId: idOf(record) }).record;
  }

  /** The same for equal records, once `record` has given one. */
  recordId(content: Content): string {
    return (content.note as Note | undefined)?.recordId ?? '';
  }

  /** Whether `record` is known to fail for the source's length, which spares reading it. */
  isTooLong(content: Content): boolean {
    return (content.note as Note | undefined)?.isTooLong === true;
  }

  /** A record is made from an outline, so until its script is compiled, a module may have a syntax error elsewhere. */
  hasSyntaxError(content: Content, name: string): boolean {
    if (content.units.length > 0 || (content.note as Note | undefined)?.isChecked) return false;
    const source = content.text();
    if (source.length <= LONGEST_PARSED && !this.#tools.syntax().isModule(source, name)) return true;
    this.#note(content, { isChecked: true });
    return false;
  }

  hasEsModule(content: Content, url: string, shape: Shape): boolean {
    return isRemembered(url) && this.#scripts.has(content, keyOf(shape));
  }

  /** The script of an ES module that has been linked. Undefined if V8 refuses it. */
  esModule(content: Content, url: string, filename: string | undefined, shape: Shape): unknown {
    const key = keyOf(shape);
    const restored = isRemembered(url) ? this.#scripts.restore(content, key, url) : undefined;
    if (restored !== undefined) return restored;
    const analysis = this.#analysis(content, filename ?? url);
    this.#analyses.delete(content);
    if (analysis === undefined) return undefined;
    if (content.isSpoilt && idOf(analysis.record) !== this.recordId(content)) throw changedSinceLink(filename);
    try {
      const text = generate(content.text(), analysis, shape);
      return this.#scripts.compile(isRemembered(url) ? content : undefined, key, url, text);
    } catch {
      return undefined;
    }
  }

  #analysis(content: Content, name: string): Analysis | undefined {
    const analysis = this.#analyses.get(content) ?? this.#tools.syntax().analyse(content.text(), name);
    if (analysis !== undefined) this.#analyses.set(content, analysis);
    return analysis;
  }

  #commonJs(content: Content, filename: string): ((...args: never[]) => unknown) | 'module' | 'invalid' {
    let value = this.#scripts.restore(content, COMMONJS, filename);
    if (value === undefined) {
      if ((content.note as Note | undefined)?.isModule) return 'module';
      const source = content.text();
      const importCalls = probeImportCalls(source) ?? this.#tools.syntax().importCalls(source, filename);
      if (importCalls === undefined || mayEvaluateImport(source)) this.#note(content, { evaluates: true });
      try {
        value = this.#scripts.compile(content, COMMONJS, filename, wrapCommonJs(source, importCalls ?? []));
      } catch (error) {
        const verdict = moduleSyntaxIn(error as Error);
        if (verdict === 'no' || (verdict !== 'surely' && !this.#tools.syntax().isModule(source, filename)))
          return 'invalid';
        this.#note(content, { isModule: true });
        return 'module';
      }
    }
    const list = value as ((...args: never[]) => unknown)[];
    return list.length === 1 && typeof list[0] === 'function' ? list[0] : 'invalid';
  }

  #note<T extends Note>(content: Content, more: T): T {
    const note = { ...(content.note as Note | undefined), ...more };
    content.note = note;
    if (content.digest !== UNSAVED) this.#image.changed();
    return note;
  }
}

export function changedSinceLink(filename: string | undefined): Error {
  return codedError(
    'ERR_CORELODE_CHANGED',
    `The imports or exports of ${filename} changed after it was linked. Start again.`,
  );
}

function idOf(record: ModuleRecord): string {
  return digestOf(JSON.stringify(record));
}

function keyOf({ isOpen, live, late }: Shape): string {
  return isOpen ? `open ${live} ${late}` : live.length === 0 ? 'closed' : `closed ${live}`;
}

/** A script bears its URL, and one with a query seldom comes again. */
function isRemembered(url: string): boolean {
  return url.startsWith('file:') && !url.includes('?') && !url.includes('#');
}
