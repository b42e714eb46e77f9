import { createRegistry, virtualMock } from '../../dist/library/index.cjs';
import { link, project, root } from './project.js';

/** A project in which `corelode` is installed. */
export const withLibrary = (t, tree) => project(t, { ...tree, 'node_modules/corelode': link(root) });

/**
 * A project, and a registry on it that is disposed when the test ends. `open` makes more.
 * `log` is an array that its modules get from the virtual module `log`, and `names` shortens file names.
 */
export function registryOn(t, tree, options) {
  const registries = [];
  t.after(() => registries.map((registry) => registry.dispose()));
  const app = project(t, tree);
  const log = [];
  const open = ({ mocks, ...rest } = {}) => {
    const all = { log: virtualMock((line) => log.push(line)), ...mocks };
    registries.push(createRegistry({ from: app.path('test.js'), mocks: all, ...rest }));
    return registries.at(-1);
  };
  const names = (files) => files.map((file) => file.slice(app.dir.length + 1));
  return { ...app, registry: open(options), open, log, names };
}
