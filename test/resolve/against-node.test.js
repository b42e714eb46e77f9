import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { link, project, root } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

const KINDS = ['require', 'import'];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Expects Node's answer, error and warnings for each request, over both probes. Returns ours. */
function expectNodes(app, requests, { flags = [], label = '', cwd = '.', env } = {}) {
  const program = join(root, 'test/support/node-resolutions.js');
  const { stdout, stderr } = app.node(['--expose-internals', ...flags, program], {
    input: JSON.stringify(requests),
    maxBuffer: 2 ** 28,
    cwd: app.path(cwd),
    env,
  });
  assert.notEqual(stdout, '', stderr);
  return JSON.parse(stdout).map(({ request, node, ours, cached }) => {
    if (ours.message?.includes('leads out of the package')) {
      assert.ok(!node.answer?.includes(`/${request.name}/`), `${request.identifier} was refused in ${label}`);
      return ours;
    }
    assert.deepEqual({ label, request, ...ours }, { label, request, ...node });
    assert.deepEqual({ label, request, ...cached }, { label, request, ...node });
    return ours;
  });
}

const FOLDERS = ['', 'lib/', 'lib/deep/', 'a b/', 'é/', 'index/', 'a/', 'my_node_modules/'];
const FILES = [
  'index.js',
  'index.json',
  'index.node',
  'a',
  'a.js',
  'a.json',
  'b.mjs',
  'b.cjs',
  'lib.js',
  'c#d.js',
  '~.js',
];
const NAMES = ['one', 'two', '@org/three', 'fs'];
const PATHS = ['a', 'a.js', 'b.mjs', 'b', 'lib', 'lib/', 'lib/a', 'lib/index.js', 'lib/deep/..', 'lib//a.js', 'index']
  .concat([
    'a b/a.js',
    'a%20b/a.js',
    'é/a.js',
    'c#d.js',
    'c%23d.js',
    'a.js?q=1#h',
    'a.js?',
    'a%2Fb',
    '~.js',
    '.',
    '',
    'A.js',
  ])
  .concat(['../a.js', 'linked', 'linked/a.js', 'loop', 'package.json', 'a.js/']);

function randomPackage(random, folder, name) {
  const tree = {};
  for (let count = 0; count < 30; count++) {
    const file = random.pick(FOLDERS) + random.pick(FILES);
    if (file !== 'a') tree[`${folder}/${file}`] = '';
  }
  if (random.chance(0.5)) tree[`${folder}/linked`] = link(random.pick(['lib', 'a.js', '..', 'nowhere']));
  if (random.chance(0.2)) tree[`${folder}/loop`] = link('loop');
  const target = () => `./${random.pick(PATHS)}`;
  const conditional = () =>
    random.pick([target(), { import: target(), require: target() }, { custom: target(), default: target() }]);
  const maybe = (probability, value) => (random.chance(probability) ? value : undefined);
  for (const place of [maybe(0.85, ''), maybe(0.3, 'lib/')].filter((found) => found !== undefined)) {
    const manifest = JSON.stringify({
      name: maybe(0.8, name),
      type: random.pick([undefined, 'module', 'commonjs']),
      main: maybe(0.6, random.pick(['', './']) + random.pick(PATHS)),
      exports: maybe(
        0.35,
        random.pick([conditional(), null, { '.': conditional(), './*': './*', './lib/*': './lib/*.js' }]),
      ),
      imports: maybe(0.6, {
        '#a': conditional(),
        '#dep': random.pick(NAMES),
        '#all/*': `${random.pick(['.', ...NAMES])}/*`,
      }),
    });
    const spoilt = random.pick([
      `\uFEFF${manifest}`,
      manifest.slice(0, -1),
      '',
      '{"scripts":{"a":"b",},"main":"a.js"}',
    ]);
    tree[`${folder}/${place}package.json`] = random.chance(0.06) ? spoilt : manifest;
  }
  return tree;
}

function randomTree(random, top) {
  const packages = [top];
  let tree = randomPackage(random, top, 'one');
  for (const holder of [top, `${top}/lib`, `${top}/node_modules/one`, `${top}/node_modules`]) {
    for (const name of NAMES.filter(() => random.chance(0.5))) {
      const folder = `${holder}/node_modules/${name}`;
      if (tree[holder]) continue;
      const real = random.chance(0.3) ? `${top}/store/${packages.length}` : folder;
      tree = { ...tree, ...randomPackage(random, real, name) };
      if (real !== folder) tree[folder] = link(`${'../'.repeat(folder.split('/').length - 1)}${real}`);
      packages.push(real);
    }
  }
  if (random.chance(0.3)) tree[`${top}/node_modules/two.js`] = '';
  return { tree, packages };
}

