import { test } from 'node:test';
import { age, printed } from '../support/oracle.js';
import { link, project } from '../support/project.js';
import { randomRuns } from '../support/seeds.js';

const PLACES = ['.', 'src', 'node_modules/p'];
const FOLDERS = [
  '.',
  'src',
  'src/a',
  'a',
  'store',
  'node_modules/p',
  'node_modules/q',
  'src/node_modules/p',
  'node_modules/p/node_modules/q',
];
const FILES = ['index.js', 'index.json', 'a.js', 'a.json', 'b.js', 'b.cjs', 'b.mjs', 'lib/index.js', 'lib/a.js'];
const TARGETS = ['./a.js', './b.js', './b.mjs', './index.js', './lib/a.js', './absent.js', null];
const IDENTIFIERS = [
  './a',
  './a/',
  './a.js',
  './b.js',
  './lib',
  '../a',
  '.',
  'p',
  'p/a',
  'p/a.js',
  'p/lib/a',
  'q',
  'q/b.js',
  '#a',
  'self',
  'self/a',
];

function manifest({ chance, pick }) {
  const target = () =>
    pick([pick(TARGETS), { import: pick(TARGETS), require: pick(TARGETS) }, [pick(TARGETS), pick(TARGETS)]]);
  return {
    ...(chance(0.4) && { name: pick(['self', 'p']) }),
    ...(chance(0.3) && { type: pick(['module', 'commonjs']) }),
    ...(chance(0.5) && { main: pick(['a', 'b.js', 'lib', 'lib/a.js', 'absent']) }),
    ...(chance(0.3) && { exports: pick([target(), { '.': target(), './a': target() }, { './*': './lib/*.js' }]) }),
    ...(chance(0.3) && { imports: { '#a': pick([target(), 'q']) } }),
  };
}

/** One change to a tree. A script runs as either kind of module, and says which it is; all have the same length. */
function change(random) {
  const { pick, below, chance } = random;
  if (chance(0.08)) return { 'node_modules/q': pick([null, link('../store'), link('../a'), link('p')]) };
  if (chance(0.03)) return { [pick(['src/node_modules', 'src/a', 'node_modules/p/lib'])]: null };
  const name = chance(0.25) ? 'package.json' : pick(FILES);
  const version = 100 + below(900);
  const script = `seen.push('${version} ' + typeof module);`;
  const content = name === 'package.json' ? manifest(random) : name.endsWith('.json') ? `${version}` : script;
  return { [`${pick(FOLDERS)}/${name}`]: chance(0.25) ? null : content };
}

const ASKER = `module.exports = async () => {
  for (const id of ${JSON.stringify(IDENTIFIERS)}) {
    for (const load of [() => require.resolve(id), () => JSON.stringify(require(id)), async () => Object.keys(await import(id))]) {
      globalThis.seen = [];
      const answer = await (async () => load())().catch((error) => error.code);
      console.log(module.path, id, answer, seen);
    }
  }
};`;

function mutate(app, random, count) {
  for (let step = 0; step < count; step++) {
    try {
      app.write(change(random));
    } catch (error) {
      // The path went through a link whose target is gone.
      if (error.code !== 'ENOENT' && error.code !== 'EEXIST') throw error;
    }
  }
}

test("random package trees, changed between runs, give Node's answer each time", async (t) => {
  const trees = randomRuns(10).map((random) => {
    const app = project(t, {
      ...Object.fromEntries(PLACES.map((place) => [`${place}/ask.cjs`, ASKER])),
      'main.cjs': `(async () => { for (const place of ${JSON.stringify(PLACES)}) await require('./' + place + '/ask.cjs')(); })();`,
    });
    mutate(app, random, 70);
    return { app, random };
  });
  const args = ['--no-warnings', 'main.cjs'];
  for (let round = 0; round < 6; round++) {
    // After a wait, stamps vouch for the files. In the other rounds the latest changes are too young for that.
    if (round % 3 === 0) await age();
    for (const { app, random } of trees) {
      printed(app.corelode(args), app.node(args).stdout, `round ${round}, ${random.label}`);
      mutate(app, random, 8);
    }
  }
});
