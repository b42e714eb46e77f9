import Module from 'node:module';
import { dirname, isAbsolute, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { disk } from '../../files/disk.js';
import { FilesProbe } from '../../files/probe.js';
import { codedError } from '../../host/errors.js';
import { Flags } from '../../host/flags.js';
import type { RequestKind } from '../../resolve/context.js';
import { Resolver, type Step } from '../../resolve/resolver.js';

export interface Question {
  readonly identifier: string;
  /** The real path of the file that asks, or of a folder with a separator at its end. */
  readonly from: string;
  readonly kind: RequestKind;
  /** Besides those that Node's own flags give. */
  readonly conditions: readonly string[];
}

/** One run of the resolver. */
export interface Attempt extends Question {
  readonly steps: readonly Step[];
  readonly warnings: readonly string[];
  /** A path, `node:name` or a `data:` URL. */
  readonly resolved?: string;
  readonly error?: Error & { code?: string };
}

/** What went wrong, and what to do. `cause` is for programs; the other two are sentences. */
export interface Diagnosis {
  readonly cause: string;
  readonly problem: string;
  readonly fix: string;
}

const flags = Flags.ofThread();
export const probe = new FilesProbe(disk);

export function resolverFor(conditions: readonly string[], steps: Step[] = [], warnings: string[] = []): Resolver {
  return new Resolver({
    probe,
    isCore: Module.isBuiltin,
    conditions: [...flags.values('--conditions'), ...conditions],
    addons: flags.state('addons'),
    preserveSymlinks: flags.state('preserve-symlinks'),
    globalPaths: () => (Module as unknown as { globalPaths: string[] }).globalPaths,
    warn: (message) => warnings.push(message),
    trace: (step) => steps.push(step),
  });
}

/** A TypeScript file asks by Corelode's wider rules, unless `asNode`. */
export function attempt({ identifier, from, kind, conditions }: Question, asNode = false): Attempt {
  const steps: Step[] = [];
  const warnings: string[] = [];
  const resolver = resolverFor(conditions, steps, warnings);
  const asked = { identifier, from, kind, conditions, steps, warnings };
  try {
    let found =
      isTypeScript(from) && !asNode
        ? typescript().resolveTypeScript(resolver, probe, identifier, from, kind)
        : undefined;
    if (found === undefined) {
      steps.length = 0;
      found =
        kind === 'require'
          ? resolver.resolveRequire(identifier, from)
          : resolver.resolveImport(identifier, pathToFileURL(from).href);
    }
    const resolved = kind === 'require' ? found : loadable(found);
    // Loading begins by reading the file's "type", and a broken manifest fails there.
    if (isAbsolute(resolved) && /\.[jt]sx?$/.test(resolved)) resolver.packageScope(resolved);
    return { ...asked, resolved };
  } catch (error) {
    const isUnknownCore = identifier.startsWith('node:');
    return {
      ...asked,
      error: isUnknownCore
        ? codedError('ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${identifier}`)
        : (error as Error),
    };
  }
}

export function typescript(): typeof import('./typescript.js') {
  return module.require('../inspect/typescript.cjs');
}

export function isTypeScript(file: string): boolean {
  return /\.(?:[cm]?ts|[jt]sx)$/.test(file);
}

/** To `import` any URL resolves, and one that leads nowhere fails a moment later. To a user that is the same thing. */
function loadable(url: string): string {
  if (url.startsWith('file:')) return fileURLToPath(url);
  if (url.startsWith('data:') || Module.isBuiltin(url)) return url;
  throw codedError('ERR_UNSUPPORTED_ESM_URL_SCHEME', `Node imports only file:, data: and node: URLs, not ${url}`);
}

/** Whether the same file would get somewhere with another identifier. Every respelling is tried before it is offered. */
export function works(question: Question, identifier: string): boolean {
  return attempt({ ...question, identifier }).resolved !== undefined;
}

export function lastStep<Name extends Step['step']>(
  { steps }: Attempt,
  name: Name,
): Extract<Step, { step: Name }> | undefined {
  return steps.findLast((step): step is Extract<Step, { step: Name }> => step.step === name);
}

export function folderOf({ from }: Question): string {
  return dirname(from.endsWith(sep) ? `${from}.` : from);
}

export function isPath(identifier: string): boolean {
  return /^(?:\.\.?(?:[/\\]|$)|[/\\]|[a-z]:[/\\]|file:)/i.test(identifier);
}

export function packageNameOf(identifier: string): string {
  return identifier.split('/', identifier.startsWith('@') ? 2 : 1).join('/');
}
