import * as nodeFs from 'node:fs';
import Module from 'node:module';
import * as path from 'node:path';
import { fileURLToPath } from 'node:url';
import { CachedProbe } from '../files/cached-probe.js';
import type { FileSystem } from '../files/file-system.js';
import { Resolver } from '../resolve/resolver.js';
import { readTsconfig } from '../resolve/tsconfig.js';
import { resolveTypeScript } from '../resolve/typescript.js';
import { checkIdentifier, type PathOrUrl, pathOf, wrongType } from './arguments.js';

export type { FileSystem, PathOrUrl };

export interface ResolverOptions {
  /** Conditions for `exports` and `imports`, added to Node's own as by `--conditions`. */
  conditions?: readonly string[];
  /** The extensions to try wherever one is guessed. Node's are `.js`, `.json` and `.node`. */
  extensions?: readonly string[];
  /** Answer with the path as it was found, as `--preserve-symlinks` does, and not with its real path. */
  preserveSymlinks?: boolean;
  /**
   * Resolve as a TypeScript file does: with `paths` and `baseUrl`, with `./x.js` naming `x.ts`, and with extensions
   * guessed for `import` too. `true` takes the tsconfig.json nearest to each importer; a path takes that one for all.
   */
  tsconfig?: boolean | string;
  /** In place of `node:fs`. */
  fs?: FileSystem;
}

export interface ModuleResolver {
  /**
   * What `identifier` means in the file `from`, to `require` or to `import`: an absolute path, or a URL such as
   * `node:fs` for what is not a file. Throws Node's errors. `from` need not exist; end it with `/` to mean a folder.
   */
  resolve(identifier: string, from: PathOrUrl, kind?: 'require' | 'import'): string;
  /** The resolver remembers what it has seen. Tell it of a file or folder that changed, or of none to forget all. */
  forget(changed?: PathOrUrl): void;
}

/** Answers by identifier. Every file of a folder gets the same ones, unless a tsconfig tells them apart. */
interface Answers {
  require: Map<string, string> | undefined;
  import: Map<string, string> | undefined;
}

export function createResolver(options: ResolverOptions = {}): ModuleResolver {
  const { conditions, extensions, preserveSymlinks, tsconfig } = checked(options);
  const probe = new CachedProbe(options.fs ?? (nodeFs as FileSystem));
  const resolver = new Resolver({ probe, isCore: Module.isBuiltin, conditions, preserveSymlinks, globalPaths });
  const { locations } = resolver.context;
  resolver.context.remember();
  const tsconfigFile = typeof tsconfig === 'string' ? path.resolve(tsconfig) : undefined;
  const requireOptions = { extensions };
  const byFolder = new Map<string, Answers>();
  // Requests come in runs from one file.
  let lastFile = '';
  let answers: Answers | undefined;

  function absolute(name: PathOrUrl, role: string): string {
    const text = pathOf(name, role);
    const file = locations.normal(text);
    return text.endsWith('/') || text.endsWith(path.sep) ? locations.child(file, '') : file;
  }

  function answersFor(file: string): Answers {
    const key = tsconfig === true ? file : file.slice(0, file.lastIndexOf(path.sep) + 1);
    let shared = byFolder.get(key);
    if (shared === undefined) {
      shared = { require: undefined, import: undefined };
      byFolder.set(key, shared);
    }
    return shared;
  }

  function find(identifier: string, file: string, kind: 'require' | 'import'): string {
    checkIdentifier(identifier);
    const typed = tsconfig
      ? resolveTypeScript(resolver, probe, identifier, file, kind, {
          extensions,
          tsconfig: tsconfigFile === undefined ? undefined : readTsconfig(tsconfigFile, probe),
        })
      : undefined;
    if (kind === 'require') return typed ?? resolver.resolveRequire(identifier, file, requireOptions);
    const url = typed ?? resolver.resolveImport(identifier, locations.toUrl(file));
    return url.startsWith('file:') ? (locations.plainPath(url) ?? fileURLToPath(url)) : url;
  }

  return {
    resolve(identifier, from, kind = 'require') {
      if (kind !== 'require' && kind !== 'import') throw wrongType('The kind', "'require' or 'import'");
      if (from !== lastFile || answers === undefined) {
        lastFile = typeof from === 'string' && from[0] === '/' && path.sep === '/' ? from : absolute(from, '"from"');
        answers = answersFor(lastFile);
      }
      answers[kind] ??= new Map();
      const known = answers[kind];
      let answer = known.get(identifier);
      if (answer === undefined) {
        answer = find(identifier, lastFile, kind);
        known.set(identifier, answer);
      }
      return answer;
    },
    forget(changed) {
      probe.forget(changed === undefined ? undefined : path.resolve(absolute(changed, 'What changed')));
      resolver.context.remember();
      answers = undefined;
      byFolder.clear();
    },
  };
}

/** `NODE_PATH` and the global folders. */
function globalPaths(): readonly string[] {
  return (Module as unknown as { globalPaths: string[] }).globalPaths;
}

function checked(options: ResolverOptions): ResolverOptions {
  for (const name of ['conditions', 'extensions'] as const) {
    const list = options[name] ?? [];
    if (!Array.isArray(list) || list.some((item) => typeof item !== 'string')) {
      throw wrongType(`The option "${name}"`, 'an array of strings');
    }
  }
  return options;
}
