// Imports point down this list and never up, and folders on one level do not import each other.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { parseSync } from 'oxc-parser';
import { root } from './set-up.js';

const LAYERS = [
  ['cli', 'library'],
  ['pack'],
  ['inspect'],
  ['boot'],
  ['runtime'],
  ['resolve', 'compile', 'image'],
  ['files'],
  ['host'],
];

const src = join(root, 'src');
const folderOf = (file) => relative(src, file).split(sep)[0];
const levelOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));

const faults = [];
for (const name of readdirSync(src, { recursive: true }).filter((entry) => entry.endsWith('.ts'))) {
  const file = join(src, name);
  const own = folderOf(file);
  if (levelOf(own) === -1) faults.push(`src/${name} is in no layer`);
  const source = readFileSync(file, 'utf8');
  const { staticImports, staticExports, dynamicImports } = parseSync(file, source).module;
  const requests = [
    ...[...staticImports, ...staticExports.flatMap(({ entries }) => entries)].map(
      (entry) => entry.moduleRequest?.value,
    ),
    ...dynamicImports.map(({ moduleRequest }) => source.slice(moduleRequest.start + 1, moduleRequest.end - 1)),
  ];
  for (const request of requests.filter((text) => text?.startsWith('.'))) {
    const other = folderOf(join(dirname(file), request));
    if (other !== own && levelOf(other) <= levelOf(own)) faults.push(`src/${name} must not import ${request}`);
  }
}
if (faults.length > 0) throw new Error(`Layering is broken:\n${faults.join('\n')}`);
