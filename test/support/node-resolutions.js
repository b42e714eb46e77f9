// A program: answers the requests on standard input with Node's resolver and with Corelode's, in one process.
// Needs --expose-internals, since `import.meta.resolve` hides the errors for missing files.
// Prints a list of `{ request, node, ours, cached }`.
import * as fs from 'node:fs';
import Module from 'node:module';
import { pathToFileURL } from 'node:url';
import { CachedProbe } from '../../build/files/cached-probe.js';
import { disk } from '../../build/files/disk.js';
import { FilesProbe } from '../../build/files/probe.js';
import { Resolver } from '../../build/resolve/resolver.js';

const { defaultResolve } = Module.createRequire(import.meta.url)('internal/modules/esm/resolve');

let warnings = [];
const warn = (message, type, code) => warnings.push(`${type} ${code} ${message}`);
process.emitWarning = warn;

function outcome(resolve) {
  warnings = [];
  try {
    return { answer: resolve(), warnings };
  } catch (error) {
    const { name, code, message, url, requireStack, requestPath } = error;
    return { name, code, message, url, requireStack, requestPath };
  }
}

const resolverOver = (probe) =>
  new Resolver({
    probe,
    warn,
    isCore: Module.isBuiltin,
    globalPaths: () => Module.globalPaths,
    conditions: process.execArgv.flatMap((flag) => /^--conditions=(.*)/.exec(flag)?.[1] ?? []),
    preserveSymlinks: process.execArgv.includes('--preserve-symlinks'),
  });
const resolvers = [resolverOver(new FilesProbe(disk)), resolverOver(new CachedProbe(fs))];
resolvers[1].context.remember();

const results = JSON.parse(fs.readFileSync(0, 'utf8')).map((request) => {
  const { kind, identifier, from, paths } = request;
  const url = pathToFileURL(from).href;
  // Node warns only when it has no remembered answer.
  Module._pathCache = Object.create(null);
  const node = outcome(() =>
    kind === 'import'
      ? defaultResolve(identifier, { parentURL: url }).url
      : Module.createRequire(from).resolve(identifier, { paths }).replace(/^fs$/, 'node:fs'),
  );
  const [ours, cached] = resolvers.map((resolver) =>
    outcome(() =>
      kind === 'import'
        ? resolver.resolveImport(identifier, url)
        : resolver.resolveRequire(identifier, from, { paths }),
    ),
  );
  return { request, node, ours, cached };
});
console.log(JSON.stringify(results));
