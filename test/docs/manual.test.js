import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { bin, link, project, root } from '../support/project.js';

const read = (page) => readFileSync(join(root, page), 'utf8');
const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);

/** A project that has Corelode installed, and a way to run a line of shell in it. */
function installed(t) {
  const app = project(t, {
    'package.json': { type: 'module' },
    'app.js': "import { query } from './db.js'; console.log('started', query());",
    'db.js': "export const query = () => 'rows';",
    'why.js': "console.log('started');",
    'node_modules/express/index.js': '',
    'node_modules/corelode': link(root),
    'node_modules/.bin/corelode': link(bin),
    'node_modules/.bin/tool': "#!/usr/bin/env node\nconsole.log('started');",
  });
  chmodSync(app.path('node_modules/.bin/tool'), 0o755);
  const { NODE_TEST_CONTEXT, ...env } = process.env;
  const PATH = [app.path('node_modules/.bin'), dirname(process.execPath), env.PATH].join(delimiter);
  const shell = (line) =>
    spawnSync('sh', ['-ec', line], {
      cwd: app.dir,
      encoding: 'utf8',
      env: { ...env, PATH, CORELODE_CACHE_DIR: app.cache },
    });
  return { ...app, shell };
}

const EXPECTED = [
  [/ pack /, /^Packed/],
  [/ why express/, /node_modules\/express\/index\.js/],
  [/ profile /, /db\.js|app\.js/],
  [/ cache dir/, /cache\n$/],
  [/ cache (list|clear)/, /0 images/],
  [/./, /^started/],
];

for (const page of ['README.md', 'docs/running.md']) {
  for (const line of blocks(page, 'sh').flatMap((block) => block.trim().split('\n'))) {
    const command = line.replace(/ +#.*/, '');
    test(`${page}: ${command}`, (t) => {
      const { stdout, stderr, status } = installed(t).shell(command);
      assert.equal(status, 0, stderr);
      assert.match(stdout, EXPECTED.find(([pattern]) => pattern.test(command))[1]);
    });
  }
}

test("README.md: the registry's mock reaches the app", (t) => {
  const app = installed(t);
  app.write({ 'example.js': blocks('README.md', 'js')[0] });
  assert.equal(app.shell('node example.js').stdout, 'started []\n');
});

test('docs/running.md: the container recipe leaves an image that its command uses', (t) => {
  const app = installed(t);
  const [recipe] = blocks('docs/running.md', 'dockerfile');
  assert.equal(app.shell(/^RUN (.*)/m.exec(recipe)[1]).status, 0);
  const { stderr } = app.shell(`NODE_DEBUG=corelode ${JSON.parse(/^CMD (.*)/m.exec(recipe)[1]).join(' ')}`);
  assert.match(stderr, /reused .*app\.js/);
  assert.doesNotMatch(stderr, /compiled/);
});

test('README.md: the example prints the same under Node and Corelode', () => {
  // `npm run example` without its set-up, which would rebuild dist/ under the other tests.
  const { stdout, stderr } = spawnSync(process.execPath, [join(root, 'examples/start-up.js')], { encoding: 'utf8' });
  const outputs = stdout
    .trim()
    .split('\n')
    .map((line) => line.split(' ms ')[1].trim());
  assert.deepEqual(
    outputs,
    Array(3).fill(
      spawnSync(process.execPath, [join(root, 'workloads/cjs/nest.js')])
        .stdout.toString()
        .trim(),
    ),
    stderr,
  );
});
