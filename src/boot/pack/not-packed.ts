import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ArchiveFiles } from '../../files/archive-files.js';
import { codeOf } from '../../host/errors.js';
import type { Failure } from '../../runtime/system.js';

/**
 * Adds the fix to the error for a module that is not in the pack. The code and Node's own words stay as they are,
 * since programs look at them to tell an absent optional dependency. `home` is the app's folder in the pack.
 */
export function explainNotPacked(error: Error, { identifier, from }: Failure, files: ArchiveFiles, home: string): void {
  const code = codeOf(error);
  if (code !== 'MODULE_NOT_FOUND' && code !== 'ERR_MODULE_NOT_FOUND') return;
  const [request, asker] = [identifier, from ?? ''].map((text) =>
    text.startsWith('file:///') ? fileURLToPath(text) : text,
  ) as [string, string];
  const isPath = isAbsolute(request) || /^\.\.?(?:$|[\\/])/.test(request);
  const path = resolve(dirname(asker), request);
  if (!files.holds(isPath ? path : asker)) return;
  const what = isPath ? relative(home, path) || '.' : (/^(?:@[^/]+\/)?[^/]+/.exec(request)?.[0] ?? request);
  const word = /^[\w@+=:,./-]+$/.test(what) ? what : `'${what.replaceAll("'", "'\\''")}'`;
  const { message } = error;
  const whole = `${message}\nThis pack does not hold it. If it was there when the app was packed, pack again with --include ${word}`;
  error.message = whole;
  // A stack is written when it is first read, which for Node's coded errors has happened already.
  if (code === 'ERR_MODULE_NOT_FOUND' && !error.stack?.includes(whole))
    error.stack = error.stack?.replace(message, () => whole);
}
