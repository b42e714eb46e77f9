import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../boot/pack/mount.js';
import type { Place } from '../boot/pack/payload.js';
import { installedTools } from '../boot/tools/installed.js';
import type { Syntax } from '../compile/syntax.js';
import { type Choice, choose, type Order } from './choose.js';
import { TRIAL_SECONDS, Workshop } from './compiled.js';
import { placeOfPayload, scriptWith } from './container.js';
import { NodeBinary } from './executable.js';
import { Output } from './output.js';
import { Progress } from './progress.js';
import { listing, omissions, summary } from './report.js';
import { type Code, Sealed } from './seal.js';
import { endOf, expectSame, runOnce } from './trial.js';

export interface Job extends Order {
  /** Without one, the pack is only listed. */
  readonly output: string | undefined;
  /** The Node to make an executable from. Without one, the pack is a script. */
  readonly node: string | undefined;
  readonly train: boolean;
  readonly verify: boolean;
  readonly list: boolean;
  readonly appArguments: readonly string[];
}

/** Makes a pack, and returns the lines that tell the user about it. `dist` is Corelode's own folder of bundles. */
export async function pack(job: Job, dist: string): Promise<string[]> {
  const scratch = mkdtempSync(join(tmpdir(), 'corelode-'));
  const progress = new Progress();
  const cleanUp = (): void => rmSync(scratch, { recursive: true, force: true });
  process.once('exit', cleanUp);
  try {
    return await new Packer(job, dist, scratch, progress).run();
  } finally {
    progress.end();
    process.off('exit', cleanUp).off('SIGINT', interrupt);
    cleanUp();
  }
}

const interrupt = (): never => process.exit(130);

class Packer {
  readonly #lines: string[] = [];
  readonly #binary: NodeBinary | undefined;
  readonly #node: string;

  constructor(
    private readonly job: Job,
    private readonly dist: string,
    private readonly scratch: string,
    private readonly progress: Progress,
  ) {
    this.#binary = job.node === undefined ? undefined : new NodeBinary(job.node);
    this.#node = this.#binary?.path ?? process.execPath;
  }

  async run(): Promise<string[]> {
    const { job, progress } = this;
    const binary = this.#binary;
    const output = new Output(job.output ?? join(this.scratch, 'listed.cjs'));
    const choice = choose(job, this.#node, progress);
    // So that Ctrl-C tidies up. Until now there was nothing to tidy, and a listener could not have been called.
    process.once('SIGINT', interrupt);
    output.checkIsNotAmong(choice.selection.certain);
    if (binary === undefined) output.checkScriptName(choice.tracer.resolver);
    const syntax = installedTools(this.dist).syntax();
    const sealed = await Sealed.of(choice, this.dist, syntax, progress);
    const payload = sealed.payload(binary?.version, job.train || binary ? await this.#compile(sealed) : undefined);

    await output.replace(async (draft) => {
      if (binary) await binary.writeWith(payload, draft, this.scratch);
      else writeFileSync(draft, scriptWith(payload, exportsOf(choice, syntax)));
      if (job.verify) await this.#verify(choice, sealed, draft);
    });
    return [
      ...(job.list ? [listing(placeOfPayload(output.path) as Place)] : []),
      ...(job.output === undefined ? [] : [summary(choice.selection, output.path)]),
      ...this.#lines,
      ...omissions(choice.selection),
    ];
  }

  async #compile(sealed: Sealed): Promise<Code> {
    const workshop = new Workshop(this.#node, this.scratch);
    const payload = sealed.payload(this.#binary?.version);
    if (this.job.train) {
      this.progress.announce('Running the app to train the pack');
      const outcome = await workshop.train(payload, this.job.appArguments);
      const failure =
        outcome.end === 0 || outcome.end === 'running' ? '' : `:\n${outcome.stderr.trimEnd().slice(-2000)}`;
      const end = outcome.end === 'running' ? `was stopped after ${TRIAL_SECONDS} s` : endOf(outcome);
      this.#lines.push(`Trained on one run, which ${end}${failure || '.'}`);
    } else {
      this.progress.update(() => 'Compiling');
      await workshop.compile(payload, sealed.plan());
    }
    return { ...workshop.loaderCode(this.dist), images: workshop.images() };
  }

  /** Plain Node is the judge, unless the app has TypeScript, which it may not run, or core modules or bindings. */
  #runnerOfOriginal({ selection, core, bindings }: Choice): string[] {
    if (core.size + bindings.size === 0)
      return selection.hasTypeScript ? [this.#node, join(this.dist, 'corelode.cjs')] : [this.#node];
    const preload = join(this.scratch, 'additions.cjs');
    const helper = JSON.stringify(join(this.dist, 'pack', 'original.cjs'));
    const additions = [core, bindings].map((names) => JSON.stringify(Object.fromEntries(names)));
    const forget = `delete require.cache[__filename]; delete require.cache[${helper}];`;
    writeFileSync(preload, `require(${helper}).add(${additions}); ${forget}`);
    return [this.#node, '-r', join(this.dist, 'register.cjs'), '-r', preload];
  }

  async #verify(choice: Choice, { layout }: Sealed, draft: string): Promise<void> {
    const { appArguments } = this.job;
    const env = { ...process.env, CORELODE_CACHE_DIR: join(this.scratch, 'verify'), CORELODE_DISABLE: undefined };
    this.progress.announce('Running the original');
    const original = await runOnce(
      [...this.#runnerOfOriginal(choice), choice.entry, ...appArguments],
      env,
      TRIAL_SECONDS * 2,
    );
    this.progress.announce('Running the pack');
    chmodSync(draft, 0o700);
    // It has to extract and compile what the original did not.
    const seconds = TRIAL_SECONDS * (original.end === 'running' ? 2 : 6);
    const packed = await runOnce([...(this.#binary ? [] : [this.#node]), draft, ...appArguments], env, seconds);
    expectSame(original, packed, (text) => text.replaceAll(layout.top, ROOT));
    this.#lines.push(`Verified: the original and the pack printed the same, and each ${endOf(packed)}.`);
  }
}

/** The names that the entry exports, for a host that imports the pack. */
function exportsOf({ tracer, entry }: Choice, syntax: Syntax): readonly string[] {
  const { kind, source } = tracer.read(entry);
  if (source === undefined) return [];
  return kind === 'commonjs' ? syntax.commonJsExports(source)[0] : (syntax.analyse(source, entry)?.record.names ?? []);
}
