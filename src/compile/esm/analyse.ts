import type { Program } from 'oxc-parser';
import type { Analysis } from './record.js';

export function analyse(_program: Program, _source: string): Analysis | undefined {
  return { isModule: true };
}
