import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { dirname, isAbsolute, relative, sep } from 'node:path';
import { shellWord } from '../words.js';

const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'package-lock.json': 'npm' };

/** A path as short as it can be without becoming a riddle: from the working folder if it is inside. */
export function brief(path: string): string {
  if (!isAbsolute(path)) return path;
  const inside = relative(process.cwd(), path);
  return inside.split(sep)[0] === '..' ? path : inside || '.';
}

/** A path and each folder above it, nearest first. */
export function upFrom(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [path] : [path, ...upFrom(parent)];
}

export function has(folder: string, name: string): boolean {
  return existsSync(folder + sep + name);
}

/** Nothing, where there is no folder to read. */
export function entriesIn(folder: string): Dirent[] {
  try {
    // Asking first is many times cheaper than the error.
    return existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  } catch {
    return [];
  }
}

export function namesIn(folder: string): string[] {
  return entriesIn(folder)
    .map(({ name }) => name)
    .sort();
}

/** The folder of the package that holds `path`. */
export function packageAround(path: string): string | undefined {
  return upFrom(path).find((folder) => has(folder, 'package.json'));
}

export function isInstalled(path: string): boolean {
  return path.split(sep).includes('node_modules');
}

/** The folder to run a package manager in, for a path that may be deep inside an installed package. */
export function projectOf(path: string): string {
  const outside = path.split(`${sep}node_modules${sep}`)[0] as string;
  return packageAround(outside) ?? outside;
}

/** The package manager in use there, going by the nearest lock file. */
export function managerAt(path: string): string {
  for (const folder of upFrom(projectOf(path))) {
    for (const [name, manager] of Object.entries(LOCK_FILES)) if (has(folder, name)) return manager;
  }
  return 'npm';
}

/** "`npm install`", followed by the folder unless that is the working one. */
export function command(words: readonly string[], folder: string): string {
  return `\`${words.map(shellWord).join(' ')}\`${brief(folder) === '.' ? '' : ` in ${brief(folder)}`}`;
}
