// The least that any loader could do: remember every answer and function, check nothing, and run the modules.
const { readFileSync } = require('node:fs');
const { createRequire, isBuiltin } = require('node:module');
const { dirname } = require('node:path');
const { compileFunction } = require('node:vm');

const files = new Map();

function fileAt(filename) {
  if (!files.has(filename)) {
    const real = createRequire(filename);
    files.set(filename, { filename, folder: dirname(filename), real, requests: new Map(), run: undefined });
  }
  return files.get(filename);
}

function compile({ filename, real }) {
  const text = readFileSync(filename, 'utf8');
  if (filename.endsWith('.json')) return (_, __, module) => Object.assign(module, { exports: JSON.parse(text) });
  try {
    return compileFunction(text, ['exports', 'require', 'module', '__filename', '__dirname'], { filename });
  } catch {
    // An ES module or an addon, which clearing require.cache does not run again either.
    return (_, __, module) => Object.assign(module, { exports: real(filename) });
  }
}

module.exports = function load(name, from) {
  const modules = new Map();
  function requireFrom(parent, request) {
    if (isBuiltin(request)) return parent.real(request);
    if (!parent.requests.has(request)) parent.requests.set(request, fileAt(parent.real.resolve(request)));
    const file = parent.requests.get(request);
    if (modules.has(file)) return modules.get(file).exports;
    const own = (id) => requireFrom(file, id);
    own.resolve = file.real.resolve;
    const module = { exports: {}, require: own };
    modules.set(file, module);
    file.run ??= compile(file);
    file.run.call(module.exports, module.exports, own, module, file.filename, file.folder);
    return module.exports;
  }
  return requireFrom(fileAt(from), name);
};
