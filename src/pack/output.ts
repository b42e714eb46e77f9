import { chmodSync, mkdirSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { codedError } from '../host/errors.js';
import type { Resolver } from '../resolve/resolver.js';

/** Where a pack goes. It is written under another name, so that a failure leaves an earlier one as it was. */
export class Output {
  readonly path: string;
  /** Ends as `path` does, since Node goes by a script's extension. */
  readonly draft: string;
  readonly #given: string;

  constructor(given: string) {
    this.#given = given;
    const stats = statSync(given, { throwIfNoEntry: false });
    if (/[\\/]$/.test(given) || (stats && !stats.isFile())) throw this.#refusal('it is not a file. Name a file');
    this.path = stats ? realpathSync.native(given) : resolve(given);
    this.draft = join(dirname(this.path), `.${process.pid}-${basename(this.path)}`);
  }

  /** A packed script is CommonJS. */
  checkScriptName(resolver: Resolver): void {
    const extension = extname(this.path);
    const byScope = (extension === '.js' || extension === '') && resolver.packageScope(this.path)?.type === 'module';
    if (byScope || /^\.(?:mjs|json|node|[cm]?ts)$/.test(extension)) {
      throw this.#refusal(`Node would not run it as CommonJS. Name it ${basename(this.path, extension)}.cjs`);
    }
  }

  checkIsNotAmong(sources: ReadonlySet<string>): void {
    if (sources.has(this.path)) throw this.#refusal("it is one of the app's own modules. Choose another name");
  }

  /** `write` makes and checks the draft. */
  async replace(write: (draft: string) => Promise<void>): Promise<void> {
    const discard = (): void => rmSync(this.draft, { force: true });
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      process.once('exit', discard);
      await write(this.draft);
      chmodSync(this.draft, 0o777 & ~process.umask());
      renameSync(this.draft, this.path);
    } finally {
      process.off('exit', discard);
      discard();
    }
  }

  #refusal(reason: string): Error {
    return codedError('ERR_CORELODE_PACK_OUTPUT', `Cannot write the pack to ${this.#given}: ${reason}.`);
  }
}
