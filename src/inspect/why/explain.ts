import { extname, isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { nodeMajor } from '../../host/version.js';
import type { Step } from '../../resolve/resolver.js';
import { unloadableAddon, wrappedAddon } from './addon-faults.js';
import { type Attempt, attempt, type Diagnosis, isPath, type Question, works } from './attempt.js';
import { kindOf, type ModuleKind } from './kind.js';
import { brokenManifest } from './manifest-faults.js';
import { notInMap } from './map-faults.js';
import { missingCoreModule, missingPackage } from './package-faults.js';
import { danglingLink, missingFile, missingTarget } from './path-faults.js';
import { beyondNode, tsconfigFault } from './typescript-faults.js';

const LONGEST_PATH = 4096;

/** What `why --json` prints. */
export interface Explanation extends Question {
  /** Whether it resolves, to something that this Node can open. */
  readonly ok: boolean;
  readonly steps: readonly Step[];
  readonly resolved?: string;
  readonly module?: ModuleKind;
  /** Node's own. */
  readonly error?: { readonly code: string | undefined; readonly message: string };
  /** Always there if it is not `ok`; otherwise something that is likely to fail next. */
  readonly diagnosis?: Diagnosis;
  readonly warnings: readonly string[];
}

export function explain(question: Question): Explanation {
  const tried = attempt(question);
  const { resolved, error } = tried;
  if (resolved === undefined) {
    const { code, message } = error as NonNullable<Attempt['error']>;
    return { ok: false, ...tried, error: { code, message }, diagnosis: diagnose(tried) };
  }
  const module = kindOf(tried, resolved);
  const fatal = module.format === 'addon' ? unloadableAddon(resolved) : undefined;
  const diagnosis =
    fatal ?? (isAbsolute(resolved) ? (nextHurdle(tried, resolved, module) ?? beyondNode(tried)) : undefined);
  return { ok: fatal === undefined, ...tried, error: undefined, module, diagnosis };
}

/** From the surest signs to the guesses. */
function diagnose(failed: Attempt): Diagnosis {
  return (
    missingCoreModule(failed) ??
    brokenManifest(failed) ??
    notInMap(failed) ??
    tsconfigFault(failed) ??
    malformed(failed) ??
    danglingLink(failed) ??
    missingTarget(failed) ??
    missingFile(failed) ??
    missingPackage(leadsToPackage(failed))
  );
}

function malformed(failed: Attempt): Diagnosis | undefined {
  const { identifier, kind, error } = failed;
  const cause = 'invalid-identifier';
  if (identifier.length > LONGEST_PATH) {
    return { cause, problem: 'It is longer than any path can be.', fix: 'Check how the identifier is put together.' };
  }
  if (kind === 'require' && identifier.startsWith('file:')) {
    return { cause, problem: 'require takes a path, not a URL.', fix: 'Convert it with fileURLToPath from node:url.' };
  }
  if (identifier.includes('\\') && (kind === 'import' || process.platform !== 'win32')) {
    const meant = isAbsolute(identifier) ? pathToFileURL(identifier).href : identifier.replaceAll('\\', '/');
    return { cause, problem: 'A backslash does not separate folders here.', fix: `Write '${meant}'.` };
  }
  if (kind === 'import' && isPath(identifier) && /[#?%]/.test(identifier)) {
    const meant = identifier.replace(/[#?%]/g, encodeURIComponent);
    if (works(failed, meant)) {
      return {
        cause,
        problem: 'To import a path is a URL, in which #, ? and % have meanings of their own.',
        fix: `Write '${meant}'.`,
      };
    }
  }
  if (/MODULE_NOT_FOUND|DIR_IMPORT/.test(error?.code ?? '')) return undefined;
  return { cause, problem: `${error?.message}.`, fix: 'Write a package name, or a path that begins with ./ or ../.' };
}

/** An entry of `imports` may name a package, and then that is the one that is missing. */
function leadsToPackage(failed: Attempt): Attempt {
  const core = failed.steps.findLast((step) => step.step === 'core');
  return { ...failed, identifier: core?.name ?? failed.identifier };
}

function nextHurdle({ identifier, kind }: Attempt, resolved: string, { format }: ModuleKind): Diagnosis | undefined {
  if (format === 'unknown') {
    const problem = `import knows no ${extname(resolved)} files.`;
    return { cause: 'unknown-extension', problem, fix: 'Read it with node:fs, or register a hook that loads it.' };
  }
  if (format === 'addon' && kind === 'import' && nodeMajor < 26) {
    const fix = `Use \`createRequire(import.meta.url)('${identifier}')\`, with createRequire from node:module.`;
    return { cause: 'unknown-extension', problem: 'Before Node 26, import takes no addons.', fix };
  }
  if (format === 'json' && kind === 'import') {
    const problem = 'To import JSON, the statement must say that it is JSON.';
    return { cause: 'needs-attribute', problem, fix: `Write: import data from '${identifier}' with { type: 'json' }` };
  }
  return isPath(identifier) || format === 'addon' ? undefined : wrappedAddon(resolved);
}
