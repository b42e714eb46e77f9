// Failures where no module path holds a package of that name.
import { builtinModules, isBuiltin } from 'node:module';
import { basename, dirname, join, sep } from 'node:path';
import { nodeModulePaths } from '../../resolve/module-paths.js';
import { manifestIn } from '../manifests.js';
import { list } from '../words.js';
import { type Attempt, attempt, type Diagnosis, folderOf, packageNameOf, works } from './attempt.js';
import {
  brief,
  command,
  entriesIn,
  has,
  isInstalled,
  managerAt,
  namesIn,
  packageAround,
  projectOf,
  upFrom,
} from './places.js';
import { misspelt, nearNames } from './spelling.js';

const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];
const VALID_NAME = /^(?:@[\w~-][\w.~-]*\/)?\w[\w.~-]*$/;
/** The search for a package elsewhere in the project goes this deep, and gives up after this many folders. */
const WORKSPACE_DEPTH = 3;
const MOST_FOLDERS = 1000;

export function missingCoreModule(failed: Attempt): Diagnosis | undefined {
  const { identifier } = failed;
  const prefix = identifier.startsWith('node:') ? 'node:' : '';
  const name = identifier.slice(prefix.length);
  const isInCore =
    /\/./.test(name) &&
    isBuiltin(packageNameOf(name)) &&
    !failed.steps.some((step) => step.step === 'candidate' && step.kind === 'directory');
  if (prefix === '' && !isInCore) return undefined;
  const [near] = nearNames(name, [...builtinModules.map((core) => core.replace('node:', '')), 'test']);
  if (near !== undefined) return misspelt(identifier, prefix + near, prefix + near);
  const fix = works(failed, name) ? `Write '${name}'.` : 'Check the name, or run a version of Node that has it.';
  return { cause: 'no-such-core-module', problem: `Node ${process.version} has no core module called '${name}'.`, fix };
}

export function missingPackage(failed: Attempt): Diagnosis {
  const name = packageNameOf(failed.identifier);
  const here = folderOf(failed);
  const known =
    notInstalled(name, here) ??
    notAPackage(failed) ??
    installedElsewhere(name, here) ??
    nearPackage(failed, name, here);
  if (known !== undefined) return known;
  if (!VALID_NAME.test(name)) {
    const problem = `'${failed.identifier}' is neither a path nor the name of a package. Node knows nothing of a bundler's aliases.`;
    return {
      cause: 'invalid-identifier',
      problem,
      fix: 'Write a path that begins with ./ or ../, or map a #name under "imports" in package.json.',
    };
  }
  const problem = `${name} is not installed in any module path, and no package.json above declares it.`;
  return { cause: 'not-installed', problem, fix: `If that is the right name, run ${addCommand(name, here)}.` };
}

function addCommand(name: string, here: string): string {
  const manager = managerAt(here);
  return command([manager, manager === 'npm' ? 'install' : 'add', name], projectOf(here));
}

/** Every dependency that a manifest at or above `here` declares, nearest first. */
function declaredAbove(here: string): { name: string; field: string; folder: string }[] {
  return upFrom(here).flatMap((folder) => {
    const manifest = manifestIn(folder);
    return DEPENDENCY_FIELDS.flatMap((field) =>
      Object.keys(Object(manifest?.[field])).map((name) => ({ name, field, folder })),
    );
  });
}

function notInstalled(name: string, here: string): Diagnosis | undefined {
  const declared = declaredAbove(here).find((dependency) => dependency.name === name);
  if (declared === undefined) return undefined;
  const { field, folder } = declared;
  const manager = managerAt(folder);
  const problem = `${name} is declared under "${field}" in ${brief(join(folder, 'package.json'))}, but is not installed.`;
  if (upFrom(here).some((above) => has(above, '.pnp.cjs'))) {
    return {
      cause: 'declared-not-installed',
      problem,
      fix: "This project uses Yarn's Plug'n'Play, so start it with `yarn node`.",
    };
  }
  // Nobody installs these on a dependency's behalf.
  const isLeftToTheApp = isInstalled(folder) && (field === 'peerDependencies' || field === 'devDependencies');
  const run = isLeftToTheApp ? addCommand(name, here) : command([manager, 'install'], projectOf(folder));
  const caveat = {
    devDependencies: ' A production install leaves it out.',
    optionalDependencies: ' It is skipped on a platform that it does not support.',
  }[field];
  return { cause: 'declared-not-installed', problem, fix: `Run ${run}.${caveat ?? ''}` };
}

function notAPackage(failed: Attempt): Diagnosis | undefined {
  const { identifier, kind } = failed;
  if (isBuiltin(`node:${identifier}`)) {
    return {
      cause: 'missing-prefix',
      problem: `The core module ${identifier} is found only with its prefix.`,
      fix: `Write 'node:${identifier}'.`,
    };
  }
  const beside = [`./${identifier}`, `./${identifier}.js`, `./${identifier}/index.js`].find((spelling) =>
    works(failed, spelling),
  );
  if (beside !== undefined) {
    const problem = `'${identifier}' does not begin with ./, so it was looked for as a package and not beside the file that asks.`;
    return { cause: 'missing-dot', problem, fix: `Write '${beside}'.` };
  }
  const required = kind === 'import' ? attempt({ ...failed, kind: 'require' }).resolved : undefined;
  if (required === undefined) return undefined;
  const problem = `Only require finds ${brief(required)}: import takes no loose file from node_modules, and ignores NODE_PATH.`;
  return {
    cause: 'require-only',
    problem,
    fix: `Install it as a package: ${addCommand(packageNameOf(identifier), folderOf(failed))}.`,
  };
}

