// Bare and `#` specifiers by the rules of `import`, which `require` also follows for `#` specifiers.
import type { Context } from './context.js';
import { importedFrom, importNotDefined, invalidSpecifier, packageNotFound } from './errors.js';
import type { Location } from './locations.js';
import type { Manifest } from './manifests.js';
import { type Asker, locateExport, locateInMap } from './package-maps.js';
import { quirks } from './quirks.js';

export type Importer = Asker & { readonly file: string };

const MAIN_ENDINGS = ['', '.js', '.json', '.node', '/index.js', '/index.json', '/index.node'];
const INDEX_FILES = ['index.js', 'index.json', 'index.node'];

/** PACKAGE_IMPORTS_RESOLVE */
export function locateImport(context: Context, name: string, importer: Importer): Location {
  if (name === '#' || name.endsWith('/') || (name[1] === '/' && !quirks.slashImports)) {
    throw invalidSpecifier(name, 'is not a valid internal imports specifier name', importer.file);
  }
  const manifest = context.manifests.scope(importer.file, 'import');
  const location =
    manifest &&
    locateInMap(
      {
        context,
        asker: importer,
        manifest,
        field: 'imports',
        subpath: name,
        locatePackage: (specifier) => locatePackage(context, specifier, { kind: importer.kind, file: manifest.path }),
      },
      Object(manifest.imports),
    );
  if (!location) throw importNotDefined(name, manifest?.path, importer.file);
  return location;
}

/** PACKAGE_RESOLVE */
export function locatePackage(context: Context, specifier: string, importer: Importer): Location {
  if (context.isCore(specifier)) return new URL(`node:${specifier}`);
  const name = packageNameOf(specifier);
  if (name === undefined) throw invalidSpecifier(specifier, 'is not a valid package name', importer.file);
  const subpath = `.${specifier.slice(name.length)}`;

  const scope = context.manifests.scope(importer.file, 'import');
  if (scope?.name === name && scope.exports !== undefined) {
    context.trace?.({ step: 'self', manifest: scope.path, name });
    return locateExport(context, scope, subpath, importer);
  }

  const folder = findPackage(context, name, importer.file);
  const manifest = context.manifests.of(folder, `"${specifier}" from ${importer.file}`);
  if (manifest?.exports !== undefined) return locateExport(context, manifest, subpath, importer);
  return subpath === '.' ? locateMain(context, folder, manifest, importer) : context.locations.locate(folder, subpath);
}

function packageNameOf(specifier: string): string | undefined {
  let end = specifier.indexOf('/');
  if (specifier[0] === '@') {
    if (end === -1) return undefined;
    end = specifier.indexOf('/', end + 1);
  }
  const name = end === -1 ? specifier : specifier.slice(0, end);
  return /^\.|[%\\]/.test(name) ? undefined : name;
}

/** Unlike `require`, this looks in `node_modules/node_modules` too, and in no global folder. */
function findPackage(context: Context, name: string, parentFile: string): string {
  const { locations, path } = context;
  for (let folder = locations.folderOf(parentFile), last = ''; folder !== last; folder = path.dirname(folder)) {
    last = folder;
    const modules = locations.child(folder, 'node_modules');
    if (!context.hasModulePath(modules)) continue;
    const candidate = locations.join(modules, name);
    if (context.kind(candidate) === 'directory') return candidate;
  }
  throw packageNotFound(name, parentFile);
}

/** A package without `exports`: the one place where `import` guesses extensions. */
function locateMain(context: Context, folder: string, manifest: Manifest | undefined, importer: Importer): Location {
  const { locations } = context;
  const main = manifest?.main;
  const isFile = (path: string): boolean => !path.endsWith('/') && context.kind(locations.normal(path)) === 'file';
  const locate = (relative: string): Location =>
    quirks.mainIsPath
      ? locations.join(folder, relative)
      : locations.locate(folder, `./${relative.replace(/^\.\//, '')}`);

  let wanted = locations.child(folder, 'index.js');
  let found: string | undefined;
  if (manifest && main !== undefined) {
    context.trace?.({ step: 'main', manifest: manifest.path, main });
    wanted = locations.toPath(locate(main));
    const ending = MAIN_ENDINGS.find((candidate) => isFile(wanted + candidate));
    if (ending !== undefined) found = (main || './') + ending;
  }
  found ??= INDEX_FILES.find((name) => isFile(locations.child(folder, name)));
  if (found === undefined) throw packageNotFound(wanted, importer.file);
  const location = locate(found);
  const file = locations.toPath(location);
  if (!main || locations.join(folder, main) !== file) warnOfGuess(context, folder, main, file, importer.file);
  return location;
}

function warnOfGuess(context: Context, folder: string, main: string | undefined, file: string, parent: string): void {
  if (!file.endsWith('.js') || context.manifests.scope(file, 'import')?.type !== 'module') return;
  const root = folder + context.path.sep;
  const entry = `"${file.slice(root.length)}",${importedFrom(parent)}.`;
  const message = main
    ? `Package ${root} has a "main" field set to "${main}", excluding the full filename and extension to the resolved file at ${entry}\n Automatic extension resolution of the "main" field is deprecated for ES modules.`
    : `No "main" or "exports" field defined in the package.json for ${root} resolving the main entry point ${entry}\nDefault "index" lookups for the main are deprecated for ES modules.`;
  context.deprecate('DEP0151', message);
}
