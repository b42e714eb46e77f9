import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { APP, NOTES } from '../boot/pack/mount.js';
import { openPayload, type Place } from '../boot/pack/payload.js';
import { archiveOf } from '../boot/pack/payload-archive.js';
import { printable } from '../inspect/terminal.js';
import { count, list, shellWord } from '../inspect/words.js';
import type { Selection } from './selection.js';
import { type Omission, shown } from './shipment.js';

/** The note that says why each package, and each file outside one, is in the pack. */
export const REASONS = 'reasons.json';

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 999_950 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** What a pack holds: a line for each package and each other file. Every block is checked on the way. */
export function listing(place: Place): string {
  const payload = openPayload(place);
  const archive = archiveOf(payload);
  archive.check();
  const at = (path: string) => archive.at(path) ?? payload.damaged();
  const reasons = new Map<string, string>(JSON.parse(archive.text(at(`${NOTES}/${REASONS}`))));
  const rows = new Map<string, { bytes: number; files: number; isPackage: boolean }>();
  for (const [path, entry] of archive.walk(at(APP))) {
    if (entry.kind !== 'file') continue;
    let owner = path;
    while (!reasons.has(owner) && owner !== '.') owner = dirname(owner);
    const row = rows.get(owner) ?? { bytes: 0, files: 0, isPackage: owner !== path };
    rows.set(owner, { ...row, bytes: row.bytes + entry.size, files: row.files + 1 });
  }
  const cells = [...rows]
    .sort(([, a], [, b]) => Number(a.isPackage) - Number(b.isPackage) || (a.isPackage ? b.bytes - a.bytes : 0))
    .map(([path, { bytes, files, isPackage }]) => ({
      bytes,
      name: printable(isPackage ? `${path}/ (${count(files, 'file')})` : path),
      why: printable(reasons.get(path) ?? ''),
    }));
  const width = cells.reduce((widest, { name }) => Math.max(widest, Math.min(name.length, 60)), 0);
  const total = (key: 'bytes' | 'files'): number => [...rows.values()].reduce((sum, row) => sum + row[key], 0);
  const { core, bindings } = payload.manifest;
  return [
    ...cells.map(({ bytes, name, why }) => `${size(bytes).padStart(9)}  ${name.padEnd(width)}  ${why}`),
    ...Object.entries(core).map(([name, path]) => printable(`core module ${name}: ${path}`)),
    ...Object.entries(bindings).map(([name, path]) => printable(`binding ${name}: ${path}`)),
    `${count(total('files'), 'file')} of ${size(total('bytes'))}, in a pack of ${size(statSync(place.file).size)}`,
  ].join('\n');
}

export function summary({ shipment, packages }: Selection, output: string): string {
  const files = [...shipment.files.values()].filter(({ kind }) => kind === 'file').length;
  const held = `${count(files, 'file')}, with ${count(packages.size, 'package')}`;
  return `Packed ${held}, into ${printable(shown(output))} (${size(statSync(output).size)}).`;
}

/** What the user may expect to be in the pack and is not. */
export function omissions(selection: Selection): string[] {
  const named = (omission: Omission): string[] =>
    [...selection.shipment.leftOut]
      .filter(([, why]) => why === omission)
      .map(([path]) => shown(path))
      .sort((a, b) => Number(a.includes('node_modules')) - Number(b.includes('node_modules')));
  const lines: string[] = [];
  const say = (what: string, paths: string[]): void => {
    if (paths.length === 0) return;
    lines.push(
      `Left out ${what}: ${list(paths, 12)}. To pack one, name it: --include ${shellWord(paths[0] as string)}`,
    );
  };
  say('as secret', named('secret'));
  say('as links that lead out of their app or package', named('link'));
  const absent = selection.absent().map(([path, { identifier, line }]) => `'${identifier}' (${shown(path)}:${line})`);
  if (absent.length > 0) lines.push(`Not found, and will throw if asked for, as under Node: ${list(absent)}.`);
  return lines.map(printable);
}
