// Failures where the resolver knew which path it wanted, and no file was there.
import { realpathSync } from 'node:fs';
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { disk } from '../../files/disk.js';
import { manifestIn } from '../manifests.js';
import { list } from '../words.js';
import { unbuiltAddon } from './addon-faults.js';
import { type Attempt, attempt, type Diagnosis, folderOf, isPath, lastStep, works } from './attempt.js';
import { brief, command, isInstalled, managerAt, namesIn, packageAround, projectOf, upFrom } from './places.js';
import { misspelt, nearNames } from './spelling.js';

const MODULE_EXTENSION = /\.(?:[cm]?[jt]s|[jt]sx|json|node)$/;
const BUILD_FOLDER = /^(?:dist|build|lib|out)$/;

export function danglingLink({ steps }: Attempt): Diagnosis | undefined {
  const missing = steps.flatMap((step) =>
    (step.step === 'candidate' && step.kind === 'missing') || (step.step === 'module-path' && !step.found)
      ? [step.path]
      : [],
  );
  const link = missing
    .flatMap(upFrom)
    .find((path) => disk.kind(path) === 'missing' && disk.stamp(path)?.kind === 'link');
  if (link === undefined) return undefined;
  const reinstall = command([managerAt(link), 'install'], projectOf(join(link, 'x')));
  return {
    cause: 'dangling-symlink',
    problem: `${brief(link)} is a dangling symlink: it points to ${disk.readLink(link)}, and nothing is there.`,
    fix: isInstalled(link)
      ? `Restore what it points to, or run ${reinstall} to link it afresh.`
      : 'Restore what it points to, or link it afresh.',
  };
}

/** The file that `main`, `exports` or `imports` names is not there. */
export function missingTarget(failed: Attempt): Diagnosis | undefined {
  const { steps, identifier } = failed;
  const at = steps.findLastIndex(({ step }) => step === 'main' || step === 'target');
  const step = steps[at];
  const wanted = steps.slice(at).find((later) => later.step === 'candidate');
  const entry = lastStep(failed, 'entry');
  const isOwnTarget = step?.step === 'target' && step.target?.startsWith('./');
  const manifest = step?.step === 'main' ? step.manifest : isOwnTarget ? entry?.manifest : undefined;
  if (manifest === undefined || wanted === undefined) return undefined;

  const path = step?.step === 'main' ? resolve(manifest, '..', step.main) : wanted.path;
  // With a pattern, part of the path is the importer's own text.
  const slip =
    isOwnTarget && entry?.key?.includes('*') ? (forgottenExtension(failed) ?? respelling(failed, path)) : undefined;
  if (slip !== undefined) return slip;
  const field = step?.step === 'main' ? 'main' : entry?.field;
  const folder = dirname(manifest);
  const names = `"${field}" in ${brief(manifest)} points to ${brief(path)}`;
  const [actual] = namesIn(dirname(path)).filter((name) =>
    [name, stem(name)].some((form) => form.normalize().toLowerCase() === basename(path).normalize().toLowerCase()),
  );
  if (actual !== undefined && disk.kind(join(dirname(path), actual)) === 'file') {
    return {
      cause: 'wrong-target',
      problem: `${names}, but the file is called ${actual}.`,
      fix: `Correct "${field}".`,
    };
  }
  const problem = `${names}, which ${disk.kind(path) === 'missing' ? 'does not exist' : 'is a folder'}.`;
  const reinstall = `The package is incomplete: delete it and run ${command([managerAt(folder), 'install'], projectOf(folder))}, or try another version of it.`;
  const fix =
    buildCommand(folder) ??
    (isInstalled(realpathSync(folder))
      ? reinstall
      : `Build the package, or correct "${field}", so that '${identifier}' has a file.`);
  return unbuiltAddon(path) ?? { cause: 'not-built', problem, fix };
}

function buildCommand(folder: string): string | undefined {
  const scripts = Object(manifestIn(folder)?.scripts);
  const script = ['build', 'compile', 'prepare'].find((name) => name in scripts);
  const real = realpathSync(folder);
  const run = script && command([managerAt(real), 'run', script], real);
  if (run === undefined) return undefined;
  return isInstalled(real)
    ? `It was installed without being built. Install a published version, or run ${run}.`
    : `It has not been built yet. Run ${run}.`;
}

/** `import` takes a name as it stands, where `require` would have completed it. */
export function forgottenExtension(failed: Attempt): Diagnosis | undefined {
  const { identifier, kind } = failed;
  const base = identifier.replace(/\/$/, '');
  if (base !== identifier && works(failed, base)) return misspelt(identifier, base, base);
  const required = kind === 'import' ? attempt({ ...failed, kind: 'require' }) : undefined;
  const main = required?.resolved && lastStep(required, 'main');
  const endings = ['.js', '.mjs', '.cjs', '.json', '.ts', '.mts', '.cts', '.node'];
  const meant = [
    ...(main
      ? [`${base}/${relative(realpathSync(dirname(main.manifest)), required.resolved as string).replaceAll(sep, '/')}`]
      : []),
    ...(base === identifier && !/(?:^|\/)\.\.?$/.test(base) ? endings.map((ending) => base + ending) : []),
    ...endings.map((ending) => `${base}/index${ending}`),
  ].find((spelling) => works(failed, spelling));
  if (meant === undefined) return undefined;

  const fix = `Write '${meant}'${kind === 'import' && meant.endsWith('.json') ? " with { type: 'json' }" : ''}.`;
  if (meant.startsWith(`${base}/`) && kind === 'import') {
    return {
      cause: 'folder-import',
      problem: `'${identifier}' is a folder, and import does not look inside a directory for an index or a "main".`,
      fix,
    };
  }
  const rule =
    kind === 'import'
      ? 'import adds none'
      : lastStep(failed, 'entry')
        ? 'a pattern in a manifest adds none'
        : 'require tries only .js, .json and .node';
  return { cause: 'missing-extension', problem: `The extension ${extname(meant)} is missing, and ${rule}.`, fix };
}

