import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { NOTES, ROOT } from '../boot/pack/mount.js';
import { fingerprintOf, type ModuleNote, TOOLS } from '../boot/pack/notes.js';
import { mayCallImport } from '../compile/import-calls.js';
import type { Syntax } from '../compile/syntax.js';
import type { Item } from '../files/archive-writer.js';
import type { TracedModule } from '../inspect/trace.js';
import { reasonsOf } from './items.js';
import type { Layout } from './layout.js';
import { REASONS } from './report.js';
import type { Selection } from './selection.js';

/** What a pack carries besides the app: the loader's tools, a note on each module that needs one, and the reasons. */
export function noteItems(selection: Selection, layout: Layout, dist: string, syntax: Syntax): Item[] {
  const item = (path: string, group: string, read: () => Buffer): Item => ({
    path: `${NOTES}/${path}`,
    kind: 'file',
    group,
    read,
  });
  const json = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));
  const noted = [...selection.modules.values()].filter(
    ({ kind, source, typeScript }) =>
      source !== undefined && (kind === 'module' || typeScript || mayCallImport(source)),
  );
  return [
    ...Object.values(TOOLS).map((path) => item(path, path, () => readFileSync(join(dist, path)))),
    ...noted.map((module) => {
      const place = layout.placeOf(module.path);
      return item(`modules/${place}`, 'notes', () => json(noteOn(module, join(ROOT, place), syntax)));
    }),
    item(REASONS, REASONS, () => json(reasonsOf(selection, layout))),
  ];
}

function noteOn({ path, kind, source = '', typeScript }: TracedModule, packedAt: string, syntax: Syntax): ModuleNote {
  // The compiler writes the file's path into JSX that is built for development.
  const code = typeScript ? source.replaceAll(JSON.stringify(path), () => JSON.stringify(packedAt)) : source;
  const { map, format, converted } = typeScript ?? {};
  return {
    fingerprint: fingerprintOf(code),
    importCalls: kind === 'commonjs' && mayCallImport(code) ? syntax.importCalls(code, packedAt) : undefined,
    analysis: kind === 'module' && syntax.isModule(code, packedAt) ? syntax.analyse(code, packedAt) : undefined,
    typeScript: format && {
      code,
      map: map && JSON.stringify({ ...JSON.parse(map), sources: [pathToFileURL(packedAt).href] }),
      format,
      converted: converted === true,
    },
  };
}
