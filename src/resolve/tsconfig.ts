import * as path from 'node:path';
import {
  createFilesMatcher,
  createPathsMatcher,
  parseTsconfig,
  type TsConfigJson,
  type TsConfigResult,
} from 'get-tsconfig';
import type { Probe } from '../files/files.js';
import { codedError } from '../host/errors.js';
import { withoutBom } from '../host/text.js';

export interface Tsconfig {
  readonly path: string;
  readonly compilerOptions: TsConfigJson.CompilerOptions;
  /** Where `paths` and `baseUrl` send a specifier, best first. */
  aliasesOf(specifier: string): string[];
  includes(filename: string): boolean;
  /** The tsconfig files of the projects that it refers to. */
  readonly references: readonly string[];
}

type Observation = readonly [question: keyof Probe, path: string, answer: string | undefined];

/** A parsed tsconfig is reused only after the probe has again given every answer that it was made from. */
const parsed = new Map<string, { observations: Observation[]; tsconfig: Tsconfig }>();

export function compilerOptionsFor(filename: string, probe: Probe): TsConfigJson.CompilerOptions {
  return tsconfigFor(filename, probe)?.compilerOptions ?? {};
}

/**
 * The nearest tsconfig.json above a file, unless that one leaves the file to a project that it refers to.
 * An installed package has none: it is not part of the user's project, and what its own extends is seldom installed.
 */
export function tsconfigFor(filename: string, probe: Probe): Tsconfig | undefined {
  if (filename.includes(`${path.sep}node_modules${path.sep}`)) return undefined;
  for (let folder = path.dirname(filename), last = ''; folder !== last; folder = path.dirname(folder)) {
    last = folder;
    const file = path.join(folder, 'tsconfig.json');
    if (probe.text(file) === undefined) continue;
    const nearest = readTsconfig(file, probe);
    return nearest.references.length === 0 ? nearest : (projectOf(filename, nearest, probe, new Set()) ?? nearest);
  }
  return undefined;
}

function projectOf(filename: string, tsconfig: Tsconfig, probe: Probe, seen: Set<string>): Tsconfig | undefined {
  seen.add(tsconfig.path);
  for (const file of tsconfig.references) {
    if (seen.has(file) || probe.text(file) === undefined) continue;
    const project = projectOf(filename, readTsconfig(file, probe), probe, seen);
    if (project) return project;
  }
  return tsconfig.includes(filename) ? tsconfig : undefined;
}

export function readTsconfig(file: string, probe: Probe): Tsconfig {
  const known = parsed.get(file);
  if (known?.observations.every(([question, at, answer]) => probe[question](at) === answer)) return known.tsconfig;
  const observations: Observation[] = [];
  const ask = (question: keyof Probe, at: string): string | undefined => {
    const answer = probe[question](at);
    observations.push([question, at, answer]);
    return answer;
  };
  try {
    const tsconfig = describe({ path: file, config: parseTsconfig(file, new FileSystem(ask) as Map<string, string>) });
    parsed.set(file, { observations, tsconfig });
    return tsconfig;
  } catch (error) {
    throw codedError('ERR_INVALID_TSCONFIG', `Cannot use ${file}: ${(error as Error).message}`);
  }
}

function describe(result: TsConfigResult): Tsconfig {
  const { compilerOptions = {}, references = [] } = result.config;
  let matcher: ReturnType<typeof createFilesMatcher> | undefined;
  return {
    path: result.path,
    compilerOptions,
    aliasesOf: createPathsMatcher(result) ?? (() => []),
    includes(filename: string): boolean {
      // Left to itself, the library tests the disk's case sensitivity, if need be by writing a file.
      matcher ??= createFilesMatcher(result, process.platform === 'linux');
      return matcher(filename) !== undefined;
    },
    references: references.map((reference) => {
      const target = path.resolve(result.path, '..', reference.path);
      return target.endsWith('.json') ? target : path.join(target, 'tsconfig.json');
    }),
  };
}

/** get-tsconfig looks in its cache, under `function:path`, before each call to `fs`. This one never misses. */
class FileSystem extends Map<string, unknown> {
  readonly #ask: (question: keyof Probe, path: string) => string | undefined;

  constructor(ask: (question: keyof Probe, path: string) => string | undefined) {
    super();
    this.#ask = ask;
  }

  override get(key: string): unknown {
    const [, call, name] = /^(\w+Sync):(.*?)(?::utf8)?$/s.exec(key) ?? [];
    if (name === undefined) return super.get(key);
    const at = path.resolve(name);
    if (call === 'realpathSync') return this.#ask('realPath', at);
    if (call === 'readFileSync') {
      const text = this.#ask('text', at);
      if (text === undefined) throw new Error(`Cannot read ${at}`);
      return withoutBom(text);
    }
    const kind = this.#ask('kind', at);
    if (call === 'existsSync') return kind !== 'missing';
    return { isFile: () => kind === 'file', isDirectory: () => kind === 'directory' };
  }
}