/** The last resort for a path, or for a subpath of a package that is installed. */
export function missingFile(failed: Attempt): Diagnosis | undefined {
  const { identifier } = failed;
  const path = wantedPath(failed);
  if (path === undefined) return undefined;
  const known = unbuiltAddon(path) ?? forgottenExtension(failed) ?? respelling(failed, path) ?? elsewhere(failed, path);
  if (known !== undefined) return known;

  const nearest = upFrom(path).find((above) => disk.kind(above) === 'directory') as string;
  const folder = brief(nearest) === '.' ? 'The working folder' : brief(nearest);
  const holds = `holds ${list(namesIn(nearest).filter((name) => name[0] !== '.')) || 'nothing'}.`;
  if (nearest === path) {
    const problem = `${folder} has no index.js and no "main". It ${holds}`;
    return { cause: 'no-entry', problem, fix: 'Name a file in it, or give it an entry.' };
  }
  const problem = `${brief(path)} does not exist.`;
  const owner = packageAround(nearest);
  const isOutput = owner !== undefined && BUILD_FOLDER.test(relative(owner, path).split(sep)[0] as string);
  const build = isOutput && nearest === owner ? buildCommand(owner) : undefined;
  if (build !== undefined) return { cause: 'not-built', problem, fix: build };
  return {
    cause: 'no-such-file',
    problem: `${problem} ${folder} ${holds}`,
    fix: `Create it, or correct '${identifier}'.`,
  };
}

function wantedPath(failed: Attempt): string | undefined {
  const { steps, identifier } = failed;
  const candidates = steps.filter((step) => step.step === 'candidate');
  if (isPath(identifier)) {
    // `import` refuses a path that ends in a slash without looking at it.
    return (
      candidates[0]?.path ??
      resolve(folderOf(failed), identifier.startsWith('file:') ? fileURLToPath(identifier) : identifier)
    );
  }
  const root = candidates.find(({ kind }) => kind === 'directory')?.path;
  return root && resolve(root, ...identifier.split('/').slice(identifier.startsWith('@') ? 2 : 1));
}

const stem = (name: string): string => name.replace(MODULE_EXTENSION, '');

/** Mends each name in the path that is missing with a near one from its folder, and the identifier to match. */
function respelling(failed: Attempt, path: string): Diagnosis | undefined {
  const missing = upFrom(path)
    .filter((above) => disk.kind(above) === 'missing')
    .reverse();
  const words = failed.identifier.split('/');
  let folder = dirname(missing[0] ?? path);
  let slip: [written: string, actual: string] | undefined;
  for (const written of missing.map((above) => basename(above))) {
    const names = namesIn(folder);
    const nearStem = nearNames(stem(written), names.map(stem))[0];
    const actual = names.includes(written)
      ? written
      : (names.find((name) => stem(name) === stem(written)) ??
        names.find((name) => stem(name) === nearStem) ??
        nearNames(written, names)[0]);
    if (actual === undefined) return undefined;
    if (actual !== written) {
      const place = words.findLastIndex((word) => word === written || word === stem(written));
      if (place === -1) return undefined;
      const isBare = words[place] === stem(written);
      slip ??= [words[place] as string, isBare ? stem(actual) : actual];
      // The extension stays off if it was left off and can be done without.
      words[place] = isBare && works(failed, words.with(place, stem(actual)).join('/')) ? stem(actual) : actual;
    }
    folder = join(folder, actual);
  }
  const meant = [words.join('/'), `${words.join('/')}/index.js`].find((spelling) => works(failed, spelling));
  return slip && meant ? misspelt(...slip, meant) : undefined;
}

/** A relative path that would be right from the working folder, or with another number of `../`. */
function elsewhere(failed: Attempt, path: string): Diagnosis | undefined {
  const { identifier } = failed;
  if (!identifier.startsWith('.')) return undefined;
  const here = folderOf(failed);
  const tail = identifier.replace(/^(?:\.\.?\/)+/, '');
  const top = upFrom(here).indexOf(packageAround(here) ?? here);
  const meant = [...upFrom(here).slice(0, top + 1), process.cwd()]
    .map((folder) => relative(here, join(folder, tail)).replaceAll(sep, '/'))
    .map((spelling) => (spelling.startsWith('../') ? spelling : `./${spelling}`))
    .find((spelling) => works(failed, spelling));
  if (meant === undefined) return undefined;
  const problem = `${brief(path)} does not exist. A relative path starts from the folder of the file that asks.`;
  return { cause: 'wrong-folder', problem, fix: `Write '${meant}'.` };
}
