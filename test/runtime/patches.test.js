import { test } from 'node:test';
import { ATTEMPT, behavesAsNode, printed } from '../support/oracle.js';
import { nodeMajor, preload, project } from '../support/project.js';

const modules = {
  'a.js': `require('fs'); require('dep'); require('./b.json'); require('./b.json'); console.log('a');`,
  'b.json': '1',
  'node_modules/dep/package.json': { main: 'dep.js' },
  'node_modules/dep/dep.js': `console.log('dep');`,
};

/** Replaces a function by one that prints its first argument, where that is the app's, and calls the original. */
const spy = (owner, name) => `{
  const Module = require('module'), fs = require('fs'), owner = ${owner}, original = owner['${name}'];
  owner['${name}'] = function (...args) {
    console.log('${name}', args[0]?.id ?? args[0]);
    return original.apply(this, args);
  };
}`;

const STEPS = [
  ...['_load', '_resolveFilename', '_findPath', '_nodeModulePaths', '_resolveLookupPaths', 'wrap'].map((name) => [
    'Module',
    name,
  ]),
  ...['require', 'load', '_compile'].map((name) => ['Module.prototype', name]),
  ['Module._extensions', '.js'],
  ['Module._extensions', '.json'],
  ['fs', 'readFileSync'],
  ['fs', 'realpathSync'],
];

for (const [owner, name] of STEPS) {
  test(`a patch of ${owner}['${name}'] is called as Node calls it, whenever it was made`, (t) => {
    const app = project(t, {
      ...modules,
      'spy.js': spy(owner, name),
      'main.js': `if (process.argv[2]) require('./spy'); console.log('start'); require('./a');`,
    });
    const fromStart = (result) => ({ ...result, stdout: result.stdout.slice(result.stdout.lastIndexOf('start\n')) });
    printed(app.preloaded(['main.js']), app.node(['main.js']).stdout, 'the run that saves the image');
    const late = app.node(['main.js', 'spy']).stdout;
    const early = fromStart(app.node(['-r', './spy', 'main.js'])).stdout;
    for (const run of ['first', 'second']) {
      printed(app.preloaded(['main.js', 'spy']), late, `${run} run, patched by the program`);
      printed(fromStart(app.node(['-r', './spy', '-r', preload, 'main.js'])), early, `${run} run, patched earlier`);
    }
  });
}

test('what a patch answers is never given to a run without it', (t) => {
  const app = project(t, {
    'main.js': `const Module = require('module'), fs = require('fs');
      const wrap = (owner, name, change) => { const original = owner[name]; owner[name] = function (first, ...rest) { return change(first, (next) => original.call(this, next, ...rest)); }; };
      ({
        none() {},
        resolve: () => wrap(Module, '_resolveFilename', (id, next) => next(id.replace('real', 'fake'))),
        find: () => wrap(Module, '_findPath', (id, next) => next(id.replace('real', 'fake'))),
        realpath: () => wrap(fs, 'realpathSync', (path, next) => next(path.replace('real.js', 'fake.js'))),
        read: () => wrap(fs, 'readFileSync', (path, next) => next(path).replace('real', 'read')),
        compile: () => wrap(Module.prototype, '_compile', (source, next) => next(source.replace('real', 'hook'))),
        wrapper: () => { Module.wrapper[0] += 'console.log("wrapped");'; },
      })[process.argv[2]]();
      console.log(require('./real'));`,
    'real.js': 'module.exports = "real"',
    'fake.js': 'module.exports = "fake"',
  });
  for (const patch of ['resolve', 'find', 'realpath', 'read', 'compile', 'wrapper'].flatMap((one) => [
    one,
    'none',
    one,
  ])) {
    printed(app.corelode(['main.js', patch]), app.node(['main.js', patch]).stdout, patch);
  }
});

behavesAsNode('a new extension is tried in lookups, and the longest one picks the handler', {
  'main.js': `${ATTEMPT} attempt(() => require('./a'));
    for (const extension of ['.txt', '.spec.js']) require.extensions[extension] = (module, file) => { module.exports = [extension, file]; };
    for (const id of ['./a', './folder', './b.spec.js', './b']) attempt(() => require(id));
    delete require.extensions['.json']; attempt(() => require('./c'));`,
  'a.txt': '',
  'folder/index.txt': '',
  'b.spec.js': '',
  'c.json': '1',
});

behavesAsNode('a handler may replace _compile on one module', {
  'main.js': `const original = require.extensions['.js'];
    require.extensions['.js'] = (module, file) => {
      module._compile = function (source, ...rest) { delete this._compile; return this._compile(source + '+ 1', ...rest); };
      original(module, file);
    };
    console.log(require('./a'));`,
  'a.js': 'module.exports = 1',
});

behavesAsNode('a patched fs serves files that are not on disk', {
  'main.js': `const Module = require('module'), fs = require('fs'), { _findPath } = Module, { readFileSync } = fs;
    Module._findPath = (id, ...rest) => (id.startsWith('virtual') ? '/nowhere/' + id : _findPath(id, ...rest));
    fs.readFileSync = (path, ...rest) => (path.startsWith('/nowhere/') ? (path.endsWith('.json') ? '[2]' : 'exports.a = __filename') : readFileSync(path, ...rest));
    console.log(require('virtual.js'), require('virtual.json'));`,
});

behavesAsNode('a patched process.dlopen loads addons', {
  'main.js': `process.dlopen = (module, file) => { module.exports = file; }; console.log(require('./addon'));`,
  'addon.node': '',
});

behavesAsNode('a patch that is taken off again leaves no trace', {
  'main.js': `const Module = require('module'), { _resolveFilename } = Module;
    Module._resolveFilename = (id, ...rest) => _resolveFilename('./b', ...rest);
    console.log(require('./a'));
    Module._resolveFilename = _resolveFilename;
    console.log(require('./a'), require('./lib/c'));`,
  'a.js': 'module.exports = "a"',
  'b.js': 'module.exports = "b"',
  'lib/c.js': 'module.exports = require("../a")',
});

behavesAsNode('a patch of fs.promises.readFile is used for ES modules as under Node', {
  'main.js': `const { promises } = require('fs'), { readFile } = promises;
    promises.readFile = async (...args) => String(await readFile(...args)).replace('disk', 'patch');
    import('./a.mjs').then((a) => console.log(a.default));`,
  'a.mjs': 'export default "disk";',
});

behavesAsNode(
  'registerHooks sees require and import, until it is deregistered',
  {
    'main.js': `require('./early.mjs');
      const hooks = require('module').registerHooks({
        resolve(id, context, next) { console.log('resolve', id); return next(id.replace('alias', './a.js'), context); },
        load(url, context, next) { const loaded = next(url, context); return { ...loaded, source: String(loaded.source).replace('disk', 'hook') }; },
      });
      console.log(require('alias'));
      import('./b.mjs').then(({ b }) => { hooks.deregister(); console.log(b, require('./c')); });`,
    'early.mjs': 'console.log("early runs once");',
    'a.js': 'module.exports = "disk"',
    'b.mjs': 'import "./early.mjs"; export const b = "disk"',
    'c.js': 'module.exports = "disk"',
  },
  { skip: nodeMajor < 22 },
);

behavesAsNode('APM-style listeners on the diagnostics channel see each require', {
  ...modules,
  'main.js': `const log = (name) => ({ id }) => console.log(name, id);
    require('diagnostics_channel').tracingChannel('module.require').subscribe({ start: log('start'), end: log('end'), error: log('error') });
    require('./a'); try { require('./absent'); } catch {}`,
});
