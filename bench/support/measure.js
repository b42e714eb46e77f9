import { spawnSync } from 'node:child_process';
import { options, roundsOr } from './options.js';
import { scratch } from './places.js';
import { median } from './statistics.js';

/**
 * @typedef {object} Contender
 * @property {string[]} command The program and its arguments.
 * @property {string} [cwd]
 * @property {Record<string, string>} [env] Added to the environment.
 * @property {() => void} [before] Runs untimed before every start, to empty a cache or edit a file.
 * @property {string} [baseline] The Node whose empty script is subtracted for load time. By default, the program.
 * @property {(output: string) => string} [comparable] Removes what this rival prints in another way.
 * @property {boolean} [optional] A rival that may be unable to run the app. Its figures are then NaN.
 */

// Reading extra certificates would add the same long pause to every start.
const { NODE_EXTRA_CA_CERTS, NODE_OPTIONS, NODE_COMPILE_CACHE, ...inherited } = process.env;
const emptyScript = `${scratch({ 'empty.js': '' })}/empty.js`;
const isNode = (program) => /[\\/]node\d*$/.test(program);
const lastLine = (text) => text.trimEnd().split('\n').at(-1);

function start({ command, cwd, env, before }, wrapper = []) {
  before?.();
  const [program, ...args] = [...wrapper, ...command];
  const settings = { cwd, env: { ...inherited, ...env }, encoding: 'utf8', maxBuffer: 2 ** 28, timeout: 300_000 };
  const started = performance.now();
  const { stdout, stderr, status, signal, error } = spawnSync(program, args, settings);
  const ms = performance.now() - started;
  if (status !== 0) throw new Error(`${command.join(' ')} ended with ${error ?? signal ?? status}\n${stdout}${stderr}`);
  return { ms, stdout, stderr };
}

/** Starts a contender once and returns `{ ms, stdout, stderr }`. Throws unless it exits with 0. */
export function run(contender) {
  if (!options.cpu) return start(contender);
  const result = start(contender, ['bash', '-c', 'TIMEFORMAT=$\'\\n%3U %3S\'; time "$@"', 'bash']);
  const [user, system] = lastLine(result.stderr).split(' ').map(Number);
  return { ...result, ms: (user + system) * 1000 };
}

/** The peak resident memory of one start, in MB. Needs GNU time. */
export const peakMemory = (contender) => Number(lastLine(start(contender, ['time', '-f', '\n%M']).stderr)) / 1024;

/** Calls every sampler once a round, each round starting one further on, and returns their medians in order. */
function interleave(samplers, rounds) {
  const samples = samplers.map(() => []);
  for (let round = 0; round < roundsOr(rounds); round++) {
    for (let step = 0; step < samplers.length; step++) {
      const index = (round + step) % samplers.length;
      samples[index].push(samplers[index]());
    }
  }
  return samples.map(median);
}

/**
 * Times whole processes, and returns `{ ms, loadMs }` for each name. Load time is the median less that of an empty
 * script on the same Node. Every start must print `expected`, by default what the first contender prints; `normalize`
 * removes what may vary from the output.
 * @param {Record<string, Contender>} contenders
 */
export function compare(contenders, { expected, normalize = (text) => text, rounds = 7, warmUps = 2 } = {}) {
  const checked = (name) => {
    const { ms, stdout } = run(contenders[name]);
    const output = normalize(stdout);
    expected ??= output;
    const { comparable = (text) => text } = contenders[name];
    if (comparable(output) !== comparable(expected))
      throw new Error(`${name} printed\n${output}\nin place of\n${expected}`);
    return ms;
  };
  const able = Object.keys(contenders).filter((name) => {
    try {
      for (let count = 0; count < warmUps; count++) checked(name);
      return true;
    } catch (error) {
      if (contenders[name].optional) return false;
      throw error;
    }
  });

  const baselineOf = (name) => contenders[name].baseline ?? contenders[name].command[0];
  const nodes = [...new Set(able.map(baselineOf).filter(isNode))];
  const medians = interleave(
    [
      ...able.map((name) => () => checked(name)),
      ...nodes.map((program) => () => run({ command: [program, emptyScript] }).ms),
    ],
    rounds,
  );
  const emptyMs = new Map(nodes.map((program, index) => [program, medians[able.length + index]]));
  return Object.fromEntries(
    Object.keys(contenders).map((name) => {
      const ms = medians[able.indexOf(name)] ?? Number.NaN;
      return [name, { ms, loadMs: ms - emptyMs.get(baselineOf(name)) }];
    }),
  );
}

/** Interleaves functions that each return a measurement of their own, and returns the median for each name. */
export function sample(samplers, { rounds = 7 } = {}) {
  const medians = interleave(Object.values(samplers), rounds);
  return Object.fromEntries(Object.keys(samplers).map((name, index) => [name, medians[index]]));
}
