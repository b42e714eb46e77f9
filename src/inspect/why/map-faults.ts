// Failures in a manifest's `exports` or `imports`.
import { dirname } from 'node:path';
import { manifestIn } from '../manifests.js';
import { list } from '../words.js';
import { type Attempt, attempt, type Diagnosis, lastStep, works } from './attempt.js';
import { brief } from './places.js';
import { nearNames } from './spelling.js';

const MOST_KEYS = 30;

export function notInMap(failed: Attempt): Diagnosis | undefined {
  const { identifier, kind, error, steps } = failed;
  const entry = lastStep(failed, 'entry');
  if (entry === undefined && identifier.startsWith('#') && error?.code !== 'ERR_INVALID_MODULE_SPECIFIER') {
    const problem =
      'A name that begins with # needs an "imports" field in the nearest package.json, and there is none.';
    return { cause: 'not-in-imports', problem, fix: `Add "imports": { "${identifier}": "./the/file.js" } to it.` };
  }
  const isRefused = error?.code === 'ERR_PACKAGE_PATH_NOT_EXPORTED' || error?.code === 'ERR_PACKAGE_IMPORT_NOT_DEFINED';
  if (entry === undefined || !isRefused) return undefined;

  const { field, subpath, key, manifest } = entry;
  const place = `"${field}" in ${brief(manifest)}`;
  const after = steps.slice(steps.indexOf(entry));
  const skipped = after.flatMap((step) => (step.step === 'condition' && !step.matched ? [step.name] : []));
  const other = kind === 'require' ? 'import' : 'require';
  if (key !== undefined && lastStep(attempt({ ...failed, kind: other }), 'target')?.target) {
    const fix =
      other === 'import'
        ? `Use \`await import('${identifier}')\`, or an import statement in an ES module.`
        : `Use \`createRequire(import.meta.url)('${identifier}')\`, with createRequire from node:module.`;
    return { cause: `${other}-only`, problem: `${place} offers "${subpath}" only for ${other}, not for ${kind}.`, fix };
  }
  if (skipped.length > 0 && lastStep(failed, 'target')?.target !== null) {
    const usable = skipped.find(
      (name) => name !== 'types' && works({ ...failed, conditions: [...failed.conditions, name] }, identifier),
    );
    return {
      cause: 'no-condition',
      problem: `${place} offers "${subpath}" only under conditions that do not hold here: ${list([...new Set(skipped)])}.`,
      fix: usable
        ? `If that build is meant for you, run Node with --conditions=${usable}.`
        : 'It has nothing for Node to run. If you want only its types, write `import type`.',
    };
  }

  const name = identifier.slice(0, identifier.length - subpath.length + 1);
  const spell = (path: string): string => (field === 'exports' ? name + path.slice(1) : path);
  const map = Object(manifestIn(dirname(manifest))?.[field]);
  const offered = entry.keys.filter((candidate) => map[candidate] !== null);
  const bare = subpath.replace(/(?:\/index)?(?:\.[cm]?js|\.json)$|\/$/, '');
  const near = nearNames(subpath, offered).find((path) => works(failed, spell(path)));
  const respelt = [bare, `${bare}.js`, `./${bare.split('/').at(-1)}`].find((path) => works(failed, spell(path)));
  const meant = respelt ?? near;
  const problem =
    key === undefined
      ? `"${subpath}" is not ${field === 'exports' ? 'exported' : 'defined'} by ${place}.`
      : `"${subpath}" is not exported: ${place} withholds it by mapping "${key}" to null.`;
  return {
    cause: field === 'exports' ? 'not-exported' : 'not-in-imports',
    problem: `${problem} It offers ${
      list(
        offered.map((path) => `"${path}"`),
        MOST_KEYS,
      ) || 'nothing'
    }.`,
    fix: meant ? `Write '${spell(meant)}'.` : `Use one of those, or have "${subpath}" added there.`,
  };
}
