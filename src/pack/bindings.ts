import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { disk } from '../files/disk.js';
import { codedError } from '../host/errors.js';
import { plainEnvironment } from './executable.js';

/** The addon that `--binding name=path` means. A folder with a `binding.gyp` is built for the Node at `node`. */
export function addonFor(name: string, path: string, node: string): string {
  if (path.endsWith('.node') && disk.kind(path) === 'file') return path;
  if (disk.kind(join(path, 'binding.gyp')) !== 'file') {
    throw failure(name, `${path} is neither a .node file nor a folder with a binding.gyp.`);
  }
  // Official builds carry their headers, which spares node-gyp a download.
  const prefix = dirname(dirname(node));
  const headers = existsSync(join(prefix, 'include/node/node.h')) ? [`--nodedir=${prefix}`] : [];
  // Compilers write the paths of their sources into what they build.
  const anonymous = `-ffile-prefix-map='${prefix}'=node`;
  const env = plainEnvironment();
  const built = spawnSync(node, [nodeGyp(name, node), 'rebuild', '--loglevel=error', '--jobs=max', ...headers], {
    cwd: path,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    env: { ...env, CPPFLAGS: `${env.CPPFLAGS ?? ''} ${anonymous}` },
  });
  if (built.status !== 0) {
    throw failure(
      name,
      `node-gyp could not build ${path}. It needs Python and a C++ compiler.\n${built.stderr.trim()}`,
    );
  }
  const release = join(path, 'build', 'Release');
  const addons = readdirSync(release).filter((file) => file.endsWith('.node'));
  const addon = addons.length === 1 ? addons[0] : addons.find((file) => file === `${name}.node`);
  if (addon === undefined) {
    throw failure(name, `${path} builds ${addons.length} addons. Name the .node file in ${release} instead.`);
  }
  return join(release, addon);
}

/** The one inside npm, which is installed beside Node or is on the PATH. */
function nodeGyp(name: string, node: string): string {
  const folders = [node, process.execPath].map(dirname).concat(process.env.PATH?.split(delimiter) ?? []);
  const npms = folders.flatMap((folder) => [
    join(folder, '../lib/node_modules/npm'),
    join(folder, 'node_modules/npm'),
    ...(existsSync(join(folder, 'npm')) ? [join(realpathSync(join(folder, 'npm')), '../..')] : []),
  ]);
  const script = [
    process.env.npm_config_node_gyp,
    ...npms.map((npm) => join(npm, 'node_modules/node-gyp/bin/node-gyp.js')),
  ].find((path) => path && existsSync(path));
  if (!script) throw failure(name, 'node-gyp was not found. Install npm, or build the addon and name its .node file.');
  return script;
}

function failure(name: string, problem: string): Error {
  return codedError('ERR_CORELODE_PACK_BINDING', `--binding ${name}: ${problem}`);
}
