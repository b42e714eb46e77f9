import { disk } from '../../files/disk.js';
import { withoutBom } from '../../host/text.js';
import { type Attempt, type Diagnosis, lastStep } from './attempt.js';
import { brief } from './places.js';

/** The last manifest that was read is the one that stopped the resolver. */
export function brokenManifest(failed: Attempt): Diagnosis | undefined {
  const { code, name, message } = failed.error as NonNullable<Attempt['error']>;
  const path = lastStep(failed, 'manifest')?.path;
  const isRefused =
    code === 'ERR_INVALID_PACKAGE_CONFIG' || code === 'ERR_INVALID_PACKAGE_TARGET' || name === 'SyntaxError';
  if (path === undefined || !isRefused) return undefined;

  const text = withoutBom(disk.readText(path));
  if (complaintAbout(text) === undefined) {
    const fix = `Correct ${brief(path)}. Targets begin with "./" and stay inside the package, and the keys of one object are all subpaths or all conditions.`;
    return {
      cause: 'invalid-manifest',
      problem: `${message.replaceAll(path, () => brief(path)).replace(/\.?$/, '.')}`,
      fix,
    };
  }
  if (text.includes('\0')) {
    return {
      cause: 'broken-manifest',
      problem: `${brief(path)} does not parse at line 1: it is not UTF-8.`,
      fix: 'Save it as UTF-8.',
    };
  }
  const offset = faultOffset(text);
  const before = text.slice(0, offset).split('\n');
  const column = (before.at(-1) as string).length + 1;
  const line = (text.split('\n')[before.length - 1] as string).slice(Math.max(0, column - 40), column + 40).trim();
  return {
    cause: 'broken-manifest',
    problem: `${brief(path)} does not parse at line ${before.length}, column ${column}${line && `: ${line}`}`,
    fix: mend(text.slice(0, offset).trimEnd(), text.slice(offset)),
  };
}

function complaintAbout(json: string): string | undefined {
  try {
    JSON.parse(json);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** V8 leaves the position out of some complaints, so this looks for the longest start that is merely unfinished. */
function faultOffset(json: string): number {
  let low = 0;
  for (let high = json.length; low < high; ) {
    const length = Math.ceil((low + high) / 2);
    const complaint = complaintAbout(json.slice(0, length));
    const position = complaint?.match(/ at position (\d+)(?: \(line.*)?$/)?.[1];
    if (complaint === undefined || complaint.startsWith('Unexpected end') || Number(position) >= length) low = length;
    else high = length - 1;
  }
  return low;
}

function mend(before: string, rest: string): string {
  if (before === '' && rest === '') return 'Put at least {} in it, or delete it.';
  if (rest === '') return 'It ends too soon: close what is open.';
  if (before.endsWith(',') && /^[}\]]/.test(rest)) return `Remove the comma before that ${rest[0]}.`;
  if (/^\/[/*]/.test(rest)) return 'Remove the comment: JSON has none.';
  if (rest.startsWith('<<<<<<<')) return 'Finish the merge that left its markers there.';
  if (rest.startsWith('"')) return 'Something is missing just before it, most likely a comma.';
  return 'Correct the JSON there. Names and strings take double quotes.';
}
