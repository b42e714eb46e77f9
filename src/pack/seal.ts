import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plan } from '../boot/pack/compile-ahead.js';
import type { Manifest } from '../boot/pack/payload.js';
import type { Syntax } from '../compile/syntax.js';
import { type Written, writeArchive } from '../files/archive-writer.js';
import type { Choice } from './choose.js';
import { PayloadWriter } from './container.js';
import { appItems, librariesOf } from './items.js';
import { Layout } from './layout.js';
import { noteItems } from './notes.js';
import type { Progress } from './progress.js';

/** Code that one build of Node made for a pack. */
export interface Code {
  readonly node: string;
  readonly code: Buffer;
  readonly images: ReadonlyMap<string, Buffer>;
}

// Above 5, Brotli takes several times as long to gain a few per cent.
const QUALITY = 5;

/** The chosen files as an archive, from which payloads are made. */
export class Sealed {
  readonly layout: Layout;
  readonly #choice: Choice;
  readonly #archive: Written;
  readonly #launcher: Buffer;
  readonly #loader: Buffer;

  private constructor(choice: Choice, layout: Layout, archive: Written, dist: string) {
    this.layout = layout;
    this.#choice = choice;
    this.#archive = archive;
    this.#launcher = readFileSync(join(dist, 'pack/launcher.js'));
    this.#loader = readFileSync(join(dist, 'pack/loader.js'));
  }

  static async of(choice: Choice, dist: string, syntax: Syntax, progress: Progress): Promise<Sealed> {
    const { selection } = choice;
    const layout = new Layout(selection.shipment.spans);
    const items = [...appItems(selection, layout), ...noteItems(selection, layout, dist, syntax)];
    let done = 0;
    const archive = await writeArchive(items, QUALITY, () => {
      done++;
      progress.update(() => `Compressing: ${Math.floor((done / items.length) * 100)}%`);
    });
    return new Sealed(choice, layout, archive, dist);
  }

  /** `node` is the version of the one Node that will run it, if it is for an executable. */
  payload(node: string | undefined, code?: Code): Buffer {
    const { layout } = this;
    const { selection, entry, core, bindings } = this.#choice;
    const { contents, chunks } = this.#archive;
    const places = (paths: ReadonlyMap<string, string>) =>
      Object.fromEntries([...paths].map(([name, path]) => [name, layout.placeOf(path)]));
    const writer = new PayloadWriter();
    const described: Omit<Manifest, 'id'> = {
      entry: layout.placeOf(entry),
      home: layout.placeOf(selection.home),
      core: places(core),
      bindings: places(bindings),
      libraries: librariesOf(selection, layout),
      hasTypeScript: selection.hasTypeScript,
      launcher: writer.section(this.#launcher),
      loader: writer.section(this.#loader),
      archiveStart: writer.append(chunks),
      contents,
      nodeIsFixed: node !== undefined,
    };
    const hash = createHash('sha256').update(`${node} ${JSON.stringify(described)}`);
    for (const part of [this.#launcher, this.#loader, ...chunks]) hash.update(part);
    const compiled = code && {
      node: code.node,
      loader: writer.section(code.code),
      images: Object.fromEntries([...code.images].map(([name, bytes]) => [name, writer.section(bytes)])),
    };
    return writer.finish({ id: hash.digest('hex').slice(0, 32), ...described, compiled });
  }

  plan(): Plan {
    const { certain, modules } = this.#choice.selection;
    return [...certain].flatMap((path): Plan => {
      const { kind, requests = [], syntaxError } = modules.get(path) ?? {};
      if ((kind !== 'commonjs' && kind !== 'module') || syntaxError) return [];
      const required = requests.filter((request) => request.kind === 'require' && !request.computed);
      return [[this.layout.placeOf(path), kind, required.map(({ identifier }) => identifier)]];
    });
  }
}
