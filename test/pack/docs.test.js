import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bin, project, root } from '../support/project.js';

const page = readFileSync(join(root, 'docs/packing.md'), 'utf8');
const blocks = [...page.matchAll(/```sh\n(.*?)```/gs)].map(([, text]) => text);
const inDockerfile = /^RUN npx (corelode .*) \/out\/app$/m.exec(page)[1];

for (const [script, expected] of [
  [blocks[0], /^Packed.*\nstarted\nPacked.*\nstarted\n$/],
  [blocks[1], /Trained.*\nVerified.*app\.js +the entry/s],
  [`${blocks[2]} corelode pack --list app.cjs`, /plugins\/a\.js +named with --include/],
  [`${blocks[3]} node -p 'require("./index.cjs").handler()'`, /\nhandled\n$/],
  [`${inDockerfile} out/app && out/app`, /\nstarted\n$/],
]) {
  test(`the manual's ${script.split('\n')[0]}`, (t) => {
    const app = project(t, {
      'app.js': `console.log('started')`,
      'handler.js': `exports.handler = () => 'handled'`,
      'plugins/a.js': '',
    });
    const { stdout, stderr } = spawnSync('sh', ['-ec', `corelode() { node "$BIN" "$@"; }\n${script}`], {
      cwd: app.dir,
      encoding: 'utf8',
      env: { ...process.env, BIN: bin, CORELODE_CACHE_DIR: app.cache },
    });
    assert.match(stdout, expected, stderr);
  });
}
