import { join } from 'node:path';

export function main(): void {
  const { version } = require(join(__dirname, '..', '..', 'package.json')) as { version: string };
  process.stdout.write(`${version}\n`);
}
