// For Jest's `resolver` setting.
import * as fs from 'node:fs';
import { isBuiltin } from 'node:module';
import * as path from 'node:path';
import { fileURLToPath } from 'node:url';
import { CachedProbe } from '../files/cached-probe.js';
import { lookupPaths, moduleNotFound, nodeModulePaths } from '../resolve/module-paths.js';
import { NODE_EXTENSIONS } from '../resolve/require.js';
import { Resolver } from '../resolve/resolver.js';
import { withShortMemory } from './short-memory.js';

export interface JestResolverOptions {
  basedir: string;
  conditions?: readonly string[];
  extensions?: readonly string[];
  moduleDirectory?: readonly string[];
  paths?: readonly string[];
}

const remembering = withShortMemory(() => ({ probe: new CachedProbe(fs), resolvers: new Map<string, Resolver>() }));

/** Jest guesses extensions for `import` as well, so both kinds follow the rules of `require`, with Jest's conditions. */
export function sync(identifier: string, options: JestResolverOptions): string {
  if (isBuiltin(identifier)) return identifier;
  const request = identifier.startsWith('file:') ? fileURLToPath(identifier) : identifier;
  const { conditions = ['require', 'node'], extensions = NODE_EXTENSIONS } = options;
  const from = path.resolve(options.basedir, '[jest]');
  const paths = lookupPaths(request, from, modulePaths(options), options.paths ?? []);
  return remembering(({ probe, resolvers }) => {
    const key = conditions.join();
    const resolver = resolvers.get(key) ?? new Resolver({ probe, isCore: isBuiltin, onlyConditions: conditions });
    resolvers.set(key, resolver);
    const found = resolver.resolveOwn(request, from) ?? resolver.findPath(request, paths, extensions, false);
    if (found === undefined) throw moduleNotFound(identifier, []);
    return found;
  });
}

function modulePaths({ basedir, moduleDirectory = ['node_modules'] }: JestResolverOptions): string[] {
  return nodeModulePaths(basedir).flatMap((folder) => moduleDirectory.map((name) => path.resolve(folder, '..', name)));
}
