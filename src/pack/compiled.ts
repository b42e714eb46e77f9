import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plan } from '../boot/pack/compile-ahead.js';
import { codedError } from '../host/errors.js';
import { scriptWith } from './container.js';
import { plainEnvironment } from './executable.js';
import { sealedImage } from './seed.js';
import { endOf, type Outcome, runOnce } from './trial.js';

/** How long an app that does not end, such as a server, is left to start. */
export const TRIAL_SECONDS = 5;
const COMPILE_SECONDS = 600;
const TRAINING = '{ as: "script", module, isMain: true, trains: true }';
// With this V8 saves the same code each time. It is no part of what V8 compares before it uses saved code.
const FIXED_SEED = '--random-seed=1';

/** Has one build of Node compile a pack's code, in a scratch folder. */
export class Workshop {
  readonly #node: string;
  readonly #folder: string;

  constructor(node: string, folder: string) {
    this.#node = node;
    this.#folder = folder;
  }

  /** Runs the app. */
  train(payload: Buffer, args: readonly string[]): Promise<Outcome> {
    return this.#run([], scriptWith(payload, [], TRAINING), args, TRIAL_SECONDS);
  }

  /** Runs none of the app. */
  async compile(payload: Buffer, plan: Plan): Promise<void> {
    const role = { as: 'compiler', plan: join(this.#folder, 'plan.json') };
    writeFileSync(role.plan, JSON.stringify(plan));
    const outcome = await this.#run([FIXED_SEED], scriptWith(payload, [], JSON.stringify(role)), [], COMPILE_SECONDS);
    if (outcome.end === 0) return;
    const message = `${this.#node} ${endOf(outcome)} while it compiled the app.\n${outcome.stderr.trim()}`;
    throw codedError('ERR_CORELODE_PACK_COMPILE', message);
  }

  /** What `train` or `compile` left, by entry. */
  images(): Map<string, Buffer> {
    const store = join(this.#folder, 'store');
    const names = existsSync(store) ? readdirSync(store).filter((name) => name.endsWith('.image')) : [];
    const images = names.sort().flatMap((name) => sealedImage(readFileSync(join(store, name))) ?? []);
    return new Map(images.map(({ entry, bytes }) => [entry, bytes]));
  }

  /** Saved code for every function of the loader, and the name of the Node build that made it. */
  loaderCode(dist: string): { node: string; code: Buffer } {
    const output = execFileSync(this.#node, [FIXED_SEED, join(dist, 'pack/compile-loader.cjs')], {
      env: plainEnvironment(),
      maxBuffer: 2 ** 26,
    });
    const split = output.indexOf('\n');
    return { node: output.toString('utf8', 0, split), code: output.subarray(split + 1) };
  }

  #run(flags: string[], script: Buffer, args: readonly string[], seconds: number): Promise<Outcome> {
    const file = join(this.#folder, 'app.cjs');
    writeFileSync(file, script);
    const env = {
      ...process.env,
      NODE_OPTIONS: undefined,
      NODE_V8_COVERAGE: undefined,
      CORELODE_CACHE_SIZE: undefined,
    };
    return runOnce(
      [this.#node, ...flags, file, ...args],
      { ...env, CORELODE_CACHE_DIR: join(this.#folder, 'store') },
      seconds,
    );
  }
}
