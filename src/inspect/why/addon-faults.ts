import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { abiOf, foreignPlatformOf } from '../../host/addon-target.js';
import { builtin } from '../../host/builtin.js';
import { manifestIn } from '../manifests.js';
import type { Diagnosis } from './attempt.js';
import { brief, command, has, isInstalled, managerAt, namesIn, packageAround, projectOf } from './places.js';

const OPEN = `try { process.dlopen({ exports: {} }, process.argv[1]); } catch (error) {
  if (error.code === 'ERR_DLOPEN_FAILED') require('fs').writeSync(3, error.message);
}
process.exit();`;

/** For a `path` that is missing: whether it is an addon that a build would make. */
export function unbuiltAddon(path: string): Diagnosis | undefined {
  const folder = packageAround(path);
  const isBuildOutput = /[/\\]build[/\\](?:Release|Debug)[/\\]/.test(path);
  if (folder === undefined || !(isBuildOutput || (path.endsWith('.node') && has(folder, 'binding.gyp'))))
    return undefined;
  return { cause: 'addon-not-built', problem: `The addon ${brief(path)} has not been built.`, fix: rebuild(path) };
}

/** For the entry of a package that wraps an addon, which most find at run time in one of a few usual folders. */
export function wrappedAddon(entry: string): Diagnosis | undefined {
  const folder = packageAround(entry);
  if (folder === undefined || !has(folder, 'binding.gyp')) return undefined;
  const release = join(folder, 'build/Release');
  const built = namesIn(release).find((name) => name.endsWith('.node'));
  if (built !== undefined) return foreignAddon(join(release, built));
  const mayBePrebuilt = ['prebuilds', 'lib/binding', 'build/Debug'].some((name) => has(folder, name));
  if (mayBePrebuilt || manifestIn(folder)?.optionalDependencies !== undefined) return undefined;
  return {
    cause: 'addon-not-built',
    problem: `${brief(folder)} has a binding.gyp, but its addon has not been built.`,
    fix: rebuild(entry),
  };
}

/** Why this Node cannot load the addon at `path`. What its bytes do not tell, a child process finds by opening it. */
export function unloadableAddon(path: string): Diagnosis | undefined {
  const foreign = foreignAddon(path);
  if (foreign !== undefined) return foreign;
  const { spawnSync } = builtin('node:child_process');
  const { output, signal } = spawnSync(process.execPath, ['--input-type=commonjs', '--eval', OPEN, path], {
    encoding: 'utf8',
    env: { ...process.env, NODE_OPTIONS: undefined },
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    timeout: 10_000,
  });
  const complaint = output?.[3] || (signal && `opening it ended in ${signal}`);
  if (!complaint) return undefined;
  const abi = /NODE_MODULE_VERSION (\d+)/.exec(complaint)?.[1];
  if (abi !== undefined) return otherAbi(path, abi);
  const problem = `${brief(path)} cannot be loaded here: ${complaint.replace(`${path}: `, '').replace(/\s+/g, ' ')}`;
  return { cause: 'addon-unloadable', problem, fix: rebuild(path) };
}

function foreignAddon(path: string): Diagnosis | undefined {
  const bytes = readFileSync(path);
  const built = foreignPlatformOf(bytes);
  if (built !== undefined) {
    const problem = `${brief(path)} was built for another platform: ${built}, and this is ${process.platform} ${process.arch}.`;
    return { cause: 'addon-other-platform', problem, fix: rebuild(path) };
  }
  const abi = abiOf(bytes);
  return abi === undefined || abi === process.versions.modules ? undefined : otherAbi(path, abi);
}

function otherAbi(path: string, abi: string): Diagnosis {
  const problem = `${brief(path)} was built for another Node: its ABI (NODE_MODULE_VERSION) is ${abi}, and Node ${process.version} needs ${process.versions.modules}.`;
  return { cause: 'addon-other-abi', problem, fix: rebuild(path) };
}

function rebuild(path: string): string {
  const folder = packageAround(path) ?? projectOf(path);
  if (!isInstalled(folder)) return `Run ${command(['npx', 'node-gyp', 'rebuild'], folder)}.`;
  const name = String(manifestIn(folder)?.name ?? basename(folder));
  const run = `Run ${command([managerAt(folder) === 'pnpm' ? 'pnpm' : 'npm', 'rebuild', name], projectOf(folder))}`;
  return has(folder, 'binding.gyp')
    ? `${run}, with install scripts allowed.`
    : `${run}. If it comes prebuilt, delete node_modules and install again on this machine.`;
}
