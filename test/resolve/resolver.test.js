import assert from 'node:assert/strict';
import { isBuiltin } from 'node:module';
import { test } from 'node:test';
import { MemoryFiles } from '../../build/files/memory.js';
import { FilesProbe } from '../../build/files/probe.js';
import { Resolver } from '../../build/resolve/resolver.js';

const tree = {
  '/app/package.json': '{}',
  '/app/node_modules/p/package.json': '{ "exports": { "node-addons": "./native.js", "default": "./plain.js" } }',
  '/app/node_modules/p/native.js': '',
  '/app/node_modules/p/plain.js': '',
  '/app/bin.js': { link: 'node_modules/p/plain.js' },
};
const resolverWith = (options, probe = new FilesProbe(new MemoryFiles(tree))) =>
  new Resolver({ probe, isCore: isBuiltin, ...options });

test('every resolution asks its questions again, so that each has its own evidence', () => {
  const files = new MemoryFiles(tree);
  const plain = new FilesProbe(files);
  const asked = [];
  const recorder = (question) => (path) => asked.push(`${question} ${path}`) && plain[question](path);
  const resolver = resolverWith({}, { kind: recorder('kind'), text: recorder('text'), realPath: recorder('realPath') });
  for (let count = 0; count < 2; count++) {
    resolver.resolveRequire('p', '/app/main.js');
    assert.deepEqual(asked.splice(0), [
      'text /app/package.json',
      'kind /app/node_modules',
      'kind /app/node_modules/p',
      'text /app/node_modules/p/package.json',
      'kind /app/node_modules/p/native.js',
      'realPath /app/node_modules/p/native.js',
    ]);
  }
  files.write('/app/node_modules/p/package.json', '{ "exports": "./plain.js" }');
  assert.equal(resolver.resolveRequire('p', '/app/main.js'), '/app/node_modules/p/plain.js');
});

test('without addons their condition is skipped, and the trace says so', () => {
  const steps = [];
  const resolver = resolverWith({ addons: false, trace: (step) => steps.push(step) });
  assert.equal(resolver.resolveImport('p', 'file:///app/main.js'), 'file:///app/node_modules/p/plain.js');
  const conditions = steps.filter(({ step }) => step === 'condition').map(({ name, matched }) => [name, matched]);
  assert.deepEqual(conditions, [
    ['node-addons', false],
    ['default', true],
  ]);
});

test('the entry keeps its symlink only under preserveSymlinksMain', () => {
  const entries = (resolver) => [
    resolver.findPath('/app/bin', [], ['.js'], true),
    resolver.resolveImport('file:///app/bin.js'),
  ];
  const real = '/app/node_modules/p/plain.js';
  assert.deepEqual(entries(resolverWith({ preserveSymlinks: true })), [real, `file://${real}`]);
  assert.deepEqual(entries(resolverWith({ preserveSymlinksMain: true })), ['/app/bin.js', 'file:///app/bin.js']);
});

test('URLs that are not files pass through, and a data: module can import only core modules and URLs', () => {
  const resolver = resolverWith({});
  const data = 'data:text/javascript,0';
  for (const url of [data, 'node:absent', 'custom:thing'])
    assert.equal(resolver.resolveImport(url, 'file:///app/a.js'), url);
  assert.equal(resolver.resolveImport('fs', data), 'node:fs');
  for (const specifier of ['./a.js', 'p']) {
    assert.throws(() => resolver.resolveImport(specifier, data), { code: 'ERR_UNSUPPORTED_RESOLVE_REQUEST' });
  }
});
