import { readFileSync } from 'node:fs';
import { basename, dirname, posix } from 'node:path';
import { APP } from '../boot/pack/mount.js';
import type { Item } from '../files/archive-writer.js';
import type { Layout } from './layout.js';
import { LIBRARY } from './libraries.js';
import type { Selection } from './selection.js';
import type { Shipped } from './shipment.js';

/** The app's files: first those that a start is likely to read, in the order that it would, and then the rest. */
export function appItems({ shipment, certain }: Selection, layout: Layout): Item[] {
  const paths = [...shipment.files.keys()];
  const rest = paths.filter((path) => !certain.has(path)).map((path) => [layout.placeOf(path), path] as const);
  const sorted = rest.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, path]) => path);
  const isManifest = (path: string): boolean => basename(path) === 'package.json';
  const itemOf =
    (group: string) =>
    (path: string): Item => {
      const { kind, executable, target } = shipment.files.get(path) as Shipped;
      const place = layout.placeOf(path);
      const read = (): Buffer =>
        target === undefined
          ? readFileSync(path)
          : Buffer.from(posix.relative(posix.dirname(`/${place}`), `/${layout.placeOf(target)}`) || '.');
      return { path: posix.join(APP, place), kind, executable, group, read };
    };
  const isLookedUp = (path: string): boolean => isManifest(path) || shipment.files.get(path)?.kind === 'link';
  return [
    ...sorted.filter(isLookedUp).map(itemOf('manifests')),
    // A warm start takes code from the image, and still reads JSON from here.
    ...[...certain].filter((path) => path.endsWith('.json')).map(itemOf('data')),
    ...[...certain].filter((path) => !path.endsWith('.json')).map(itemOf('start')),
    ...sorted.filter((path) => !isLookedUp(path)).map(itemOf('rest')),
  ];
}

/** The shared libraries, with each link to one or to a folder above one. An addon may reach them by any of those. */
export function librariesOf({ shipment }: Selection, layout: Layout): string[] {
  const libraries = [...shipment.files].filter(([path, { kind }]) => kind !== 'directory' && LIBRARY.test(path));
  const places = new Set(libraries.map(([path]) => layout.placeOf(path)));
  const links = new Map<string, string[]>();
  for (const [path, { target }] of shipment.files) if (target) links.set(target, [...(links.get(target) ?? []), path]);
  for (const [path] of libraries) {
    for (let step = path; step !== dirname(step); step = dirname(step)) {
      for (const link of links.get(step) ?? []) places.add(layout.placeOf(link) + path.slice(step.length));
    }
  }
  return [...places].sort();
}

/** Why each package is in the pack, and each file outside one, by their places in it. */
export function reasonsOf({ shipment, packages }: Selection, layout: Layout): [place: string, why: string][] {
  const inPackage = (path: string): boolean =>
    path !== dirname(path) && (packages.has(path) || inPackage(dirname(path)));
  const loose = [...shipment.files].filter(([path, { kind }]) => kind === 'file' && !inPackage(path));
  return [...packages, ...loose.map(([path, { reason }]) => [path, reason] as const)].map(([path, [how, by]]) => [
    layout.placeOf(path) || '.',
    by === undefined ? how : `${how} ${layout.placeOf(by)}`,
  ]);
}
