import type { Paths, Probe } from '../files/files.js';
import type { RequestKind } from './context.js';
import { unreadableManifest } from './errors.js';
import type { Locations } from './locations.js';
import { type ManifestFields, parseManifest } from './manifest-fields.js';
import { quirks } from './quirks.js';
import type { Step } from './steps.js';

export interface Manifest extends ManifestFields {
  /** Of the package.json itself. */
  readonly path: string;
  readonly folder: string;
}

/** Reads package.json files. A parsed one is reused only while the probe still gives the text that it came from. */
export class Manifests {
  readonly #parsed = new Map<string, { text: string; manifest: Manifest }>();
  #scopes: Record<RequestKind, Map<string, Manifest | null>> | undefined;
  readonly #probe: Probe;
  readonly #path: Paths;
  readonly #boundary: string;
  readonly #locations: Locations;
  readonly #trace: ((step: Step) => void) | undefined;

  constructor(probe: Probe, path: Paths, locations: Locations, trace: ((step: Step) => void) | undefined) {
    this.#probe = probe;
    this.#path = path;
    this.#boundary = `${path.sep}node_modules`;
    this.#locations = locations;
    this.#trace = trace;
  }

  /** The manifest in `folder`. Under `import`, `importing` says what for, should it be broken. */
  of(folder: string, importing?: string, role: 'scope' | 'package' = 'package'): Manifest | undefined {
    const path = this.#locations.child(folder, 'package.json');
    const text = this.#probe.text(path);
    this.#trace?.({ step: 'manifest', path, found: text !== undefined, role });
    if (text === undefined) return undefined;
    const known = this.#parsed.get(folder);
    if (known?.text === text) return known.manifest;
    try {
      const manifest = { path, folder, ...parseManifest(text) };
      this.#parsed.set(folder, { text, manifest });
      return manifest;
    } catch (error) {
      throw unreadableManifest(path, importing, (error as Error).message);
    }
  }

  /** LOOKUP_PACKAGE_SCOPE: the nearest manifest above a file, or in a folder written with a trailing separator. */
  scope(filename: string, kind: RequestKind): Manifest | undefined {
    return this.#scopeOf(this.#locations.folderOf(filename), filename, kind) ?? undefined;
  }

  #scopeOf(folder: string, filename: string, kind: RequestKind): Manifest | null {
    const known = this.#scopes?.[kind];
    let manifest = known?.get(folder);
    if (manifest !== undefined) return manifest;
    // Node's older reader for `import` stops at any name that merely ends this way, and names the file in its error.
    const isOldImport = kind === 'import' && !quirks.nativeManifests;
    if (folder.endsWith(isOldImport ? 'node_modules' : this.#boundary)) return null;
    manifest = this.of(folder, isOldImport ? filename : undefined, 'scope');
    if (manifest === undefined) {
      const parent = this.#path.dirname(folder);
      manifest = parent === folder ? null : this.#scopeOf(parent, filename, kind);
    }
    known?.set(folder, manifest);
    return manifest;
  }

  rememberScopes(): void {
    this.#scopes = { require: new Map(), import: new Map() };
  }
}
