import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Format, Transformed } from '../compile/typescript.js';
import { type Content, digestOf } from '../image/content.js';
import type { Parent } from './node-loader.js';
import type { Shared } from './shared.js';
import { mapStacksOf } from './source-maps.js';

const TYPESCRIPT = /\.(?:[cm]?ts|tsx)$/;

/** The files to transform: TypeScript, and `.jsx` once TypeScript imports it. Elsewhere `.jsx` is Node's to load. */
export class TypeScriptFiles {
  readonly #jsx = new Set<string>();

  has(filename: string): boolean {
    return (!filename.endsWith('js') && TYPESCRIPT.test(filename)) || (this.#jsx.size > 0 && this.#jsx.has(filename));
  }

  /** `found` is the path or URL that a request from one of these files led to. */
  reached(found: string | undefined): void {
    if (found?.endsWith('.jsx')) this.#jsx.add(found.startsWith('file:') ? fileURLToPath(found) : found);
  }
}

export function formatByExtension(filename: string): Format | undefined {
  return filename.endsWith('.mts') ? 'module' : filename.endsWith('.cts') ? 'commonjs' : undefined;
}

export function withSourceMap({ code, map }: Transformed): string {
  if (map === undefined) return code;
  return `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString('base64')}`;
}

/** The JavaScript that a TypeScript file becomes. */
export interface JavaScript {
  readonly content: Content;
  readonly format: Format;
  /** It was written as an ES module and is now CommonJS, so its default export is `exports.default`. */
  readonly converted: boolean;
}

/** Joins the TypeScript tool to the image: a file is transformed again only if it or its tsconfig has changed. */
export class TypeScript {
  readonly isOn: boolean;
  readonly #shared: Shared;
  readonly #files = new TypeScriptFiles();
  /** Where no `type` decides, a file that a converted one requires is converted too, so that cycles work. */
  readonly #asCommonJs = new Set<string>();
  /** Whether each file so far was converted. A file keeps its format for the life of the process. */
  readonly #converted = new Map<string, boolean>();
  #onUse: (() => void) | undefined;

  constructor(shared: Shared) {
    this.#shared = shared;
    this.isOn = (shared.flags.state('strip-types') ?? shared.flags.state('experimental-strip-types')) !== false;
  }

  is(filename: string): boolean {
    return this.#files.has(filename) && this.isOn;
  }

  /** Where a TypeScript file's `require` leads; undefined to go by Node's rules. */
  require(request: string, parent: Parent, paths: unknown): string | undefined {
    const from = parent?.filename;
    if (typeof from !== 'string' || paths !== undefined || !this.is(from) || !isAbsolute(from)) return undefined;
    const found = this.#resolve(request, from, 'require');
    if (found !== undefined && this.#converted.get(from) && !this.#converted.has(found)) this.#asCommonJs.add(found);
    return found;
  }

  /** The same for `import`, as a URL. */
  import(specifier: string, parentFile: string): string | undefined {
    return this.is(parentFile) ? this.#resolve(specifier, parentFile, 'import') : undefined;
  }

  /** The TypeScript file meant by an entry that Node cannot find: one without its extension, or a folder. */
  entry(path: string): string | undefined {
    const found = this.isOn ? this.#resolve(path, path, 'require') : undefined;
    return found !== undefined && this.is(found) ? found : undefined;
  }

  /** Calls `listener` whenever a file has been transformed, and now if one has been already. */
  whenUsed(listener: () => void): void {
    this.#onUse = listener;
    if (this.#converted.size > 0) listener();
  }

  javaScript(filename: string, source: Content): JavaScript {
    const { locator, tools, image } = this.#shared;
    const declared = this.#declaredFormat(filename) ?? (this.#asCommonJs.has(filename) ? 'commonjs' : undefined);
    const context = `transform ${filename}`;
    let text: string | undefined;
    const ask = (): string =>
      locator.answer(context, `${source.digest} ${declared}`, (resolver, probe) => {
        locator.clear(context);
        const result = tools.typeScript().transform(resolver, probe, filename, source.text(), declared);
        text = withSourceMap(result);
        return JSON.stringify([digestOf(text), result.format, result.converted, result.map !== undefined]);
      });
    const [digest, format, converted, isMapped] = JSON.parse(ask()) as [string, Format, boolean, boolean];
    const content = image.contents.ofDigest(filename, digest, () => {
      if (text === undefined) {
        locator.clear(context);
        ask();
      }
      return text as string;
    });
    if (source.isSpoilt) locator.clear(context);
    if (isMapped) mapStacksOf(filename);
    this.#converted.set(filename, converted);
    this.#onUse?.();
    return { content, format, converted };
  }

  #declaredFormat(filename: string): Format | undefined {
    const { locator } = this.#shared;
    return (
      formatByExtension(filename) ??
      ((locator.scope(locator.folderOf(filename)).type || undefined) as Format | undefined)
    );
  }

  #resolve(specifier: string, parentFile: string, kind: 'require' | 'import'): string | undefined {
    const { locator, tools } = this.#shared;
    const found = locator.answer(`typescript ${kind} ${parentFile}`, specifier, (resolver, probe) =>
      tools.typeScript().resolve(resolver, probe, specifier, parentFile, kind),
    );
    this.#files.reached(found);
    return found || undefined;
  }
}
