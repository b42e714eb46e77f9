const TAKES_VALUE =
  '-r -C -e -p -pe --require --import --conditions --eval --print --loader --experimental-loader'.split(' ');
const LONG_NAMES: Record<string, string> = { '-r': '--require', '-C': '--conditions' };

/** The flags that Node was started with, those from `NODE_OPTIONS` first. */
export class Flags {
  readonly #given: [name: string, value: string][] = [];
  /** Some were given to the `corelode` command, and Node itself knows nothing of them. */
  hasLate = false;

  constructor(args: readonly string[]) {
    this.add(args);
  }

  add(args: readonly string[]): void {
    for (let index = 0; index < args.length; index++) {
      const arg = args[index] as string;
      if (!arg.startsWith('-')) continue;
      const equals = arg.indexOf('=');
      const name = (equals === -1 ? arg : arg.slice(0, equals)).replaceAll('_', '-');
      const value = equals !== -1 ? arg.slice(equals + 1) : TAKES_VALUE.includes(name) ? args[++index] : undefined;
      this.#given.push([LONG_NAMES[name] ?? name, value ?? '']);
    }
  }

  static ofThread(): Flags {
    const { NODE_OPTIONS = '', NODE_PRESERVE_SYMLINKS, NODE_PRESERVE_SYMLINKS_MAIN } = process.env;
    return new Flags([
      ...(NODE_PRESERVE_SYMLINKS === '1' ? ['--preserve-symlinks'] : []),
      ...(NODE_PRESERVE_SYMLINKS_MAIN === '1' ? ['--preserve-symlinks-main'] : []),
      ...splitOptions(NODE_OPTIONS),
      ...process.execArgv,
    ]);
  }

  values(name: string): string[] {
    return this.#given.filter(([given]) => given === name).map(([, value]) => value);
  }

  /** A switch such as `addons`: true, false after `--no-addons`, or undefined if it was not given. */
  state(name: string): boolean | undefined {
    const last = this.#given.findLast(([given]) => given === `--${name}` || given === `--no-${name}`);
    return last && last[0] === `--${name}`;
  }

  /** The first flag whose name matches. Like `without`, it skips `--require`, so that a usual start compiles no pattern. */
  find(names: RegExp): string | undefined {
    return this.#given.find(([name]) => name !== '--require' && names.test(name))?.[0];
  }

  /** As one text, less the flags whose names match. */
  without(names: RegExp): string {
    return this.#given.filter(([name]) => name !== '--require' && !names.test(name)).join(' ');
  }
}

/** `NODE_OPTIONS` is split at spaces outside double quotes, and inside them a backslash escapes. */
function splitOptions(text: string): string[] {
  if (!text.includes('"')) return text.split(' ').filter(Boolean);
  const words = text.match(/(?:"(?:\\.|[^"\\])*"|[^ "])+/g) ?? [];
  return words.map((word) => word.replace(/"((?:\\.|[^"\\])*)"/g, (_, inner: string) => inner.replace(/\\(.)/g, '$1')));
}
