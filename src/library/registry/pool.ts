import { basename, sep } from 'node:path';
import { installedTools } from '../../boot/tools/installed.js';
import { parserFrom } from '../../boot/tools/oxc.js';
import { disk, stampThroughFs } from '../../files/disk.js';
import type { Files } from '../../files/files.js';
import { MemoryFiles } from '../../files/memory.js';
import { Flags } from '../../host/flags.js';
import type { Content } from '../../image/content.js';
import { Image } from '../../image/image.js';
import { Shared } from '../../runtime/shared.js';
import { EvaluatedImports } from './evaluated-imports.js';
import { Packages } from './packages.js';
import { createScript } from './scripts.js';

export type Parse = ReturnType<typeof parserFrom>;

/** One set of files as registries see it, with all that has been worked out from them. */
export interface View {
  readonly shared: Shared;
  readonly parse: Parse;
  readonly packages: Packages;
  read(filename: string): Content;
}

const MOST_OVERLAYS = 8;
const FIRST_CHECK = 32;

/** What the registries of a thread share. Its images are never opened or saved. */
export class Pool {
  readonly files: Files;
  readonly #tools: ReturnType<typeof installedTools>;
  readonly #flags = Flags.ofThread();
  readonly #parse: Parse;
  readonly #evaluated: EvaluatedImports;
  /** By their files, the latest used last. */
  readonly #overlays = new Map<string, View>();
  #common: View;
  #read = new Set<string>();
  #nextCheck = FIRST_CHECK;

  constructor(dist: string) {
    // A pack's files are there only for those who ask `node:fs`.
    this.files = disk.stamp(dist) ? disk : { ...disk, stamp: stampThroughFs };
    this.#tools = installedTools(dist);
    this.#parse = parserFrom(this.#tools.openAddon);
    this.#evaluated = new EvaluatedImports(this.#parse);
    this.#common = this.#newCommon();
  }

  /** The disk with these texts over it, by absolute path. */
  view(texts: readonly (readonly [path: string, text: string])[]): View {
    if (texts.length === 0) return this.#common;
    const key = JSON.stringify(texts);
    const view = this.#overlays.get(key) ?? this.#newOverlay(Object.fromEntries(texts));
    this.#overlays.delete(key);
    this.#overlays.set(key, view);
    if (this.#overlays.size > MOST_OVERLAYS) this.#overlays.delete(this.#overlays.keys().next().value as string);
    return view;
  }

  /** Starts afresh once most of the files that were read are gone, as happens with a temporary folder for each test. */
  tidy(): void {
    if (this.#read.size < this.#nextCheck) return;
    this.#nextCheck = 2 * this.#read.size;
    const gone = [...this.#read].filter((file) => this.files.stamp(file) === undefined);
    if (2 * gone.length <= this.#read.size) return;
    this.#read = new Set();
    this.#nextCheck = FIRST_CHECK;
    this.#common = this.#newCommon();
    this.#overlays.clear();
  }

  #newShared(files: Files): Shared {
    return new Shared(new Image({ files }), this.#tools, this.#flags, createScript);
  }

  #viewOf(shared: Shared, read: View['read']): View {
    return { shared, read, parse: this.#parse, packages: new Packages(shared, read) };
  }

  #newCommon(): View {
    const shared = this.#newShared(this.files);
    const read = this.#read;
    return this.#viewOf(shared, (filename): Content => {
      read.add(filename);
      return this.#evaluated.redirected(shared.image.contents.ofFile(filename), filename);
    });
  }

  /** It has resolutions of its own, and the common compiled functions for whatever is on the disk. */
  #newOverlay(texts: Record<string, string>): View {
    const common = this.#common;
    const memory = new MemoryFiles(texts, { under: this.files });
    const names = new Set(Object.keys(texts).flatMap((path) => path.split(sep)));
    // Memory follows every link in a path anew, which most paths can be spared.
    const layer = (path: string): Files => (names.has(basename(path)) ? memory : this.files);
    const shared = this.#newShared({
      kind: (path) => (layer(path).stamp(path)?.kind === 'link' ? memory : layer(path)).kind(path),
      stamp: (path) => layer(path).stamp(path),
      readLink: (path) => layer(path).readLink(path),
      readText: (path) => memory.readText(path),
      readDirectory: (path) => memory.readDirectory(path),
    });
    const { sightings, contents } = shared.image;
    const own = new Set(Object.keys(texts).map((path) => sightings.realPath(path)));
    return this.#viewOf(shared, (filename): Content => {
      if (own.has(sightings.realPath(filename))) return this.#evaluated.redirected(contents.ofFile(filename), filename);
      common.shared.image.sightings.nextStretch();
      return common.read(filename);
    });
  }
}
