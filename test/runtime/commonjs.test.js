import { ATTEMPT, behavesAsNode } from '../support/oracle.js';
import { link } from '../support/project.js';

behavesAsNode(
  'the wrapper gives five arguments, and exports as this',
  `console.log(arguments.length, this === exports, [...arguments].map((value) => typeof value), __filename, __dirname);
   console.log(Object.keys(require), require.name, require.length, require.resolve.name, require.resolve.paths.name);
   console.log(require instanceof Function, module instanceof require('module'), module.paths instanceof Array);
   console.log(exports instanceof Object, require.resolve instanceof Function, module.children instanceof Array);
   console.log(require.cache === require('module')._cache, require.extensions === require('module')._extensions);
   console.log(new.target, arguments.callee.length, arguments.callee.name);
   return console.log('returns');`,
);

behavesAsNode('a module object prints as it does under Node', {
  'main.js': `require('./a'); require('./a'); require('./b.json');
    console.log(Object.keys(module), module.id, module.children.map((child) => ({ ...child, children: child.children.length })));
    console.log(Object.keys(require.cache), process.mainModule === module, module.parent, module.isPreloading);`,
  'a.js': `console.log(module.loaded, module.parent.id, require.main === module.parent); require('./b.json');`,
  'b.json': '[1]',
});

behavesAsNode('exports is only an alias of module.exports', {
  'main.js': `console.log(require('./rebinds'), require('./replaces'), require('./nothing'), require('./nothing'));`,
  'rebinds.js': 'exports.a = 1; exports = { b: 2 };',
  'replaces.js': 'exports.a = 1; module.exports = { b: 2 };',
  'nothing.js': 'console.log("runs once"); module.exports = undefined;',
});

behavesAsNode('a cycle sees partial exports, and a missing property warns', {
  'main.js': `process.on('warning', (warning) => console.log(warning.message));
    const a = require('./a'); console.log(a, Object.getPrototypeOf(a) === Object.prototype);`,
  'a.js': `exports.early = 1; require('./b'); exports.late = 2;`,
  'b.js': `const a = require('./a'); console.log(a.early, a.late, a.__esModule, Object.keys(a));`,
});

behavesAsNode('a module that throws leaves the cache and its parent, and runs again', {
  'main.js': `${ATTEMPT} for (const _ of [1, 2]) attempt(() => require('./bad'));
    console.log(Object.keys(require.cache), module.children.length);`,
  'bad.js': `require('./good'); throw new RangeError('run ' + (globalThis.runs = (globalThis.runs ?? 0) + 1));`,
  'good.js': 'console.log("good")',
});

behavesAsNode('entries of require.cache can be deleted, planted and replaced', {
  'main.js': `const path = require.resolve('./count');
    console.log(require('./count'), require('./count'));
    delete require.cache[path]; console.log(require('./count'));
    require.cache[path] = { exports: 'planted', loaded: true }; console.log(require('./count'));
    require.cache[path] = { exports: 'bare' }; console.log(require('./count'));
    require.cache.fs = { exports: 'not fs' }; console.log(require('fs'), typeof require('node:fs'));
    require('module')._cache = { __proto__: null }; console.log(require('./count'));`,
  'count.js': 'module.exports = globalThis.count = (globalThis.count ?? 0) + 1;',
});

behavesAsNode('core modules come before files, and some need their prefix', {
  'main.js': `${ATTEMPT} console.log(require('path') === require('node:path'), require('path/'), require('test'));
    for (const id of ['fs', 'node:fs', 'node:test', 'node:nothing', 'internal/util']) attempt(() => require.resolve(id));
    attempt(() => require('node:nothing')); attempt(() => require('node:internal/util'));
    console.log(require.resolve.paths('fs'), require.resolve.paths('node:fs'), require.resolve.paths('./a'));`,
  'node_modules/path/index.js': 'module.exports = "a package";',
  'node_modules/test/index.js': 'module.exports = "not node:test";',
});

behavesAsNode(
  "bad arguments get Node's errors",
  `${ATTEMPT} for (const id of [undefined, null, 1, {}, '', 'a\\0b', './a\\0b']) {
     attempt(() => require(id)); attempt(() => require.resolve(id)); attempt(() => require.resolve.paths(id));
   }
   for (const paths of ['x', [1], null, []]) attempt(() => require.resolve('a', { paths }));`,
);