function installedElsewhere(name: string, here: string): Diagnosis | undefined {
  const top = topOfProject(here);
  const folders = projectFolders(top);
  const workspace = folders.find((folder) => manifestIn(folder)?.name === name);
  if (workspace !== undefined && workspace === packageAround(here)) {
    const problem = `${name} is the package that asks, and it can name itself only through "exports".`;
    return {
      cause: 'self-without-exports',
      problem,
      fix: `Add "exports" to ${brief(join(workspace, 'package.json'))}, or write a relative path.`,
    };
  }
  if (workspace !== undefined) {
    const problem = `${name} is the workspace package in ${brief(workspace)}, but it is not linked into a module path.`;
    const fix = `Add it to "dependencies" in ${brief(join(projectOf(here), 'package.json'))} and run ${command([managerAt(here), 'install'], top)}.`;
    return { cause: 'workspace-not-linked', problem, fix };
  }

  const installed = folders.flatMap((folder) => installedUnder(folder));
  const owners = [...folders, ...installed].filter((folder) => has(folder, `node_modules/${name}`));
  const fix = `Make it a dependency of your own: run ${addCommand(name, here)}.`;
  if (owners.length > 0) {
    // In pnpm's store a package sits in a folder named for itself, as well as in those of its importers.
    const others = owners.filter((folder) => !basename(folder).startsWith(`${name.replace('/', '+')}@`));
    const named = (others.length > 0 ? others : owners).map((folder) =>
      String(manifestIn(folder)?.name ?? basename(folder)),
    );
    const problem = `${name} is installed only for ${list(named, 3)}, in ${brief(join(owners[0] as string, 'node_modules'))}, which is not a module path from here.`;
    return { cause: 'installed-elsewhere', problem, fix };
  }
  const globalFolder = join(dirname(process.execPath), process.platform === 'win32' ? '' : '../lib', 'node_modules');
  if (!has(globalFolder, name)) return undefined;
  return {
    cause: 'installed-elsewhere',
    problem: `${name} is installed only globally, in ${globalFolder}, where Node does not look.`,
    fix,
  };
}

/** The root of the workspaces, or else the nearest folder where packages were installed. */
function topOfProject(here: string): string {
  const above = upFrom(projectOf(here)).filter((folder) => has(folder, 'package.json'));
  const root = above.find((folder) => has(folder, 'pnpm-workspace.yaml') || manifestIn(folder)?.workspaces);
  return root ?? above.find((folder) => has(folder, 'node_modules')) ?? above.at(-1) ?? projectOf(here);
}

/** The folders with a manifest at or below `top`. Workspaces are seldom nested, so one of them is not searched further. */
function projectFolders(top: string): string[] {
  const found = [top];
  const unread = new Map([[top, 0]]);
  for (const [folder, depth] of unread) {
    const entries = entriesIn(folder);
    const isPackage = depth > 0 && entries.some(({ name }) => name === 'package.json');
    if (isPackage) found.push(folder);
    if (isPackage || depth === WORKSPACE_DEPTH) continue;
    for (const entry of entries) {
      const isSearched = entry.isDirectory() && entry.name !== 'node_modules' && entry.name[0] !== '.';
      if (isSearched && unread.size < MOST_FOLDERS) unread.set(folder + sep + entry.name, depth + 1);
    }
  }
  return found;
}

const listed = new Map<string, string[]>();

function packagesIn(modulePath: string): string[] {
  const names =
    listed.get(modulePath) ??
    namesIn(modulePath)
      .filter((name) => name[0] !== '.')
      .flatMap((name) =>
        name[0] === '@' ? namesIn(modulePath + sep + name).map((inner) => `${name}/${inner}`) : [name],
      );
  listed.set(modulePath, names);
  return names;
}

/** The folders below a project's `node_modules` that can have one of their own, in npm's layout or pnpm's. */
function installedUnder(folder: string): string[] {
  const modulePath = join(folder, 'node_modules');
  const store = namesIn(join(modulePath, '.pnpm')).map((name) => `.pnpm${sep}${name}`);
  return [...packagesIn(modulePath), ...store].map((name) => modulePath + sep + name);
}

function nearPackage(failed: Attempt, name: string, here: string): Diagnosis | undefined {
  const installed = nodeModulePaths(here).flatMap(packagesIn);
  const declared = declaredAbove(here).map((dependency) => dependency.name);
  const respell = (near: string): string => near + failed.identifier.slice(name.length);
  const near = nearNames(name, [...declared, ...builtinModules, ...installed]).find(
    (other) => declared.includes(other) || works(failed, respell(other)),
  );
  const scoped = declared.find((other) => other.endsWith(`/${name}`) && !other.startsWith('@types/'));
  const meant = near ?? scoped;
  if (meant === undefined) return undefined;
  const diagnosis = misspelt(name, meant, respell(meant));
  // Plenty of real packages are one letter from another.
  const orInstall =
    diagnosis.cause === 'misspelt' && VALID_NAME.test(name)
      ? ` If you did mean ${name}, run ${addCommand(name, here)}.`
      : '';
  return { ...diagnosis, fix: diagnosis.fix + orInstall };
}
