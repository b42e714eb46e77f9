import { isAbsolute } from 'node:path';
import type { Format } from '../compile/typescript.js';
import { type Content, digestOf } from '../image/content.js';
import type { Parent } from './node-loader.js';
import type { Shared } from './shared.js';
import { mapStacksOf } from './source-maps.js';

const TYPESCRIPT = /\.(?:[cm]?ts|tsx)$/;

/** The JavaScript that a TypeScript file becomes. */
export interface JavaScript {
  readonly content: Content;
  readonly format: Format;
  /** It was written as an ES module and is now CommonJS, so its default export is `exports.default`. */
  readonly converted: boolean;
}

/** Joins the TypeScript tool to the image: a file is transformed again only if it or its tsconfig has changed. */
export class TypeScript {
  readonly #shared: Shared;
  readonly #isOn: boolean;
  /** Where no `type` decides, a file that a converted one requires is converted too, so that cycles work. */
  readonly #formats = new Map<string, Format>();
  readonly #converted = new Set<string>();

  constructor(shared: Shared) {
    this.#shared = shared;
    this.#isOn = (shared.flags.state('strip-types') ?? shared.flags.state('experimental-strip-types')) !== false;
  }

  is(filename: string): boolean {
    return TYPESCRIPT.test(filename) && this.#isOn;
  }

  /** Where a TypeScript file's `require` leads; undefined to go by Node's rules. */
  require(request: string, parent: Parent, paths: unknown): string | undefined {
    const from = parent?.filename;
    if (typeof from !== 'string' || paths !== undefined || !this.is(from) || !isAbsolute(from)) return undefined;
    const found = this.#resolve(request, from, 'require');
    if (found !== undefined && this.#converted.has(from) && !this.#formats.has(found))
      this.#formats.set(found, 'commonjs');
    return found;
  }

  /** The same for `import`, as a URL. */
  import(specifier: string, parentFile: string): string | undefined {
    return this.is(parentFile) ? this.#resolve(specifier, parentFile, 'import') : undefined;
  }

  javaScript(filename: string, source: Content): JavaScript {
    const { locator, tools, image } = this.#shared;
    const declared = this.#declaredFormat(filename) ?? this.#formats.get(filename);
    const context = `transform ${filename}`;
    let text: string | undefined;
    const ask = (): string =>
      locator.answer(context, `${source.digest} ${declared}`, (resolver, probe) => {
        locator.clear(context);
        const { code, map, format, converted } = tools
          .typeScript()
          .transform(resolver, probe, filename, source.text(), declared);
        const comment =
          map && `\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString('base64')}`;
        text = code + (comment ?? '');
        return JSON.stringify([digestOf(text), format, converted, map !== undefined]);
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
    if (converted) this.#converted.add(filename);
    return { content, format, converted };
  }

  #declaredFormat(filename: string): Format | undefined {
    if (filename.endsWith('.mts')) return 'module';
    if (filename.endsWith('.cts')) return 'commonjs';
    const { locator } = this.#shared;
    return (locator.scope(locator.folderOf(filename)).type || undefined) as Format | undefined;
  }

  #resolve(specifier: string, parentFile: string, kind: 'require' | 'import'): string | undefined {
    const { locator, tools } = this.#shared;
    const found = locator.answer(`typescript ${kind} ${parentFile}`, specifier, (resolver, probe) =>
      tools.typeScript().resolve(resolver, probe, specifier, parentFile, kind),
    );
    return found || undefined;
  }
}
