import assert from 'node:assert/strict';
import { isBuiltin } from 'node:module';
import { win32 } from 'node:path';
import { test } from 'node:test';
import { MemoryFiles } from '../../build/files/memory.js';
import { FilesProbe } from '../../build/files/probe.js';
import { lookupPaths, nodeModulePaths } from '../../build/resolve/module-paths.js';
import { Resolver } from '../../build/resolve/resolver.js';

const backward = (path) => path.replaceAll('/', '\\');

for (const [top, url] of [
  ['C:/', 'file:///C:/'],
  ['//server/share/', 'file://server/share/'],
]) {
  test(`Windows paths under ${backward(top)} resolve for require and import`, () => {
    const tree = {
      'my app/package.json': '{ "type": "module", "imports": { "#lib/*": "./lib/*.js" } }',
      'my app/lib/a.js': '',
      'my app/lib/index.json': '',
      'my app/node_modules/@org/p': { link: '..\\..\\..\\store\\p' },
      'store/p/package.json': '{ "exports": { "./*": "./dist/*.js" } }',
      'store/p/dist/x/y.js': '',
      'node_modules/old/package.json': '{ "main": "lib/start" }',
      'node_modules/old/lib/start.js': '',
    };
    const entries = Object.fromEntries(Object.entries(tree).map(([name, entry]) => [backward(top + name), entry]));
    const probe = new FilesProbe(new MemoryFiles(entries, { path: win32 }), win32);
    const resolver = new Resolver({ probe, path: win32, isCore: isBuiltin });
    const parent = backward(`${top}my app/src/main.js`);
    const parentUrl = `${url}my%20app/src/main.js`;

    const both = {
      '../lib/a.js': 'my app/lib/a.js',
      '#lib/a': 'my app/lib/a.js',
      '@org/p/x/y': 'store/p/dist/x/y.js',
      old: 'node_modules/old/lib/start.js',
    };
    for (const [identifier, file] of Object.entries(both)) {
      assert.equal(resolver.resolveRequire(identifier, parent), backward(top + file));
      assert.equal(resolver.resolveImport(identifier, parentUrl), url + encodeURI(file));
    }
    for (const identifier of ['..\\lib\\a', `${top}my app/lib/a`, backward(`${top}my app/lib/a`)]) {
      assert.equal(resolver.resolveRequire(identifier, parent), backward(`${top}my app/lib/a.js`));
    }
    assert.equal(resolver.resolveRequire('..\\lib', parent), backward(`${top}my app/lib/index.json`));
    assert.equal(resolver.packageScope(parent).path, backward(`${top}my app/package.json`));
    assert.throws(() => resolver.resolveRequire('@org/p/..\\..\\x', parent), { code: 'ERR_INVALID_MODULE_SPECIFIER' });
    assert.throws(() => resolver.resolveImport('../lib/b.js', parentUrl), {
      message: `Cannot find module '${backward(`${top}my app/lib/b.js`)}' imported from ${parent}`,
    });
  });
}

test('module paths on Windows end at the drive', () => {
  const expected = ['C:/a/node_modules/b/node_modules', 'C:/a/node_modules', 'C:/node_modules'].map(backward);
  assert.deepEqual(nodeModulePaths('C:/a/node_modules/b', win32), expected);
  assert.deepEqual(nodeModulePaths('C:\\', win32), ['C:\\node_modules']);
  assert.deepEqual(lookupPaths('.\\x', 'C:\\a\\b.js', expected, [], win32), ['C:\\a']);
});
