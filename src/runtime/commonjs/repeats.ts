import type { Folder } from '../locator.js';
import { NodeModule } from '../node-loader.js';

const WITNESS = 'corelode';

/**
 * Where each request from each folder has led. Node answers a repeat from `Module._pathCache` with no look at the
 * disk, so this is forgotten when a program empties or replaces that.
 */
export class Repeats {
  readonly #byFolder = new Map<Folder, Map<string, string>>();

  from(folder: Folder): Map<string, string> {
    if (NodeModule._pathCache[WITNESS] === undefined) {
      this.#byFolder.clear();
      NodeModule._pathCache[WITNESS] = '';
    }
    let requests = this.#byFolder.get(folder);
    if (requests === undefined) {
      requests = new Map();
      this.#byFolder.set(folder, requests);
    }
    return requests;
  }
}
