import { sep } from 'node:path';
import { formatOf } from '../../compile/commonjs.js';
import type { Syntax } from '../../compile/syntax.js';
import type { Format, Transformed } from '../../compile/typescript.js';
import type { ArchiveFiles } from '../../files/archive-files.js';
import { builtin } from '../../host/builtin.js';
import { codedError } from '../../host/errors.js';
import type { Resolver } from '../../resolve/resolver.js';
import type { Tools, TypeScriptTool } from '../../runtime/tools.js';
import { evaluateTool } from '../tools/installed.js';
import { NOTES } from './mount.js';
import { fingerprintOf, type ModuleNote, TOOLS } from './notes.js';

/** The loader's tools for a pack, which has the resolver, and notes in place of a parser. */
export function packedTools(files: ArchiveFiles): Tools {
  const { archive } = files;
  const read = (path: string): string | undefined => {
    const entry = archive.at(`${NOTES}/${path}`);
    return entry && archive.text(entry);
  };
  const bundles = new Map<string, unknown>();
  const bundle = <T>(name: keyof typeof TOOLS): T => {
    if (!bundles.has(name)) bundles.set(name, evaluateTool(read(TOOLS[name]) as string, name));
    return bundles.get(name) as T;
  };
  const noteOn = (filename: string): ModuleNote | undefined => {
    const place = filename.slice(files.root.length).replaceAll(sep, '/');
    const text = files.holds(filename) ? read(`modules${place}`) : undefined;
    return text === undefined ? undefined : JSON.parse(text);
  };
  const about = (source: string, filename: string): ModuleNote | undefined => {
    const note = noteOn(filename);
    return note?.fingerprint === fingerprintOf(source) ? note : undefined;
  };
  const syntax: Syntax = {
    importCalls: (source, filename) => about(source, filename)?.importCalls,
    isModule: (source, filename) => about(source, filename)?.analysis !== undefined,
    analyse: (source, filename) => about(source, filename)?.analysis,
    commonJsExports: (source) => bundle<Pick<Syntax, 'commonJsExports'>>('lexer').commonJsExports(source),
  };
  const typeScript: TypeScriptTool = {
    resolve: (...args) => bundle<{ resolveFrom: TypeScriptTool['resolve'] }>('typeScriptResolver').resolveFrom(...args),
    transform: (_resolver, _probe, filename, source, format) =>
      noteOn(filename)?.typeScript ?? stripped(filename, source, format),
  };
  return {
    createResolver: (options) => new (bundle<{ Resolver: typeof Resolver }>('resolver').Resolver)(options),
    syntax: () => syntax,
    typeScript: () => typeScript,
  };
}

/** TypeScript that the packer never saw, such as a user's configuration file, runs if this Node would run it. */
function stripped(filename: string, source: string, format: Format | undefined): Transformed {
  if (!process.features.typescript) {
    const message = `${filename} is TypeScript that was not compiled into this pack, and this Node cannot run it. Pack it with --include, or use Node 22.18 or later.`;
    throw codedError('ERR_CORELODE_PACK_TYPESCRIPT', message);
  }
  const code = builtin('node:module').stripTypeScriptTypes(source);
  return { code, map: undefined, format: format ?? formatOf(code), converted: false };
}
