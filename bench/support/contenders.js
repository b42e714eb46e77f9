import { rmSync } from 'node:fs';
import { bin, node, preload, scratch } from './places.js';

// Each of these takes a Node major version, the arguments, and any other fields of a contender.

export const plain = (major, args, { env, ...rest } = {}) => ({ command: [node(major), ...args], env, ...rest });

const withCache = (variable, leading) => (major, args, more) =>
  plain(major, [...leading, ...args], { ...more, env: { [variable]: scratch(), ...more?.env } });

export const compileCache = withCache('NODE_COMPILE_CACHE', []);
export const corelode = withCache('CORELODE_CACHE_DIR', [bin]);
export const preloaded = withCache('CORELODE_CACHE_DIR', ['-r', preload]);

/** The same Corelode contender, with its store emptied before every start. */
export const cold = (contender) => ({
  ...contender,
  before: () => rmSync(contender.env.CORELODE_CACHE_DIR, { recursive: true, force: true }),
});
