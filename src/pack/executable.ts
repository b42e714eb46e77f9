import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codedError } from '../host/errors.js';
import { executableMain, MAGIC, payloadPointer } from './container.js';
import { isElf, withNote } from './elf.js';

const RESOURCE = 'NODE_SEA_BLOB';
// Joined at run time, so that a pack of Corelode itself does not hold a second fuse.
const FUSE = ['NODE_SEA_FUSE', 'fce680ab2cc467b6e072b8b5df1996b2'].join('_');

/** A Node binary that can become a single executable. */
export class NodeBinary {
  readonly path: string;
  readonly version: string;
  readonly #bytes: Buffer;
  readonly #fuse: number;

  constructor(given: string) {
    const asked = spawnSync(given, ['-p', 'JSON.stringify([process.version, process.execPath])'], {
      encoding: 'utf8',
      env: plainEnvironment(),
      stdio: ['ignore', 'pipe', 'ignore'],
      timeout: 30_000,
    });
    if (!/^\["v\d.*\]\s*$/.test(asked.stdout ?? '')) {
      const cause = asked.error ? ` (${asked.error.message})` : '';
      throw unfit(given, `it does not run as Node on this machine${cause}`);
    }
    // What was named may be a version manager's shim.
    [this.version, this.path] = JSON.parse(asked.stdout) as [string, string];
    const [major = 0, minor = 0] = this.version.slice(1).split('.').map(Number);
    if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19))) {
      throw unfit(given, `it is Node ${this.version}, and a pack needs 20.19, 22.12 or later`);
    }
    this.#bytes = readFileSync(this.path);
    this.#fuse = this.#bytes.indexOf(`${FUSE}:0`);
    if (this.#fuse === -1) {
      throw unfit(given, 'it has no support for single executables, as when Node is built as a shared library');
    }
  }

  /** Writes this Node, with a pack's payload in it, to `output`. `scratch` is an empty folder. */
  async writeWith(payload: Buffer, output: string, scratch: string): Promise<void> {
    const blob = this.#blob(scratch);
    const resource = Buffer.concat([blob, payload]);
    const pointAt = (bytes: Buffer, blobAt: number, resourceAt: number): void => {
      bytes.write(payloadPointer(resourceAt + blob.length), bytes.indexOf(payloadPointer(0), blobAt), 'latin1');
    };
    if (isElf(this.#bytes)) {
      // postject takes several seconds over an ELF file of this size.
      const { parts, noteAt } = withNote(this.#bytes, RESOURCE, resource);
      pointAt(resource, 0, noteAt);
      this.#bytes.write('1', this.#fuse + FUSE.length + 1);
      for (const [index, part] of parts.entries()) writeFileSync(output, part, { flag: index === 0 ? 'w' : 'a' });
      return;
    }
    const { inject } = await import('postject');
    writeFileSync(output, this.#bytes);
    if (process.platform === 'darwin') execFileSync('codesign', ['--remove-signature', output]);
    await inject(output, RESOURCE, resource, { sentinelFuse: FUSE, machoSegmentName: 'NODE_SEA' });
    const bytes = readFileSync(output);
    const at = bytes.indexOf(resource.subarray(0, blob.length + MAGIC.length));
    pointAt(bytes, at, at);
    writeFileSync(output, bytes);
    if (process.platform === 'darwin') execFileSync('codesign', ['--sign', '-', output]);
  }

  /** The blob's format changes between releases, so this Node writes its own. It records the main script's name. */
  #blob(cwd: string): Buffer {
    const config = { main: 'corelode.cjs', output: 'blob', disableExperimentalSEAWarning: true };
    writeFileSync(join(cwd, config.main), executableMain());
    writeFileSync(join(cwd, 'sea.json'), JSON.stringify(config));
    const made = spawnSync(this.path, ['--experimental-sea-config', 'sea.json'], { cwd, env: plainEnvironment() });
    if (made.status !== 0) throw unfit(this.path, `it could not prepare one: ${made.stderr.toString().trim()}`);
    return readFileSync(join(cwd, config.output));
  }
}

/** For a Node that does a job of the packer's, which the user's preloads have no part in. */
export function plainEnvironment(): NodeJS.ProcessEnv {
  return { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined, NODE_V8_COVERAGE: undefined };
}

function unfit(node: string, reason: string): Error {
  const fix = 'Give --node an official build for this platform, from nodejs.org.';
  return codedError('ERR_CORELODE_PACK_NODE', `${node} cannot become an executable: ${reason}. ${fix}`);
}