for (const flags of [[], ['--preserve-symlinks', '--conditions=custom']]) {
  test(`random package trees resolve as under Node ${flags.join(' ')}`, (t) => {
    for (const random of randomRuns(2)) {
      const app = project(t, { 'global/two/index.js': '', 'global/extra.js': '' });
      const requests = times(12, (index) => {
        const { tree, packages } = randomTree(random, `t${index}`);
        app.write(tree);
        return times(300, () => {
          const folder = () => app.path(`${random.pick(packages)}/${random.pick(FOLDERS)}`);
          const start = random.pick([
            './',
            './',
            '../',
            folder(),
            `file://${folder()}`,
            '#all/',
            `${random.pick(NAMES)}/`,
          ]);
          const whole = random.pick([
            ...NAMES,
            ...NAMES,
            '#a',
            '#dep',
            '#',
            '#/a',
            '.',
            '..',
            '..a',
            '@org',
            'extra',
            'node:fs',
          ]);
          return {
            kind: random.pick(KINDS),
            identifier: random.chance(0.4) ? whole : start + random.pick(PATHS),
            from: join(folder(), 'parent.js'),
            paths: random.chance(0.1) ? [folder(), folder()] : undefined,
          };
        });
      }).flat();
      const outcomes = expectNodes(app, requests, {
        flags,
        label: random.label,
        cwd: 't0',
        env: { NODE_PATH: app.path('global') },
      });
      assert.ok(outcomes.filter(({ answer }) => answer).length > requests.length / 10);
    }
  });
}

const PIECES = [
  'a',
  'a',
  'b',
  'x.js',
  'x.js',
  '*',
  '*',
  '*.js',
  'a*',
  '',
  '.',
  '..',
  '%2e%2E',
  'node_modules',
  'NODE_%6dodules',
].concat(['a\\b', '..\\..', '%2f', '$&', '.\t.', '?q', ' ', '%']);

test('random exports and imports resolve as under Node, and no target leaves its package', (t) => {
  for (const random of randomRuns(3)) {
    const path = () =>
      times(1 + random.below(3), () => random.pick(random.chance(0.6) ? PIECES.slice(0, 8) : PIECES)).join('/');
    const conditions = [
      'default',
      'node',
      'import',
      'require',
      'module-sync',
      'node-addons',
      'browser',
      'default',
      'node',
    ];
    const target = (depth) => {
      const shape = depth === 3 ? 0 : random.below(10);
      if (shape < 6)
        return random.chance(0.4)
          ? random.pick(['./x.js', './*', './a/*', './*.js'])
          : random.pick(['./', './', './', './', 'absent/', '../', '/', 'file:///', 'dep/']) + path();
      if (shape === 6) return random.pick([null, null, 1, true, { 0: './x.js' }]);
      const targets = times(random.below(4), () => target(depth + 1));
      return shape === 7 ? targets : Object.fromEntries(targets.map((each) => [random.pick(conditions), each]));
    };
    const map = (prefix) => Object.fromEntries(times(6, () => [prefix + path(), target(0)]));
    const app = project(t, { 'node_modules/x.js': '', 'x.js': '', 'node_modules/dep/x.js': '' });
    const requests = times(150, (index) => {
      const name = `p${index}`;
      const exports = random.chance(0.85)
        ? { ...map('./'), [random.pick(['.', '.', '.', '.', './', 'node'])]: target(0) }
        : target(0);
      const imports = map('#');
      const files = ['x.js', 'a/x.js', 'a/a/x.js', 'a/b', 'b', 'a.js', 'a/a.js', 'node_modules/x.js'];
      app.write(Object.fromEntries(files.map((file) => [`node_modules/${name}/${file}`, ''])));
      app.write({ [`node_modules/${name}/package.json`]: { name, exports, imports } });
      const keys = ['.', ...Object.keys(imports), ...Object.keys(Object(exports)).filter((key) => key[0] === '.')];
      return times(30, () => {
        const key = random.pick(keys).replace('*', path);
        const from = app.path(key[0] === '#' || random.chance(0.2) ? `node_modules/${name}/parent.js` : 'parent.js');
        return { kind: random.pick(KINDS), identifier: key[0] === '#' ? key : name + key.slice(1), from, name };
      });
    }).flat();

    const outcomes = expectNodes(app, requests, { label: random.label });
    const exported = outcomes.flatMap(({ answer }, index) =>
      answer && requests[index].identifier[0] !== '#' ? [index] : [],
    );
    assert.ok(exported.length > 50);
    for (const index of exported) {
      const { identifier, name } = requests[index];
      const { answer } = outcomes[index];
      assert.ok(
        answer.includes(app.path(`node_modules/${name}/`)),
        `${identifier} led to ${answer} in ${random.label}`,
      );
    }
  }
});

test('a pattern does not lead out of its package where Node lets it', (t) => {
  const app = project(t, {
    'node_modules/p/package.json': { exports: { './*': './*' } },
    'node_modules/secret.js': '',
  });
  const requests = KINDS.map((kind) => ({ kind, identifier: 'p/.\t./secret.js', from: app.path('a.js'), name: 'p' }));
  for (const { code } of expectNodes(app, requests)) assert.equal(code, 'ERR_INVALID_MODULE_SPECIFIER');
});
