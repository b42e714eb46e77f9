/** A `node` command line, for an executable that has to stand in for Node. */
export interface NodeCommand {
  readonly flags: string[];
  /** The flags that Node can take from `NODE_OPTIONS`, written for it. */
  readonly options: string[];
  readonly requires: string[];
  readonly imports: string[];
  code: string | undefined;
  prints: boolean;
  /** The script, unless there is code, and its arguments. */
  readonly rest: string[];
}

const WITH_VALUE =
  /^(?:-[reCp]|-pe|--(?:require|import|eval|print|conditions|(?:experimental-)?loader|input-type|title|env-file|disable-warning|unhandled-rejections|inspect-port))$/;

export function parseNodeCommand(args: readonly string[]): NodeCommand {
  const rest = [...args];
  const command: NodeCommand = {
    flags: [],
    options: [],
    requires: [],
    imports: [],
    code: undefined,
    prints: false,
    rest,
  };
  while (rest[0]?.startsWith('-') && rest[0] !== '-') {
    const words = rest.splice(0, WITH_VALUE.test(rest[0]) ? 2 : 1);
    if (words[0] === '--') break;
    command.flags.push(...words);
    const [name = '', value = ''] = words.length === 2 ? words : (words[0] as string).split(/=(.*)/s);
    if (name === '-r' || name === '--require') command.requires.push(value);
    else if (name === '--import') command.imports.push(value);
    else if (name === '-e' || name === '--eval') command.code = value;
    else if (name === '-p' || name === '-pe' || name === '--print')
      Object.assign(command, { code: value, prints: true });
    else if (name === '-v' || name === '--version') Object.assign(command, { code: 'process.version', prints: true });
    else if (process.allowedNodeEnvironmentFlags.has(name)) command.options.push(...words.map(quoted));
  }
  return command;
}

function quoted(word: string): string {
  return `"${word.replace(/["\\]/g, '\\$&')}"`;
}
