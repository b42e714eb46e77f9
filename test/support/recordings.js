import { join } from 'node:path';

/**
 * What the recorder would hand back for CommonJS modules that take exactly the given times.
 * `modules` maps a file, or `node:name`, to `{ locate, compile, execute, imports }`; the first is the entry.
 */
export function recordingOf(root, modules, other = 0) {
  const events = [];
  const loaded = new Set();
  let time = 0;
  const span = (phase, id, importer, length, inside) => {
    events.push([phase, time, id, importer]);
    time += length;
    inside?.();
    events.push(['leave', time]);
  };
  const load = (name, importer) => {
    const { locate = 0, compile = 0, execute = 0, imports = [] } = modules[name];
    const id = name.startsWith('node:') ? name : join(root, name);
    span('locate', name, importer, locate);
    events.push(['edge', time, id, importer]);
    if (loaded.has(name)) return;
    loaded.add(name);
    span('compile', id, importer, compile);
    span('execute', id, importer, execute, () => {
      for (const next of imports) load(next, id);
    });
  };
  load(Object.keys(modules)[0], undefined);
  return { ending: 'exited', time: time + other, events };
}
