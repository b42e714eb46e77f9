import { readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { disk } from '../files/disk.js';
import { codedError } from '../host/errors.js';
import { manifestIn } from '../inspect/manifests.js';
import { isParseable } from '../inspect/requests.js';
import { isFile, type Request, type TracedModule, type Tracer } from '../inspect/trace.js';
import { findPackage, namesIn, PACKAGE_NAME, PackageContents, packageFolderOf } from './installed.js';
import { commonFolder, isWithin } from './layout.js';
import { LIBRARY, librariesNear } from './libraries.js';
import { ANYTHING, matcherOf, withoutGlobs } from './patterns.js';
import { referencesIn } from './references.js';
import { hasSecretName } from './secrets.js';
import { type Reason, Shipment } from './shipment.js';
import { Wish } from './wishes.js';

const CODE = /\.(?:[cm]?[jt]s|tsx|json|node)$/;
const EXTENSIONS = ['', '.js', '.json', '.node', '.ts'];
const SETTINGS = /(?<!package|package-lock|-lock|shrinkwrap|[jt]sconfig(?:\.\w+)?)\.(?:jsonc?|json5|ya?ml|toml|ini)$/;
const INCLUDES_OTHERS = /\.(?:pug|jade|ejs|eta|njk|hbs|liquid|twig|proto|graphql|gql|xsd|wsdl|s[ac]ss|less|styl)$/;
const MAP_COMMENT = /^\/\/# sourceMappingURL=([^\s:]+\.map)\s*$/m;
const DEPENDENCIES = ['dependencies', 'optionalDependencies', 'peerDependencies'];
// Tools let a plug-in be named by the end of its package's name: `env` for `@babel/preset-env`.
const PLUG_IN = /(?:plugin|preset|config|parser|reporter|formatter|transport|adapter|driver|strategy)[-/](.+)$/;
// A larger script that nothing is known to load is a bundle for browsers, and a larger settings file is data.
const LARGEST_GUESS = 512 * 1024;

interface Task {
  readonly path: string;
  /** False of a file that was only swept up with its folder, and of what that reaches. */
  readonly certain: boolean;
}

/** Chooses what goes into a pack, by reading the app and never by running it. */
export class Selection {
  readonly shipment: Shipment;
  /** The modules that source code leads to, roughly in the order that they load. */
  readonly modules = new Map<string, TracedModule>();
  /** Those of them that the entry certainly reaches. */
  readonly certain = new Set<string>();
  readonly packages = new Map<string, Reason>();
  /** The app's folder: that of the nearest package.json, or else the entry's. */
  readonly home: string;
  onModule: (() => void) | undefined;
  readonly #tracer: Tracer;
  readonly #entry: string;
  readonly #includes: Wish[];
  readonly #tasks: Task[] = [];
  readonly #installed = new Map<string, ReadonlySet<string>>();
  readonly #done = new Set<string>();

  constructor(tracer: Tracer, entry: string, includes: readonly string[], excludes: readonly string[]) {
    this.#tracer = tracer;
    this.#entry = entry;
    this.home = this.#homeOf(entry);
    this.#includes = includes.map((text) => new Wish(text, this.home));
    const unwanted = excludes.map((text) => new Wish(text, this.home));
    const names = (path: string): boolean => this.#includes.some((wish) => wish.names(path));
    this.shipment = new Shipment({
      names,
      excludes: (path) => unwanted.some((wish) => wish.excludes(path)) && !names(path),
    });
    this.shipment.spans.add(this.home);
    // The user is told of these even if no code names them: an app often reads them from its working folder.
    for (const path of readdirSync(this.home).map((name) => join(this.home, name))) {
      if (hasSecretName(path) && !names(path)) this.shipment.leftOut.set(path, 'secret');
    }
  }

  get hasTypeScript(): boolean {
    return [...this.modules.values()].some(({ typeScript }) => typeScript);
  }

  /** Adds a file and all that it may need. Returns its real path, unless it has to stay out. */
  addRoot(path: string, reason: Reason): string | undefined {
    const real = this.#take(path, dirname(path), reason, true);
    this.#work();
    return real;
  }

  addIncludes(): void {
    for (const wish of this.#includes) {
      const reason: Reason = ['named with --include'];
      const real = this.shipment.add(wish.base, this.home, reason);
      const isFolder = real !== undefined && disk.kind(real) === 'directory';
      let matched = real !== undefined;
      if (isFolder && !wish.isPackage) {
        const skips = (path: string): boolean => path === join(this.home, 'node_modules');
        const paths = this.shipment
          .list(real, isWithin(real, this.home) ? this.home : real, skips)
          .filter((path) => !wish.isGlob || wish.covers(wish.base + path.slice(real.length)));
        matched = paths.length > 0;
        for (const path of paths) this.#consider(this.shipment.addListed(path, reason), reason, false);
      } else this.#take(wish.base, this.home, reason, false);
      if (wish.isPackage && isFolder) this.#addPackage(real, reason);
      if (!matched) {
        const message = `--include ${wish.text} matches no file or installed package. Paths start at the working folder.`;
        throw codedError('ERR_CORELODE_PACK_INCLUDE', message);
      }
    }
    this.#work();
  }

  /** The requests in the app's own code that lead nowhere. */
  absent(): [file: string, request: Request][] {
    return [...this.certain]
      .filter((path) => packageFolderOf(path) === undefined)
      .flatMap((path) => (this.modules.get(path)?.requests ?? []).map((request): [string, Request] => [path, request]))
      .filter(([, { error }]) => error !== undefined);
  }

  #work(): void {
    for (let task = this.#tasks.pop(); task !== undefined; task = this.#tasks.pop()) {
      const { path, certain } = task;
      if (this.certain.has(path) || (!certain && this.modules.has(path))) continue;
      const module = this.#tracer.read(path);
      this.modules.set(path, module);
      this.onModule?.();
      if (certain) this.certain.add(path);
      if (!path.includes(`${sep}node_modules${sep}`)) this.#readOwn(module, certain);
      for (const request of module.requests.toReversed()) this.#follow(request, path, certain);
    }
  }

  #follow({ identifier, resolved, through, kind }: Request, parent: string, certain: boolean): void {
    const reason: Reason = [kind === 'require' || kind === 'resolve' ? 'required by' : 'imported by', parent];
    const name = PACKAGE_NAME.exec(identifier)?.[0];
    if (resolved !== undefined && !isFile(resolved)) return;
    // The tests and build scripts in a swept folder would bring the app's tools with them.
    if (!certain && name !== undefined && this.#isForDevelopment(name, parent)) return;
    // Even a request that fails may show a package that the app will go on to use.
    if (name !== undefined) this.#addDependency(name, dirname(parent), reason);
    if (resolved === undefined) return;
    this.#take(through ?? resolved, dirname(parent), reason, certain);
    // A folder that was requested says what its main file is.
    const manifest = resolve(dirname(parent), identifier, 'package.json');
    if (identifier.startsWith('.')) this.shipment.add(manifest, dirname(parent), reason);
  }

  #take(path: string, from: string, reason: Reason, certain: boolean): string | undefined {
    if (this.certain.has(path) && isWithin(path, from)) return path;
    const real = this.shipment.add(path, from, reason);
    this.#consider(real, reason, certain);
    return real;
  }

  /** What follows from a file being in the pack. */
  #consider(real: string | undefined, reason: Reason, certain: boolean): void {
    const shipped = real === undefined ? undefined : this.shipment.files.get(real);
    if (real === undefined || shipped === undefined) return;
    const folder = packageFolderOf(real);
    if (folder !== undefined) this.#addPackage(folder, reason);
    if (shipped.kind !== 'file') return;
    const small = shipped.size < LARGEST_GUESS;
    if (folder === undefined && small && SETTINGS.test(real) && this.#once(`settings ${real}`)) {
      this.#readStrings(disk.readText(real).match(/[@\w./-]+/g) ?? [], real);
    }
    const isBinary = real.endsWith('.node') || LIBRARY.test(real) || (shipped.executable && extname(real) === '');
    if (folder === undefined && isBinary && this.#once(`binary ${real}`)) {
      for (const library of librariesNear(real)) this.#take(library, dirname(real), ['linked by', real], false);
    }
    const isScript = shipped.executable && extname(real) === '' && small && /^#!.*\bnode\b/.test(disk.readText(real));
    if (certain || isScript || (CODE.test(real) && !/\.d\.[cm]?ts$/.test(real))) {
      this.#tasks.push({ path: real, certain });
    }
  }

  #addDependency(name: string, from: string, reason: Reason): void {
    if (!this.#once(`dependency ${name} ${from}`)) return;
    const folder = findPackage(name, from);
    const real = folder && this.shipment.add(folder, from, reason);
    if (real) this.#addPackage(real, reason);
  }

  #addPackage(first: string, firstReason: Reason): void {
    const queue: [string, Reason][] = [[first, firstReason]];
    for (const [folder, reason] of queue) {
      // A workspace links the app itself into `node_modules`, and that does not make all its files wanted.
      if (this.packages.has(folder) || (folder === this.home && packageFolderOf(folder) !== folder)) continue;
      this.packages.set(folder, reason);
      this.shipment.add(folder, folder, reason);
      const isWorkspace = packageFolderOf(folder) !== folder;
      const skips = (path: string): boolean =>
        path === join(folder, 'node_modules') || (isWorkspace && (path === this.home || isHiddenFolder(path)));
      const listed = this.shipment.list(folder, folder, skips);
      const contents = new PackageContents(
        folder,
        listed.map((path) => relative(folder, path).replaceAll(sep, '/')),
      );
      for (const file of isWorkspace ? listed : contents.readable()) {
        const real = this.shipment.addListed(resolve(folder, file), reason);
        if (isWorkspace) this.#consider(real, reason, false);
      }
      for (const dependency of contents.dependencies()) {
        const needed: Reason = ['dependency of', folder];
        const real = this.shipment.add(dependency, folder, needed);
        if (real !== undefined) queue.push([real, needed]);
      }
    }
  }

  /** The app's own code is not taken whole, so its source has to say what else it may use. */
  #readOwn({ path, kind, source, typeScript }: TracedModule, certain: boolean): void {
    const folder = dirname(path);
    const home = this.#homeOf(path);
    this.shipment.add(join(home, 'package.json'), folder, ['describes', path]);
    for (const file of typeScript?.settings ?? []) this.shipment.add(file, folder, ['configures', path]);
    if (source === undefined || (kind !== 'commonjs' && kind !== 'module')) return;
    const map = MAP_COMMENT.exec(source.slice(-1024))?.[1];
    if (map !== undefined) this.shipment.add(join(folder, map), folder, ['maps', path]);
    if ((!certain && source.length > LARGEST_GUESS) || !isParseable(source)) return;
    const { paths, requests, strings, requestsAnything } = referencesIn(path, source, kind, this.#entry);
    for (const pattern of paths) this.#addPattern(pattern, path, '', ['read by', path]);
    for (const pattern of requests) this.#addPattern(pattern, path, '(?:\\.\\w+)?', ['may be loaded by', path]);
    this.#readStrings(strings, path);
    if (requestsAnything || [...paths].some((pattern) => pattern.includes(`node_modules${sep}${ANYTHING}`))) {
      for (const name of namesIn(manifestIn(home), ...DEPENDENCIES)) {
        this.#addDependency(name, folder, ['may be loaded by', path]);
      }
    }
    if (this.#once(`addons ${home}`) && disk.kind(join(home, 'binding.gyp')) === 'file') {
      this.#addPattern(join(home, 'build', 'Release', `${ANYTHING}.node`), path, '', ['built for', path]);
    }
  }

  /** Strings that name a package, or code beside the file, may be handed to something that loads it. */
  #readStrings(strings: Iterable<string>, file: string): void {
    const folder = dirname(file);
    const reason: Reason = ['named in', file];
    const home = this.#homeOf(file);
    const manifest = manifestIn(home);
    const declared = namesIn(manifest, ...DEPENDENCIES);
    // A common word may happen to name a package that something else has installed above the app.
    const isMeant = (name: string): boolean =>
      declared.length === 0 ||
      [...declared, ...namesIn(manifest, 'devDependencies')].includes(name) ||
      isWithin(findPackage(name, folder) ?? '', home);
    const plugIns = declared.map((name) => [PLUG_IN.exec(name)?.[1], name] as const).filter(([short]) => short);
    const installed = this.#installedFor(folder);
    for (const text of strings) {
      if (text.length > 256 || text.includes(ANYTHING)) continue;
      const name = PACKAGE_NAME.exec(text)?.[0];
      if (name && installed.has(name.split('/')[0] as string) && isMeant(name)) {
        this.#addDependency(name, folder, reason);
      }
      // A view engine is named by a template's extension.
      if (declared.includes(extname(text).slice(1))) this.#addDependency(extname(text).slice(1), folder, reason);
      for (const [short, full] of plugIns) if (basename(text) === short) this.#addDependency(full, folder, reason);
      if (!/^\.\.?\/.*\w/.test(text)) continue;
      for (const path of EXTENSIONS.map((extension) => join(folder, text) + extension)) {
        if (CODE.test(path)) this.#take(path, folder, reason, false);
        else if (disk.kind(path) === 'directory' && !isWithin(folder, path)) {
          this.#sweep(path, /\.[cm]?[jt]s$/, file, reason);
        }
      }
    }
  }

  #addPattern(given: string, file: string, ending: string, reason: Reason): void {
    const patterns = disk.kind(given) === 'missing' ? withoutGlobs(given, commonFolder(dirname(file), given)) : [given];
    for (const pattern of patterns) {
      if (!pattern.includes(ANYTHING)) this.#addPath(resolve(pattern), file, reason);
      else this.#sweep(...matcherOf(pattern, ending), file, reason);
    }
  }

  #addPath(path: string, file: string, reason: Reason): void {
    if (disk.kind(path) === 'directory') this.#sweep(path, /^/, file, reason);
    // `fork` completes a path as `require` does, and a command has arguments after its path.
    const candidates = [...EXTENSIONS.map((extension) => path + extension), path.replace(/["']? [^\\/]*$|["']$/, '')];
    const found = candidates.find((candidate) => disk.kind(candidate) === 'file');
    if (found === undefined) return;
    this.#take(found, dirname(file), reason, false);
    // Templates, schemas and style sheets include their neighbours, in languages that are not read here.
    if (INCLUDES_OTHERS.test(found) && isWithin(found, this.#homeOf(file))) {
      this.#sweep(...matcherOf(join(dirname(found), ANYTHING + extname(found)), ''), file, [
        'may be included by',
        found,
      ]);
    }
  }

  /** Takes the files under a folder whose paths from there match. */
  #sweep(folder: string, matcher: RegExp, file: string, reason: Reason): void {
    const home = this.#homeOf(file);
    if (disk.kind(folder) !== 'directory' || basename(folder) === 'node_modules') return;
    const real = realpathSync.native(folder);
    // What lies above the app is the user's machine.
    if (real !== home && isWithin(home, real)) return;
    if (this.shipment.add(folder, dirname(file), reason) === undefined || !this.#once(`${matcher} ${real}`)) return;
    // A folder that holds the code itself is a project, with its tools and their caches.
    const isProject = isWithin(file, real);
    const skips = (path: string): boolean =>
      (isProject && (basename(path) === 'node_modules' || isHiddenFolder(path))) || basename(path) === '.bin';
    for (const path of this.shipment.list(real, isWithin(real, home) ? home : real, skips)) {
      if (isWithin(path, real) && !matcher.test(path.slice(real.length))) continue;
      this.#consider(this.shipment.addListed(path, reason), reason, false);
    }
  }

  #isForDevelopment(name: string, parent: string): boolean {
    if (packageFolderOf(parent) !== undefined) return false;
    const manifest = manifestIn(this.#homeOf(parent));
    return namesIn(manifest, 'devDependencies').includes(name) && !namesIn(manifest, ...DEPENDENCIES).includes(name);
  }

  /** The names and scopes in every `node_modules` that a folder can see. */
  #installedFor(folder: string): ReadonlySet<string> {
    let names = this.#installed.get(folder);
    if (names === undefined) {
      const above = folder === dirname(folder) ? new Set<string>() : this.#installedFor(dirname(folder));
      const own = join(folder, 'node_modules');
      names = disk.kind(own) === 'directory' ? new Set([...above, ...readdirSync(own)]) : above;
      this.#installed.set(folder, names);
    }
    return names;
  }

  #homeOf(file: string): string {
    return packageFolderOf(file) ?? dirname(this.#tracer.resolver.packageScope(file)?.path ?? this.#loose(file));
  }

  /** Without a package.json, files below the entry's folder belong to the app. */
  #loose(file: string): string {
    return this.home !== undefined && isWithin(file, this.home) ? join(this.home, 'package.json') : file;
  }

  #once(key: string): boolean {
    return !this.#done.has(key) && Boolean(this.#done.add(key));
  }
}

function isHiddenFolder(path: string): boolean {
  return basename(path).startsWith('.') && basename(path) !== '.well-known' && disk.kind(path) === 'directory';
}
