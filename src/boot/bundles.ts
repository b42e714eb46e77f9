import { constants, createContext, Script } from 'node:vm';
import { checksum } from '../image/checksum.js';
import { Store, shortHash } from '../image/store.js';

/** The loader's bundles are each one function of these, since its realm has nothing of Node's. */
export type Bundle = (require: (id: string) => unknown, process: unknown, Buffer: unknown, URL: unknown) => unknown;

/** Frames with this name count as Node's own, for Node's checks of who is calling and for tools that tidy stacks. */
export const FRAME_NAME = 'node:internal/corelode';

/** One of the loader's bundles, with V8's code for it as that was found in the store. */
export interface LoaderCode {
  readonly script: Script;
  readonly name: string;
  readonly key: string;
  /** That of the saved code, or 0 if there was none that V8 took. */
  readonly length: number;
}

/**
 * Evaluates the loader's main bundle in a realm of its own, where nothing that a program does to built-in prototypes
 * can reach it. `key` names the text and the Node build. `embedded` is code for it that the caller has checked.
 */
export function evaluateLoader<T>(text: string, key: string, embedded?: Uint8Array): { loader: T; code: LoaderCode } {
  const { execArgv, env } = process;
  const setting = `${key} ${execArgv.filter((arg) => arg.startsWith('--')).join(' ')} ${env.NODE_OPTIONS ?? ''}`;
  const code = restoreCode(Store.usual(), text, FRAME_NAME, setting, embedded);
  const bundle = code.script.runInContext(createContext(constants.DONT_CONTEXTIFY)) as Bundle;
  return { loader: bundle(process.getBuiltinModule, process, Buffer, URL) as T, code };
}

/** `setting` names the text, the Node build and its flags. */
export function restoreCode(
  store: Store | undefined,
  text: string,
  filename: string,
  setting: string,
  embedded?: Uint8Array,
): LoaderCode {
  // V8 copies code that does not start on a multiple of eight bytes.
  const key = setting.padEnd(setting.length + (-(HEADER + setting.length) & 7));
  const name = `loader-${shortHash(key)}.code`;
  const saved = embedded ?? readCode(store, name, key);
  const script = new Script(text, { filename, cachedData: saved });
  return { script, name, key, length: script.cachedDataRejected ? 0 : (saved?.length ?? 0) };
}

/** The file is a checksum of the rest, the key, and the code. */
const HEADER = 4;

function readCode(store: Store | undefined, name: string, key: string): Uint8Array | undefined {
  const file = store?.open(name);
  if (file === undefined) return undefined;
  const bytes = Buffer.allocUnsafeSlow(Math.min(file.size, 2 ** 24));
  const start = HEADER + Buffer.byteLength(key);
  const isWhole = bytes.length > start && file.read(bytes, bytes.length, 0);
  file.close();
  const isSound =
    isWhole &&
    bytes.readUInt32LE(0) === checksum(bytes.subarray(HEADER)) &&
    bytes.toString('utf8', HEADER, start) === key;
  return isSound ? bytes.subarray(start) : undefined;
}

/** The code covers what was restored and what has run since, so it is written only if it has grown. */
export function writeCode(store: Store, { script, name, key, length }: LoaderCode): void {
  const code = script.createCachedData();
  if (code.length <= length) return;
  const bytes = Buffer.concat([new Uint8Array(HEADER), Buffer.from(key), code]);
  bytes.writeUInt32LE(checksum(bytes.subarray(HEADER)));
  store.replace(name, (file) => file.append(bytes)).close();
}
