import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { test } from 'node:test';
import { printed } from '../support/oracle.js';
import { link, project } from '../support/project.js';

/** A project with one installed tool. Only Corelode can load its proof.ts. */
function withTool(t, source) {
  const app = project(t, {
    'node_modules/tool/cli.js': source,
    'node_modules/.bin/tool': link('../tool/cli.js'),
    'proof.ts': 'enum Loader { Corelode } console.log(Loader[0]);',
    'src/deep/file': '',
  });
  chmodSync(app.path('node_modules/tool/cli.js'), 0o755);
  return app;
}
const script = (body) => `#!/usr/bin/env node\n${body}`;

test('a tool is found from a folder below, and gets its arguments, input and exit code', (t) => {
  const app = withTool(
    t,
    script(
      `console.log(process.argv.slice(2), require.main === module, require('fs').readFileSync(0, 'utf8')); process.exitCode = 5;`,
    ),
  );
  const { stdout, status } = app.corelode(['exec', 'tool', '--help', 'a b', '$HOME'], {
    cwd: app.path('src/deep'),
    input: 'in',
  });
  assert.deepEqual([stdout, status], ["[ '--help', 'a b', '$HOME' ] true in\n", 5]);
});

test('the Node children of a tool run under Corelode', (t) => {
  const app = withTool(t, script(`require('child_process').execSync('node proof.ts', { stdio: 'inherit' });`));
  printed(app.corelode(['exec', 'tool']), 'Corelode\n');
});

test('a tool may be a shell script, as pnpm writes them', (t) => {
  printed(withTool(t, '#!/bin/sh\nexec node "$@"\n').corelode(['exec', 'tool', 'proof.ts']), 'Corelode\n');
});

test('the flags in a shebang and in NODE_OPTIONS still apply', (t) => {
  const app = withTool(t, '#!/usr/bin/env -S node --expose-gc\nconsole.log(typeof gc, process.noDeprecation);');
  printed(app.corelode(['exec', 'tool'], { env: { NODE_OPTIONS: '--no-deprecation' } }), 'function true\n');
});

test('a tool that is not installed is named in the error', (t) => {
  const { stderr, status } = withTool(t, '').corelode(['exec', 'no-such-tool']);
  assert.match(stderr, /^corelode: .*no-such-tool/);
  assert.equal(status, 1);
});
