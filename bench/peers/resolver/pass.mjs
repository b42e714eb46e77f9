// Usage: node pass.mjs <resolver> <requests file>. Prints the times of a first and of a repeated pass, and the answers.
import fs from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const require = createRequire(import.meta.url);
const settings = (kind) => ({
  conditionNames: ['node', 'node-addons', 'module-sync', kind],
  extensions: ['.js', '.json', '.node'],
  fullySpecified: kind === 'import',
});

/** Each loads its package, untimed, and returns what makes a resolver. Core modules are left out for all alike. */
const RESOLVERS = {
  corelode() {
    const { createResolver } = require('../../../dist/library/index.cjs');
    return () => {
      const resolver = createResolver();
      return ({ kind, identifier, file }) => resolver.resolve(identifier, file, kind);
    };
  },
  'oxc-resolver'() {
    const { ResolverFactory } = require('oxc-resolver');
    return () => {
      const first = new ResolverFactory(settings('require'));
      const resolvers = { require: first, import: first.cloneWithOptions(settings('import')) };
      return ({ kind, identifier, folder }) => resolvers[kind].sync(folder, identifier).path;
    };
  },
  'enhanced-resolve'() {
    const { CachedInputFileSystem, create } = require('enhanced-resolve');
    return () => {
      const fileSystem = new CachedInputFileSystem(fs, 60_000);
      const resolverFor = (kind) => create.sync({ ...settings(kind), fileSystem });
      const resolvers = { require: resolverFor('require'), import: resolverFor('import') };
      return ({ kind, identifier, folder }) => resolvers[kind](folder, identifier);
    };
  },
  node() {
    for (const request of requests) request.require = createRequire(request.file);
    return () => (request) =>
      request.kind === 'require'
        ? request.require.resolve(request.identifier)
        : fileURLToPath(import.meta.resolve(request.identifier, pathToFileURL(request.file).href));
  },
};

const [name, list] = process.argv.slice(2);
const requests = fs
  .readFileSync(list, 'utf8')
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line))
  .filter(([, identifier]) => !isBuiltin(identifier))
  .map(([kind, identifier, file]) => ({ kind, identifier, file, folder: dirname(file) }));

function pass(resolve) {
  return requests.map((request) => {
    try {
      return resolve(request) ?? null;
    } catch {
      return null;
    }
  });
}

const create = RESOLVERS[name]();
let started = performance.now();
const resolve = create();
const answers = pass(resolve);
const firstMs = performance.now() - started;

const REPEATS = 5;
started = performance.now();
for (let count = 0; count < REPEATS; count++) pass(resolve);
console.log(JSON.stringify({ firstMs, repeatMs: (performance.now() - started) / REPEATS, answers }));
