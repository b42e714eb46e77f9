import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { disk } from '../../files/disk.js';
import { attempt } from '../../host/attempt.js';
import type { System } from '../../runtime/system.js';
import { ROOT } from './mount.js';

/** The modules that the entry reaches, from the pack's root, each with what it requires. */
export type Plan = [place: string, kind: 'commonjs' | 'module', requires: string[]][];

/** Fills the image with what a start would resolve and compile, and runs none of it. It is saved at exit. */
export function compileAhead(system: System, entry: string, planFile: string): void {
  const { Module, compiler, image, typeScript } = system;
  Module._findPath(entry, null, true);
  // What fails here fails again when the app asks for it, which it may never do.
  attempt(() => Module._resolveFilename(entry, null, true));
  for (const [place, kind, requires] of JSON.parse(disk.readText(planFile)) as Plan) {
    const file = join(ROOT, place);
    const module = new Module(file);
    module.filename = file;
    module.paths = Module._nodeModulePaths(module.path);
    system.locator.scope(system.locator.folderOf(file));
    if (kind === 'commonjs') {
      const source = image.contents.ofFile(file);
      const content = typeScript.is(file) ? typeScript.javaScript(file, source).content : source;
      compiler.commonJs(content, file, (filename) => system.esm.importFor(filename));
    } else attempt(() => system.esm.link(pathToFileURL(file).href));
    for (const request of requires) attempt(() => Module._resolveFilename(request, module));
  }
  // An import of CommonJS asks for its file once more, by its full path.
  for (const { kind, filename } of system.esm.graph.modules.values()) {
    if (kind === 'commonjs' && filename !== undefined) attempt(() => Module._resolveFilename(filename, null));
  }
}