behavesAsNode('files are tried by extension, then as a folder', {
  'main.js': `for (const id of ['./a', './a/', './b', './c', './d', './e', './f.txt', './g', './a/.', './c/lib/..']) {
    console.log(require(id), require.resolve(id));
  }`,
  'a.js': 'module.exports = "a.js"',
  'a.json': '"a.json"',
  'a/index.js': 'module.exports = "a/index.js"',
  'b.json': '"b.json"',
  'c/package.json': { main: 'lib' },
  'c/lib/index.json': '"c/lib/index.json"',
  'd/package.json': { main: '' },
  'd/index.js': 'module.exports = "d/index.js"',
  e: 'module.exports = "no extension"',
  'e.js': '',
  'f.txt': 'module.exports = "unknown extension"',
  'g/package.json': { main: '../b' },
});

behavesAsNode('a failed lookup has the code, message and require stack of Node', {
  'main.js': `require('./lib/inner');`,
  'lib/inner.js': `for (const id of ['./absent', 'absent', 'no-main', 'closed/secret', 'closed', 'escapes', '#absent']) {
    try { require(id); } catch (error) { console.log(error.message, { ...error }, error.requireStack instanceof Array); }
  }`,
  'node_modules/no-main/package.json': { main: 'gone.js' },
  'node_modules/closed/package.json': { exports: { './open': './secret.js' } },
  'node_modules/closed/secret.js': '',
  'node_modules/escapes/package.json': { exports: './../closed/secret.js' },
});

behavesAsNode('a wrong main that falls back to index warns on every start', {
  'main.js': `process.on('warning', ({ code, message }) => console.log(code, message)); console.log(require('old'));`,
  'node_modules/old/package.json': { main: 'gone.js' },
  'node_modules/old/index.js': 'module.exports = 1;',
});

behavesAsNode('require.resolve takes paths, and module.paths can be edited', {
  'main.js': `${ATTEMPT} attempt(() => require('far'));
    attempt(() => require.resolve('far', { paths: [__dirname + '/other/deep'] }));
    attempt(() => require.resolve('./far', { paths: ['nowhere', 'other/node_modules'] }));
    module.paths.push(__dirname + '/other/node_modules'); attempt(() => require('far'));
    require('./sibling');`,
  'sibling.js': `${ATTEMPT} module.paths.length = 0; attempt(() => require.resolve('near'));`,
  'node_modules/near.js': '',
  'other/node_modules/far/index.js': 'module.exports = "far";',
});

behavesAsNode(
  'NODE_PATH and the global folders are searched last, and _initPaths reads them again',
  {
    'main.js': `console.log(require('both'), require('listed'), require('global'), require.resolve.paths('x'));
      process.env.NODE_PATH = __dirname + '/late'; require('module')._initPaths(); console.log(require('added'));`,
    'node_modules/both.js': 'module.exports = "local"',
    'extra/both.js': 'module.exports = "extra"',
    'extra/listed.js': 'module.exports = "listed"',
    'home/.node_modules/global.js': 'module.exports = "global"',
    'late/added.js': 'module.exports = "added"',
  },
  { env: { NODE_PATH: 'extra', HOME: 'home' } },
);

const linked = {
  'main.js': link('real/main.js'),
  'real/main.js': `${ATTEMPT} console.log(__filename); attempt(() => require('linked')); attempt(() => require('./near'));`,
  'real/near.js': 'module.exports = __filename',
  'store/linked/index.js': 'module.exports = [__filename, module.paths[0]]',
  'node_modules/linked': link('../store/linked'),
};
for (const flags of [[], ['--preserve-symlinks'], ['--preserve-symlinks-main']]) {
  behavesAsNode(`symlinks, with ${flags[0] ?? 'no flag'}`, linked, { args: [...flags, 'main.js'] });
}

const mapped = {
  'package.json': {
    name: 'self',
    exports: { './own': { custom: './custom.js', require: './plain.js' } },
    imports: { '#own': { custom: './custom.js', default: './plain.js' }, '#dep/*': 'dep/*.js' },
  },
  'main.js': `console.log(require('self/own'), require('#own'), require('#dep/a'));`,
  'custom.js': 'module.exports = "custom"',
  'plain.js': 'module.exports = "plain"',
  'node_modules/dep/a.js': 'module.exports = "dep"',
};
behavesAsNode('a package names itself and its imports', mapped);
behavesAsNode('-C adds a condition', mapped, { args: ['-C', 'custom', 'main.js'] });
behavesAsNode('NODE_OPTIONS adds a condition', mapped, { env: { NODE_OPTIONS: '--conditions="custom"' } });

