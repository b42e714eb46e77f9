import { constants, createContext, Script } from 'node:vm';
import { Store, shortHash } from '../image/store.js';

/** The loader's bundles are each one function of these, since its realm has nothing of Node's. */
export type Bundle = (require: (id: string) => unknown, process: unknown, Buffer: unknown, URL: unknown) => unknown;

/** Frames with this name count as Node's own, for Node's checks of who is calling and for tools that tidy stacks. */
export const FRAME_NAME = 'node:internal/corelode';

/** V8's code for the loader's main bundle, as it was found in the store. */
export interface LoaderCode {
  readonly script: Script;
  readonly name: string;
  readonly key: string;
  /** A bit for each way through the loader that had run when the code was saved. */
  readonly covered: number;
}

/**
 * Evaluates the loader's main bundle in a realm of its own, where nothing that a program does to built-in prototypes
 * can reach it. `key` names the text and the Node build. `embedded` is code for it that the caller has checked.
 */
export function evaluateLoader<T>(text: string, key: string, embedded?: Uint8Array): { loader: T; code: LoaderCode } {
  const { execArgv, env } = process;
  const fullKey = `${key} ${execArgv.filter((arg) => arg.startsWith('--')).join(' ')} ${env.NODE_OPTIONS ?? ''}`;
  const name = `loader-${shortHash(fullKey)}.code`;
  const saved = embedded ? { covered: -1, code: embedded } : readCode(name, fullKey);
  const script = new Script(text, { filename: FRAME_NAME, cachedData: saved?.code });
  const bundle = script.runInContext(createContext(constants.DONT_CONTEXTIFY)) as Bundle;
  const covered = script.cachedDataRejected ? 0 : (saved?.covered ?? 0);
  return {
    loader: bundle(process.getBuiltinModule, process, Buffer, URL) as T,
    code: { script, name, key: fullKey, covered },
  };
}

/**
 * The file is a byte of `covered`, the key, and the code twice. Comparing two copies finds damage as a checksum does,
 * and needs no module that Node has not loaded already.
 */
function readCode(name: string, key: string): { covered: number; code: Uint8Array } | undefined {
  const file = Store.usual()?.open(name);
  if (file === undefined) return undefined;
  const bytes = Buffer.allocUnsafeSlow(Math.min(file.size, 2 ** 24));
  const isWhole = file.read(bytes, bytes.length, 0);
  file.close();
  const start = 1 + Buffer.byteLength(key);
  const middle = (start + bytes.length) / 2;
  const code = bytes.subarray(start, middle);
  const isSound = isWhole && bytes.toString('utf8', 1, start) === key && code.equals(bytes.subarray(middle));
  return isSound && code.length > 0 ? { covered: bytes[0] as number, code } : undefined;
}

export function writeCode(store: Store, { script, name, key }: LoaderCode, covered: number): void {
  const code = script.createCachedData();
  const parts = [Uint8Array.of(covered), Buffer.from(key), code, code];
  store.replace(name, (file) => parts.map((part) => file.append(part))).close();
}
