import { basename, join } from 'node:path';
import { codeOf, plainError } from '../../host/errors.js';
import type { Extractor } from './extract.js';
import { wrap } from './intercept.js';
import { type Mount, packedPath } from './mount.js';

const ELF_MACHINES: Record<number, string> = {
  3: 'ia32',
  21: 'ppc64',
  22: 's390x',
  40: 'arm',
  62: 'x64',
  183: 'arm64',
  243: 'riscv64',
};
const MACH_MACHINES: Record<number, string> = { 7: 'x64', 12: 'arm64' };

/**
 * Lets `process.dlopen` open packed addons. The system finds an addon's shared libraries by their places beside it, so
 * `libraries`, the pack's own and the links that lead to them, are extracted with it.
 */
export function coverAddons(mount: Mount, extractor: Extractor, libraries: readonly string[]): void {
  const { files } = mount;
  wrap(process, 'dlopen', (original, self, args) => {
    const path = packedPath(files, args[1]);
    if (path === undefined || files.kind(path) !== 'file') return Reflect.apply(original, self, args);
    const root = extractor.extractAll([path, ...libraries.map((library) => join(files.root, library))]);
    args[1] = root + path.slice(files.root.length);
    try {
      return Reflect.apply(original, self, args);
    } catch (error) {
      throw codeOf(error) === 'ERR_DLOPEN_FAILED' ? explained(error as Error, path, files.readBytes(path)) : error;
    }
  });
}

function explained(error: Error, path: string, bytes: Buffer): Error {
  const here = `${process.platform}-${process.arch}`;
  const platform = platformOf(bytes);
  const abi = /NODE_MODULE_VERSION (\d+)/.exec(error.message)?.[1] ?? abiOf(bytes);
  let problem: string;
  if (platform !== undefined && !here.startsWith(platform)) {
    problem = `was built for the platform ${platform}, and this is ${here}. Run "npm rebuild" on ${here}`;
  } else if (abi !== undefined && abi !== process.versions.modules) {
    const needed = `Node ${process.version} needs ABI ${process.versions.modules}`;
    problem = `was built for Node ABI ${abi}, and ${needed}. Run "npm rebuild" with this Node`;
  } else {
    problem = `could not be loaded on ${here} with Node ${process.version}. Run "npm rebuild" on a system like this one`;
  }
  const message = `The packed addon ${basename(path)} (${path}) ${problem}, then pack again.\n${error.message}`;
  return plainError('ERR_DLOPEN_FAILED', message);
}

function platformOf(bytes: Buffer): string | undefined {
  const magic = bytes.toString('latin1', 0, 4);
  if (bytes.length < 20) return undefined;
  if (magic === '\x7fELF') return `linux-${ELF_MACHINES[bytes.readUInt16LE(18)] ?? 'other'}`;
  if (magic === '\xcf\xfa\xed\xfe') return `darwin-${MACH_MACHINES[bytes.readUInt8(4)] ?? 'other'}`;
  if (magic === '\xca\xfe\xba\xbe') return 'darwin';
  return magic.startsWith('MZ') ? 'win32' : undefined;
}

/** An addon that is not written to Node-API may name its ABI in the symbol that Node looks for. */
function abiOf(bytes: Buffer): string | undefined {
  return /\bnode_register_module_v(\d+)/.exec(bytes.toString('latin1'))?.[1];
}