behavesAsNode('createRequire and new Module join the same module system', {
  'main.js': `${ATTEMPT} const Module = require('module');
    const other = Module.createRequire(require('url').pathToFileURL(__dirname + '/lib/x.js'));
    console.log(other('./a') === require('./lib/a'), other.main === module, Module.createRequire(__dirname + '/lib/')('./a'));
    const made = new Module('made'); made.paths = []; made.filename = __dirname + '/lib/made.js';
    console.log(made._compile('exports.a = require("./a"); return 7', made.filename), made.exports);
    const loaded = new Module('loaded', module); loaded.load(__dirname + '/lib/a.js'); console.log(loaded.exports, loaded.loaded);
    attempt(() => new Module('').require('./lib/a')); attempt(() => Module._load('./lib/a', null));
    attempt(() => Module._resolveFilename('./lib/a', { id: 'fake', filename: __filename, paths: [] }));`,
  'lib/a.js': 'exports.name = "a";',
});

behavesAsNode('JSON is parsed afresh into objects of the program, and its errors name the file', {
  'main.js': `${ATTEMPT} const data = require('./bom.json');
    console.log(data, data instanceof Object, data.list instanceof Array, Object.keys(require('./proto.json')));
    attempt(() => require('./broken.json')); attempt(() => require('./empty.json'));`,
  'bom.json': '\ufeff{\r\n"list": ["é"]\r\n}',
  'proto.json': '{ "__proto__": 1 }',
  'broken.json': '{ "a": ',
  'empty.json': '',
});

behavesAsNode('sources run as editors save them', {
  'main.js': `for (const name of ['bom', 'shebang', 'comment', 'crlf', 'latin1', 'empty', 'html', 'sp ace/é#?%20']) {
    console.log(require('./' + name));
  }`,
  'bom.js': '\ufeffmodule.exports = new Error().stack.split("\\n")[1];',
  'shebang.js': '#!/usr/bin/env node\r\n"use strict"; module.exports = [(function () { return this; })()];',
  'comment.js': 'module.exports = 1; // no line end',
  'crlf.js': 'module.exports = [`a\r\nb`, String(() => {\r\n})];',
  'latin1.js': Buffer.from('module.exports = escape("caf\xe9")', 'latin1'),
  'empty.js': '',
  'html.js': '--> a comment\nmodule.exports = 1 <!-- another',
  'sp ace/é#?%20.js': 'module.exports = [__filename, "日本語 😀"]',
});

behavesAsNode('a syntax error shows its line, and no source can close the wrapper', {
  'main.js': `for (const name of ['typo', 'closes', 'open', 'comment']) {
    try { require('./' + name); } catch (error) { console.log(error instanceof SyntaxError, error.stack.split('\\n    at ')[0]); }
  }`,
  'typo.js': 'const a = ;',
  'closes.js': '}); console.log("escaped"); (function () {',
  'open.js': 'if (true) {\n',
  'comment.js': '/* never closed',
});

behavesAsNode('a module may declare the names that the wrapper gives it', {
  'main.js': `require('./a');`,
  'a.js': `var module; function require() { return 'own'; } var exports = 1; console.log(require(), typeof module, exports);`,
});

behavesAsNode('call sites name the file, line and column', {
  'main.js': `require('./a');`,
  'a.js': `Error.prepareStackTrace = (_, sites) => sites; const [site] = new Error().stack;
    console.log(site.getFileName(), site.getLineNumber(), site.getColumnNumber(), site.getTypeName(), site.isEval());
    console.log(new Error().stack.map((one) => one.getFileName()).filter((name) => name?.startsWith(__dirname)));`,
});

behavesAsNode('a broken package.json fails as it does under Node', {
  'main.js': `for (const id of ['./a/x', './a', 'b']) try { require(id); } catch (error) { console.log(error.name, error.code); }`,
  'a/package.json': '{ "type": ',
  'a/x.js': '',
  'node_modules/b/package.json': '{,}',
  'node_modules/b/index.js': '',
});

behavesAsNode(
  "a start loads none of Node's slower modules for its own use",
  `console.log(process.moduleLoadList.filter((name) => /^NativeModule (zlib|http|os)$/.test(name)));`,
);

behavesAsNode('a chain of 500 requires fits in the stack', {
  ...Object.fromEntries(
    Array.from({ length: 500 }, (_, n) => [`${n + 1}.js`, `module.exports = require('./${n}') + 1`]),
  ),
  '0.js': 'module.exports = 0',
  'main.js': `console.log(require('./500'))`,
});
