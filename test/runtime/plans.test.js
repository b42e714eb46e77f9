import assert from 'node:assert/strict';
import { test } from 'node:test';
import { listing, nodeMisbehaves, randomGraph } from '../support/graphs.js';
import { DEBUG, reuse } from '../support/image.js';
import { printed } from '../support/oracle.js';
import { link, project, sameAsNode } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

const isPlanned = ({ stderr }) => stderr.includes(' by its plan');

const GRAPH = {
  'package.json': { type: 'module' },
  'main.js': `if (process.argv[2]) await import(process.argv[2]);
    console.log(await import('./lib/root.js').then((all) => ({ ...all }), (error) => error.code ?? error.name));`,
  'lib/root.js': `export * from './names.cjs'; export * from '../sub/kind.js'; export { where } from 'p';
    export { default as data } from './data.json' with { type: 'json' };
    import { value, count } from './leaf.js'; import { sep } from 'node:path';
    export const seen = [value, count, sep];`,
  'lib/leaf.js': `console.log('leaf'); export const value = 1; export let count = 0;`,
  'lib/names.cjs': `console.log('names'); exports.first = 1;`,
  'lib/data.json': [1],
  'sub/kind.js': 'console.log(typeof require);',
  'node_modules/p': link('../store/one'),
  'store/one/package.json': { exports: './a.mjs' },
  'store/one/a.mjs': `export const where = 'one';`,
  'store/one/b.mjs': `export const where = 'b';`,
  'store/two/package.json': { exports: './a.mjs' },
  'store/two/a.mjs': `export const where = 'two';`,
};
const QUIET = { env: { NODE_NO_WARNINGS: '1' } };

// Each is a change, and whether the plan outlives it.
const CHANGES = {
  'an edit to a value': [{ 'lib/leaf.js': GRAPH['lib/leaf.js'].replace('1', '2') }, true],
  'an edit to JSON': [{ 'lib/data.json': [2] }, true],
  'exports in another order': [{ 'lib/leaf.js': `export let count = 5; export const value = 6;` }, false],
  'an export that is gone': [{ 'lib/leaf.js': 'export const value = 1;' }, false],
  'a new cycle': [
    { 'lib/leaf.js': `import { where } from './root.js'; console.log(where); ${GRAPH['lib/leaf.js']}` },
    false,
  ],
  'a syntax error': [{ 'lib/leaf.js': `${GRAPH['lib/leaf.js']} )` }, false],
  'a deleted file': [{ 'lib/leaf.js': null }, false],
  'a new name in CommonJS': [{ 'lib/names.cjs': 'exports.before = 0; exports.first = 1;' }, false],
  'a manifest that makes a file CommonJS': [{ 'sub/package.json': { type: 'commonjs' } }, false],
  'edited exports': [{ 'store/one/package.json': { exports: './b.mjs' } }, false],
  'a retargeted link': [{ 'node_modules/p': link('../store/two') }, false],
  'a nearer package': [{ 'lib/node_modules/p': link('../../store/two') }, false],
};

for (const [name, [change, isKept]] of Object.entries(CHANGES)) {
  test(`a plan ${isKept ? 'outlives' : 'gives way to'} ${name}`, (t) => {
    const app = project(t, GRAPH);
    const run = () => app.corelode(['main.js'], { env: DEBUG });
    const before = run().stdout;
    assert.ok(isPlanned(run()));
    app.write(change);
    const { stdout } = app.node(['main.js']);
    const after = run();
    assert.notEqual(stdout, before);
    assert.deepEqual([after.stdout, isPlanned(after), run().stdout], [stdout, isKept, stdout]);
  });
}

test('a plan allows for what has been loaded before it', (t) => {
  const app = project(t, GRAPH);
  const earlier = ['./lib/leaf.js', './lib/names.cjs', 'node:path', ''];
  for (const first of earlier) sameAsNode(app, ['main.js', first], QUIET);
  for (const first of earlier) {
    const { stdout, stderr } = app.corelode(['main.js', first], { env: DEBUG });
    assert.equal(stdout, app.node(['main.js', first]).stdout);
    assert.doesNotMatch(stderr, /compil|resolving/);
  }
});

test('a plan sees a file that the program writes just before the import', (t) => {
  const app = project(t, {
    ...GRAPH,
    'edit.cjs': `require('fs').writeFileSync('lib/leaf.js', 'export let count = 7; export const value = 8;');`,
  });
  app.corelode(['main.js']);
  assert.match(app.corelode(['main.js', './edit.cjs']).stdout, /seen: \[ 8, 7,/);
});

test('the answers beneath a plan are kept through many saves', (t) => {
  const app = project(t, GRAPH);
  for (let save = 0; save < 19; save++) {
    app.write({ 'lib/leaf.js': `${GRAPH['lib/leaf.js']} // ${save}` });
    assert.equal(isPlanned(app.corelode(['main.js'], { env: DEBUG })), save > 0);
  }
  app.write({ 'store/one/package.json': { exports: './b.mjs' } });
  const after = app.corelode(['main.js'], { env: DEBUG });
  assert.match(after.stderr, /resolving p again/);
  assert.equal(reuse(after).compiled, 1);
});

test('TypeScript in a plan follows its tsconfig', (t) => {
  const paths = (target) => ({ 'tsconfig.json': { compilerOptions: { paths: { '@/*': [`./${target}/*`] } } } });
  const app = project(t, {
    ...paths('one'),
    'package.json': { type: 'module' },
    'main.ts': `import { E } from '@/e'; import './other.js'; console.log(E[0]);`,
    'other.js': '',
    'one/e.ts': 'export enum E { One }',
    'two/e.ts': 'export enum E { Two }',
  });
  app.corelode(['main.ts']);
  const warm = app.corelode(['main.ts'], { env: DEBUG });
  assert.deepEqual([warm.stdout, isPlanned(warm)], ['One\n', true]);
  app.write(paths('two'));
  printed(app.corelode(['main.ts']), 'Two\n');
});

/** The text with a value changed, a line dropped, or two lines swapped. */
function edited(random, text) {
  const lines = text.split('\n');
  const [one, other] = [random.below(lines.length), random.below(lines.length)];
  return random.pick([
    text.replace("'fixed ", "'edited "),
    lines.toSpliced(one, 1).join('\n'),
    lines.with(one, lines[other]).with(other, lines[one]).join('\n'),
  ]);
}

test("random graphs give Node's order and values after each of several edits", async (t) => {
  for (const random of randomRuns(15)) {
    await t.test(random.label, (t) => {
      const tree = randomGraph(random, { failures: false, linkErrors: false });
      const app = project(t, tree);
      app.corelode(['main.cjs']);
      for (let edit = 0; edit < 3; edit++) {
        const name = random.pick(Object.keys(tree).filter((file) => /^m\d+\.[cm]js$/.test(file)));
        tree[name] = edited(random, tree[name]);
        app.write({ [name]: tree[name] });
        const expected = app.node(['main.cjs']);
        if (nodeMisbehaves(expected, tree)) return t.skip('Node itself goes wrong on this graph');
        printed(app.corelode(['main.cjs']), expected.stdout, `${listing(tree)}\nafter an edit to ${name}`);
      }
    });
  }
});
