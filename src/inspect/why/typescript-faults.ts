import { list } from '../words.js';
import { type Attempt, attempt, type Diagnosis, isPath, isTypeScript, probe, typescript } from './attempt.js';
import { brief } from './places.js';

export function tsconfigFault({ identifier, from, error }: Attempt): Diagnosis | undefined {
  if (error?.code === 'ERR_INVALID_TSCONFIG') {
    return { cause: 'invalid-tsconfig', problem: error.message, fix: 'Correct it, or install what it extends.' };
  }
  const tsconfig = isTypeScript(from) && !isPath(identifier) ? typescript().tsconfigFor(from, probe) : undefined;
  // A bare `*`, like `baseUrl`, catches every package's name too.
  const isAlias = Object.keys(tsconfig?.compilerOptions.paths ?? {}).some((key) => {
    const [start] = key.split('*') as [string];
    return start === key ? identifier === key : start !== '' && identifier.startsWith(start);
  });
  if (tsconfig === undefined || !isAlias) return undefined;
  const problem = `"paths" in ${brief(tsconfig.path)} sends it to ${list(tsconfig.aliasesOf(identifier).map(brief))}, and no file is there.`;
  return { cause: 'alias-leads-nowhere', problem, fix: `Correct '${identifier}' or "paths".` };
}

export function beyondNode(found: Attempt): Diagnosis | undefined {
  if (!isTypeScript(found.from) || attempt(found, true).resolved === found.resolved) return undefined;
  const problem = "It was found by TypeScript's rules, which plain Node does not follow.";
  return { cause: 'typescript-only', problem, fix: 'Start the app with corelode, or compile it first.' };
}
