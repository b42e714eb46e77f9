import { builtin } from './builtin.js';

const { NODE_DEBUG } = process.env;
const wanted = NODE_DEBUG !== undefined && /(^|,)\s*(corelode|\*)\s*(,|$)/i.test(NODE_DEBUG);

/** Defined under `NODE_DEBUG=corelode`. Called as `debug?.(…)`, so that otherwise no message is even built. */
export const debug: ((message: string) => void) | undefined = wanted
  ? (message: string): void => {
      try {
        builtin('node:fs').writeSync(2, `corelode ${process.pid}: ${message}\n`);
      } catch {
        // A full or closed pipe loses the line and nothing else.
      }
    }
  : undefined;
