import { readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { disk } from '../files/disk.js';
import { manifestIn } from '../inspect/manifests.js';
import { nodeModulePaths } from '../resolve/module-paths.js';

type Manifest = Record<string, unknown> | undefined;

export const PACKAGE_NAME: RegExp = /^(?:@[\w.-]+\/)?\w[\w.-]*(?=$|\/)/;

/** Kinds of file that no program reads, each with what a package's code would say if it did. */
const UNREAD: readonly { files: RegExp; unless?: RegExp }[] = [
  { files: /\.d\.[cm]?ts$/, unless: /\.d\.ts['"`]/ },
  { files: /\.(?:[cm]?js|[cm]?ts)\.map$|\.js\.flow$|\.tsbuildinfo$/ },
  { files: /\.(?:zip|tgz)$/, unless: /\.(?:zip|tgz)\b/ },
  { files: /^src\/.*(?<!\.d)\.[cm]?tsx?$/, unless: /src\/[^'"`\n]*\.tsx?['"`]/ },
  { files: /^(?:readme|changelog|changes|history|docs?\/.*)\.(?:md|markdown)$/i, unless: /\.(?:md|markdown)['"`]/ },
];
const TEMPLATES = /(?:^|\/)(?:templates?|blueprints?|stubs?)\b/;

/** What `node-gyp` leaves beside an addon. It names the machine that built it. */
export const BUILD_LEFTOVER: RegExp =
  /(?:^|[\\/])build[\\/](?:Makefile|config\.gypi|gyp-mac-tool|[^\\/]*\.Makefile|.*\.target\.mk|node_gyp_bins|(?:Release|Debug)[\\/](?:\.deps|obj|obj\.target|[^\\/]*\.a))$/;

/** The folder of the installed package that holds a path. */
export function packageFolderOf(path: string): string | undefined {
  const names = path.split(sep);
  const at = names.lastIndexOf('node_modules');
  const end = at + (names[at + 1]?.startsWith('@') ? 3 : 2);
  if (at === -1 || end > names.length || names[at + 1]?.startsWith('.')) return undefined;
  const folder = names.slice(0, end).join(sep);
  return disk.kind(folder) === 'directory' ? folder : undefined;
}

/** Where `name` is installed for code in `from`, symlinks not followed. */
export function findPackage(name: string, from: string): string | undefined {
  if (PACKAGE_NAME.exec(name)?.[0] !== name) return undefined;
  return nodeModulePaths(from)
    .map((folder) => join(folder, name))
    .find((folder) => disk.kind(folder) === 'directory');
}

export function namesIn(manifest: Manifest, ...fields: string[]): string[] {
  return fields.flatMap((field) => Object.keys(Object(manifest?.[field])));
}

/** One package's files, as paths from its folder with `/` between names, and what its code says about them. */
export class PackageContents {
  readonly #folder: string;
  readonly #files: readonly string[];
  #code: string[] | undefined;

  constructor(folder: string, files: readonly string[]) {
    this.#folder = folder;
    this.#files = files;
  }

  /** The files that some program may read. */
  readable(): string[] {
    const unread = UNREAD.filter(
      ({ files, unless }) => this.#files.some((file) => files.test(file)) && !(unless && this.#says(unless)),
    );
    return this.#files.filter((file) => TEMPLATES.test(file) || !unread.some(({ files }) => files.test(file)));
  }

  /** The folders of its installed dependencies. */
  dependencies(): string[] {
    const manifest = manifestIn(this.#folder);
    // An optional peer that the code never names, such as `typescript`, is there for types alone.
    const peers = namesIn(manifest, 'peerDependencies', 'peerDependenciesMeta').filter(
      (name) =>
        !Object(manifest?.peerDependenciesMeta)[name]?.optional ||
        (findPackage(name, this.#folder) && this.#says(new RegExp(`['"\`]${name}['"\`/]`))),
    );
    const names = new Set([...namesIn(manifest, 'dependencies', 'optionalDependencies'), ...peers]);
    return forThisLibc([...names].flatMap((name) => findPackage(name, this.#folder) ?? []));
  }

  #says(pattern: RegExp): boolean {
    this.#code ??= this.#files
      .filter((file) => /\.[cm]?js$/.test(file) && disk.kind(join(this.#folder, file)) === 'file')
      .map((file) => readFileSync(join(this.#folder, file), 'latin1'));
    return this.#code.some((text) => pattern.test(text));
  }
}

/** npm installs the builds for both glibc and musl. Where it has, only this machine's is kept. */
function forThisLibc(folders: string[]): string[] {
  const libcs = folders.map((folder) => manifestIn(folder)?.libc as string[] | undefined);
  if (libcs.every((libc) => libc === undefined)) return folders;
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const own = header.glibcVersionRuntime ? 'glibc' : 'musl';
  if (!libcs.some((libc) => libc?.includes(own))) return folders;
  return folders.filter((_, index) => libcs[index]?.includes(own) ?? true);
}
