import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { printed } from '../support/oracle.js';
import { link, preload, project, root, sameAsNode } from '../support/project.js';

const hooks = join(root, 'test/packages/hooks/node_modules');
const withPackages = (t, tree, packages = hooks) => project(t, { ...tree, node_modules: link(packages) });

test('pirates transforms on every start, by its state of the day', (t) => {
  const app = withPackages(t, {
    'main.js': `const revert = require('pirates').addHook((code) => code.replace('@@', process.env.WORD), { exts: ['.js', '.tpl'] });
      console.log(require('./a'), require('./b')); revert(); console.log(require('./c'));`,
    'a.js': 'module.exports = "@@"',
    'b.tpl': 'module.exports = "@@"',
    'c.js': 'module.exports = "@@"',
  });
  for (const WORD of ['one', 'two']) {
    assert.equal(sameAsNode(app, ['main.js'], { env: { WORD } }).stdout, `${WORD} ${WORD}\n@@\n`);
  }
});

test('@babel/register compiles ES syntax, and its source maps apply', (t) => {
  const app = withPackages(t, {
    'main.js': `require('@babel/register')({ plugins: ['@babel/plugin-transform-modules-commonjs'], cache: false });
      console.log(require('./a').place());`,
    'a.js': `import { b } from './b';\n\nexport const place = () => b + new Error().stack.split('\\n')[1];`,
    'b.js': 'export const b = "b";',
  });
  assert.match(sameAsNode(app, ['main.js']).stdout, /^b .*a\.js:3:/);
});

test('proxyquire stubs a dependency for one load', (t) => {
  const app = withPackages(t, {
    'main.js': `const proxyquire = require('proxyquire');
      console.log(proxyquire('./a', { './b': { name: 'stub' }, os: { EOL: '!' } }), require('./a'));
      console.log(proxyquire.noCallThru()('./needs-absent', { absent: 'stub' }));`,
    'a.js': `module.exports = require('./b').name + require('os').EOL.trim();`,
    'b.js': 'exports.name = "real";',
    'needs-absent.js': `module.exports = require('absent');`,
  });
  assert.equal(sameAsNode(app, ['main.js']).stdout, 'stub! real\nstub\n');
});

test('require-in-the-middle sees core modules, packages and their inner files', (t) => {
  const app = withPackages(t, {
    'main.js': `new (require('require-in-the-middle').Hook)(['os', 'proxyquire'], { internals: true }, (exports, name) => {
        console.log(name); return name === 'os' ? 'replaced' : exports;
      });
      console.log(require('node:os')); require('proxyquire');`,
  });
  assert.match(sameAsNode(app, ['main.js']).stdout, /^os\nreplaced\n.*proxyquire.lib.proxyquire\.js/s);
});

const intercepted = {
  'hook.mjs': `import { register } from 'node:module'; import { Hook } from 'import-in-the-middle';
    import './shared.mjs';
    register('import-in-the-middle/hook.mjs', import.meta.url);
    new Hook((exported, name) => { if (name.endsWith('greet.mjs')) exported.greet = () => 'intercepted'; });`,
  'shared.mjs': `console.log('shared runs once');`,
  'greet.mjs': `import './shared.mjs'; export const greet = () => 'hello';`,
  'main.mjs': `import { greet } from './greet.mjs'; console.log(greet());`,
  'late.mjs': `import './hook.mjs'; await import('./main.mjs');`,
};
for (const args of [['--import', './hook.mjs', 'main.mjs'], ['late.mjs']]) {
  test(`import-in-the-middle rebinds an export: ${args.join(' ')}`, (t) => {
    const { stdout } = sameAsNode(withPackages(t, intercepted), ['--no-deprecation', ...args]);
    assert.equal(stdout, 'shared runs once\nintercepted\n');
  });
}

test('OpenTelemetry traces an ES module app', (t) => {
  const tree = {
    'tracing.mjs': `import { register } from 'node:module';
      import { registerInstrumentations } from '@opentelemetry/instrumentation';
      import { ExpressInstrumentation } from '@opentelemetry/instrumentation-express';
      import { HttpInstrumentation } from '@opentelemetry/instrumentation-http';
      import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
      register('@opentelemetry/instrumentation/hook.mjs', import.meta.url);
      const exporter = new InMemorySpanExporter();
      new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
      registerInstrumentations({ instrumentations: [new HttpInstrumentation(), new ExpressInstrumentation()] });
      process.on('exit', () => console.log(exporter.getFinishedSpans().map((span) => span.name).sort()));`,
    'main.mjs': `import express from 'express'; import { get } from 'node:http';
      const server = express().get('/orders/:id', (req, res) => res.send('ok')).listen(0, '127.0.0.1', () => {
        const request = { host: '127.0.0.1', port: server.address().port, path: '/orders/1', agent: false };
        get(request, (res) => res.resume().on('end', () => server.close()));
      });`,
  };
  const app = withPackages(t, tree, join(root, 'workloads/node_modules'));
  assert.match(
    sameAsNode(app, ['--no-deprecation', '--import', './tracing.mjs', 'main.mjs']).stdout,
    /GET \/orders\/:id/,
  );
});

test("Yarn Plug'n'Play loads packages from its archives, whichever preload comes first", (t) => {
  const app = project(t, {
    'package.json': { name: 'app', dependencies: { direct: 'file:./vendor/direct' } },
    'yarn.lock': '',
    '.yarnrc.yml': 'enableNetwork: false\nenableTelemetry: false\nenableGlobalCache: false\npnpEnableEsmLoader: true\n',
    'vendor/direct/package.json': { name: 'direct', version: '1.0.0', dependencies: { inner: 'file:../inner' } },
    'vendor/direct/index.js': `module.exports = [require('inner'), __filename.includes('.zip')];`,
    'vendor/inner/package.json': { name: 'inner', version: '1.0.0', main: 'data.json' },
    'vendor/inner/data.json': '"inner"',
    'main.js': `console.log(require('direct')); try { require('inner'); } catch (error) { console.log(error.code); }`,
  });
  const env = { YARN_GLOBAL_FOLDER: join(app.base, 'yarn'), YARN_ENABLE_IMMUTABLE_INSTALLS: 'false' };
  const install = app.node([join(hooks, '@yarnpkg/cli-dist/bin/yarn.js'), 'install'], { env });
  assert.equal(install.status, 0, install.stdout);

  const { stdout } = sameAsNode(app, ['main.js'], { env: { NODE_OPTIONS: '-r ./.pnp.cjs' } });
  assert.equal(stdout, "[ 'inner', true ]\nMODULE_NOT_FOUND\n");
  for (const run of ['cold', 'warm']) printed(app.node(['-r', preload, '-r', './.pnp.cjs', 'main.js']), stdout, run);
});
