import { readFileSync } from 'node:fs';
import { basename } from 'node:path';

const SECRET_NAMES = [
  /^\.env(?!.*\.(?:example|sample|template|dist|defaults|schema)$)(?:$|[.-]|rc$)/,
  /.\.env$/,
  /^\.(?:git|hg|svn|ssh|aws|gnupg|npmrc|yarnrc|yarnrc\.yml|netrc|pgpass|git-credentials)$/,
  /^id_(?:rsa|dsa|ecdsa|ed25519)$/,
  /\.(?:p12|pfx|jks|keystore|ppk)$/,
];

// A header alone is not a key: parsers and their documentation hold it too.
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----/;
const KEY_WITH_BODY = new RegExp(`${PRIVATE_KEY.source}(?:\\s|\\\\[rn])+(?:[A-Za-z\\d+/]{32}|[\\w-]+: )`);
const KEY_FILE = /\.(?:pem|key|der|p8|pk8|asc)$/i;
const SOURCE_OR_PROSE = /\.(?:[cm]?[jt]sx?|map|md|html?|node|wasm)$/i;
const LARGEST_KEY = 256 * 1024;

export function hasSecretName(path: string): boolean {
  const name = basename(path).toLowerCase();
  return !SOURCE_OR_PROSE.test(name) && SECRET_NAMES.some((pattern) => pattern.test(name));
}

/** Any of the app's data may hold a key, such as a service account's JSON. An installed package's data is public. */
export function holdsPrivateKey(path: string, size: number, installed: boolean): boolean {
  const isKeyFile = KEY_FILE.test(path);
  if (size > LARGEST_KEY || (!isKeyFile && (installed || SOURCE_OR_PROSE.test(path)))) return false;
  const text = readFileSync(path, 'latin1');
  if (!isKeyFile) return KEY_WITH_BODY.test(text) || text.trimStart().search(PRIVATE_KEY) === 0;
  return PRIVATE_KEY.test(text) || isBinaryKey(text);
}

/** In DER, a private key is a sequence that opens with a version number of one byte. Certificates and public keys do not. */
function isBinaryKey(bytes: string): boolean {
  const length = bytes.charCodeAt(1);
  return bytes[0] === '\x30' && bytes.startsWith('\x02\x01', length < 0x80 ? 2 : length - 0x80 + 2);
}
