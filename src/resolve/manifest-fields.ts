import { quirks } from './quirks.js';

/** What resolution takes from a package.json. `exports` and `imports` are undefined where Node ignores them. */
export interface ManifestFields {
  readonly name: string | undefined;
  readonly version: string | undefined;
  readonly main: string | undefined;
  readonly type: 'module' | 'commonjs' | undefined;
  readonly exports: unknown;
  readonly imports: unknown;
}

type Members = Record<string, unknown>;

const FIELDS = new Set(['name', 'version', 'main', 'type', 'exports', 'imports']);
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids exactly these in a string
const TOKEN = /"[^"\\\0-\x1f]*(?:\\.[^"\\\0-\x1f]*)*"|[^\s"{}[\],:]+|\S/g;

/** Throws a SyntaxError for a text that this Node refuses. */
export function parseManifest(text: string): ManifestFields {
  const members = membersOf(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
  const { name, version, main, type, exports, imports } = members;
  if (quirks.nativeManifests && [name, type].some((value) => value !== undefined && typeof value !== 'string')) {
    throw new SyntaxError('"name" and "type" must be strings');
  }
  return {
    name: stringOnly(name),
    version: stringOnly(version),
    main: stringOnly(main),
    type: type === 'module' || type === 'commonjs' ? type : undefined,
    exports: mapOnly(exports),
    imports: mapOnly(imports),
  };
}

const stringOnly = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

function mapOnly(value: unknown): unknown {
  const ignored = value === null || (quirks.nativeManifests && typeof value !== 'string' && typeof value !== 'object');
  return ignored ? undefined : value;
}

function membersOf(json: string): Members {
  let parsed: unknown;
  try {
    parsed = JSON.parse(json);
  } catch (error) {
    parsed = quirks.nativeManifests ? skimMembers(json) : undefined;
    if (parsed === undefined) throw error;
  }
  const isObject = typeof parsed === 'object' && !Array.isArray(parsed);
  if (parsed === null || (quirks.nativeManifests && !isObject)) throw new SyntaxError('It must hold an object');
  return parsed as Members;
}

/**
 * Node's C++ reader only counts brackets in the values that it has no use for, so a program runs with, say,
 * a trailing comma in its `scripts`. Undefined if the text is broken even by that measure.
 */
function skimMembers(json: string): Members | undefined {
  const tokens: string[] = json.match(TOKEN) ?? [];
  if (tokens[0] !== '{' || tokens.includes('"')) return undefined;
  const members: Members = {};
  for (let at = 1; tokens[at]?.[0] === '"' && tokens[at + 1] === ':'; at++) {
    const key = tokens[at]?.slice(1, -1) ?? '';
    at += 2;
    const start = at;
    let depth = 0;
    do {
      const token = tokens[at++];
      if (token === '{' || token === '[') depth++;
      else if (token === '}' || token === ']') depth--;
    } while (depth > 0 && at < tokens.length);
    if (FIELDS.has(key)) members[key] = JSON.parse(tokens.slice(start, at).join(' '));
    if (tokens[at] !== ',') return tokens[at] === '}' && tokens.at(-1) === '}' ? members : undefined;
  }
  return undefined;
}
