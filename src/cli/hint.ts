import { paint, printable } from '../inspect/terminal.js';
import { explain } from '../inspect/why/explain.js';
import { brief } from '../inspect/why/places.js';
import { advice } from '../inspect/why/view.js';
import { shellWord } from '../inspect/words.js';

/** What goes under Node's own error when a failed load ends a program. Undefined if the identifier is not at fault. */
export function hint(identifier: string, fromFile: string, kind: 'require' | 'import'): string | undefined {
  const { ok, diagnosis } = explain({ identifier, from: fromFile, kind, conditions: [] });
  if (ok || diagnosis === undefined) return undefined;
  const words = ['corelode', 'why', identifier, '--from', brief(fromFile), ...(kind === 'import' ? ['--import'] : [])];
  const colours = paint(process.stderr);
  return `${advice(diagnosis, colours)}\n${colours.dim(`Steps: ${printable(words.map(shellWord).join(' '))}`)}`;
}
