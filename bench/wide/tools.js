import { symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import {
  age,
  cold,
  compare,
  compileCache,
  corelode,
  geomean,
  node,
  peers,
  picked,
  plain,
  scratch,
  times,
} from '../support/index.js';

const testFile = (index) => `const assert = require('node:assert');
const { test } = require('node:test');
const service = require('../src/service.js');
test('case ${index}', () => assert.equal(service.describe(${index}), 'order ${index}'));`;

const PROJECT = {
  'package.json': '{ "name": "sample", "version": "1.0.0" }',
  'eslint.config.js': "module.exports = [{ rules: { 'no-unused-vars': 'warn' } }];",
  'index.html': '<script type="module" src="./src/page.mjs"></script>',
  'src/page.mjs': 'const unused = 1\ndocument.title = ["a","b"].join( " " )',
  'src/types.ts': 'export const double = (n: number): number => n * 2;',
  'src/service.js': "require('ajv');\nexports.describe = (id) => 'order ' + id;",
  'spec.js': "it('adds', () => require('node:assert').equal(1 + 1, 2));",
  ...Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`test/${index}.test.js`, testFile(index)])),
};

const TOOLS = {
  eslint: ['src/page.mjs'],
  prettier: ['src/page.mjs'],
  npm: ['pkg', 'get', 'name'],
  tsc: ['--noEmit', '--listFiles', '--lib', 'es5', '--typeRoots', 'none', 'src/types.ts'],
  webpack: ['--mode', 'development', '--entry', './src/page.mjs'],
  vite: ['build'],
  mocha: ['spec.js'],
};

const withoutWhatVaries = (text) =>
  text.replace(/ ?\(?\d[\d.]* ?m?s\b\)?|duration_ms.*|\[(emitted|compared for emit)\]/g, '');

/** Whole tools through `corelode exec`, and a suite of 100 files through `corelode --test`. */
export async function tools(out) {
  const names = [...Object.keys(TOOLS), 'node-test'].filter(picked);
  if (names.length === 0) return;
  const cwd = scratch(PROJECT);
  symlinkSync(join(peers('wide'), 'node_modules'), join(cwd, 'node_modules'));
  await age();

  const more = { cwd, env: { PATH: dirname(node(26)) + delimiter + process.env.PATH } };
  const results = names.map((name) => {
    const suite = ['--test', '--test-reporter=tap'];
    const direct = TOOLS[name] ? [`node_modules/.bin/${name}`, ...TOOLS[name]] : suite;
    const ours = () => corelode(26, TOOLS[name] ? ['exec', name, ...TOOLS[name]] : suite, more);
    const contenders = {
      node: plain(26, direct, more),
      cache: compileCache(26, direct, more),
      first: cold(ours()),
      warm: ours(),
    };
    const settings = TOOLS[name] ? { rounds: 5 } : { rounds: 3 };
    return { name, ...compare(contenders, { ...settings, normalize: withoutWhatVaries }) };
  });

  const gains = [(tool) => tool.node.ms / tool.warm.ms, (tool) => tool.cache.ms / tool.warm.ms];
  out.table(
    'Tools on Node 26: whole process, ms',
    ['Tool', 'Node', 'Compile cache', 'First run', 'Warm', 'Gain on Node', 'Gain on cache'],
    [
      ...results.map((tool) => [
        tool.name,
        ...[tool.node, tool.cache, tool.first, tool.warm].map(({ ms }) => ms),
        ...gains.map((gain) => times(gain(tool))),
      ]),
      ['Geometric mean', '', '', '', '', ...gains.map((gain) => times(geomean(results.map(gain))))],
    ],
  );
}
