import { EOL, hostname } from 'node:os';
import { names } from './users.cjs';

export async function report() {
  return [`Users on ${hostname()}`, ...(await names())].join(EOL);
}
