import type { OxcError } from 'oxc-transform';
import { codedError } from '../../host/errors.js';

const FRAME_WIDTH = 160;

/** The stack begins as that of V8's syntax errors does under Node: the place, the line, and a mark under it. */
export function syntaxError(code: string, reason: string, filename: string, source: string, offset: number): Error {
  const lines = source.slice(0, offset).split('\n');
  const before = lines.at(-1) ?? '';
  const place = `${filename}:${lines.length}`;
  const error = codedError(code, `${reason} (${place}:${before.length + 1})`, 'SyntaxError');
  const shown = before.slice(-FRAME_WIDTH);
  const after = source.slice(offset, offset + FRAME_WIDTH).split(/\r?\n/, 1)[0];
  error.stack = `${place}\n${shown}${after}\n${shown.replace(/[^\t]/gu, ' ')}^\n\n${error.stack}`;
  return error;
}

export function invalidSyntax(
  { message, labels, helpMessage }: Omit<OxcError, 'severity'>,
  filename: string,
  source: string,
): Error {
  // Earlier labels point at context, such as a first declaration. Their offsets count UTF-8 bytes.
  const bytes = Math.max(0, ...labels.map(({ start }) => start));
  const offset = Buffer.from(source).toString('utf8', 0, bytes).length;
  const reason = helpMessage ? `${message.replace(/\.$/, '')}. ${helpMessage}` : message;
  return syntaxError('ERR_INVALID_TYPESCRIPT_SYNTAX', reason, filename, source, offset);
}
