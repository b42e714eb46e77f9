import assert from 'node:assert/strict';
import { on, once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { behavesAsNode } from '../support/oracle.js';
import { bin, project, sameAsNode } from '../support/project.js';

const SUITE = {
  'sum.js': 'exports.sum = (a, b) => a + b;\nexports.unused = () => {\n  return 0;\n};\n',
  'twice.mjs': `import { sum } from './sum.js';\nexport const twice = (a) => sum(a, a);\nexport function unused() {\n  return sum;\n}\n`,
  'test/a.test.js': `require('node:test')('sum', () => require('assert').equal(require('../sum').sum(1, 2), 3));`,
  'test/b.test.mjs': `import test from 'node:test'; import { twice } from '../twice.mjs'; test('twice', () => { throw twice(2); });`,
};

test('--test gives the same verdicts and coverage table', (t) => {
  const app = project(t, SUITE);
  const args = ['--test', '--test-reporter=tap', '--experimental-test-coverage'];
  // The table's widths differ here, since it also lists a Corelode that is not in a node_modules folder.
  const summary = ({ stdout, status }) => [
    stdout.replace(/ +/g, ' ').match(/^(ok|not ok|# (pass|fail|sum\.js|twice\.mjs)).*/gm),
    status,
  ];
  const expected = summary(app.node(args));
  assert.match(expected[0].join('\n'), /twice\.mjs.*4-5/);
  for (const _ of ['cold', 'warm']) assert.deepEqual(summary(app.corelode(args)), expected);
});

test('NODE_V8_COVERAGE records the same ranges, though an image exists', (t) => {
  const app = project(t, { ...SUITE, 'main.js': `import('./twice.mjs').then(({ twice }) => console.log(twice(1)));` });
  sameAsNode(app, ['main.js']);
  const coverage = (route) => {
    const folder = join(app.base, route);
    app[route](['main.js'], { env: { NODE_V8_COVERAGE: folder } });
    return readdirSync(folder)
      .flatMap((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')).result)
      .filter(({ url }) => url.includes(app.dir))
      .map(({ url, functions }) => ({ url, functions }))
      .sort((a, b) => a.url.localeCompare(b.url));
  };
  const expected = coverage('node');
  assert.equal(expected.length, 3);
  assert.deepEqual(coverage('corelode'), expected);
  assert.deepEqual(coverage('preloaded'), expected);
});

const map = { version: 3, sources: ['original.ts'], names: [], mappings: 'AASA' };
const inlineMap = `//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}`;
const PLACE = `console.log(new Error().stack.split('\\n')[1].match(/[\\w.]+:\\d+:\\d+/)[0]);`;
const MAPPED = {
  'main.js': `if (process.argv[2]) process.setSourceMapsEnabled(true);
    require('./inline.js'); require('./beside.js'); require('./inline.mjs');
    console.log(require('module').findSourceMap(require.resolve('./beside.js'))?.payload.sources);`,
  'inline.js': `${PLACE}\n${inlineMap}`,
  'inline.mjs': `${PLACE}\n${inlineMap}`,
  'beside.js': `${PLACE}\n//# sourceMappingURL=beside.js.map`,
  'beside.js.map': map,
};

test('source maps apply when a flag or the program turns them on, and only then', (t) => {
  const app = project(t, MAPPED);
  assert.doesNotMatch(sameAsNode(app, ['main.js']).stdout, /original/);
  assert.match(sameAsNode(app, ['--enable-source-maps', 'main.js']).stdout, /^(original\.ts:10:1\n){3}/);
  assert.match(sameAsNode(app, ['main.js', 'on']).stdout, /^(original\.ts:10:1\n){3}/);
});

for (const [entry, source] of Object.entries({
  'main.js': `console.log('value', require('./value.js'));`,
  'main.mjs': `import value from './value.js'; console.log('value', value);`,
})) {
  test(`--watch restarts ${entry} when a module that came from the image changes`, { timeout: 60_000 }, async (t) => {
    const app = project(t, { [entry]: source, 'value.js': 'module.exports = 1' });
    sameAsNode(app, [entry]);
    const child = app.start([bin, '--watch', entry]);
    let output = '';
    child.stdout.on('data', (text) => {
      output += text;
    });
    while (!output.includes('value 1') && !t.signal.aborted) await setTimeout(50);
    // The watcher learns of the file a moment after it is loaded, so the edit is repeated.
    while (!output.includes('value 2') && !t.signal.aborted) {
      app.write({ 'value.js': 'module.exports = 2' });
      await setTimeout(1000);
    }
    child.kill();
    await once(child, 'close');
    assert.match(output, /value 1.*value 2/s);
  });
}

test('--inspect opens one debugger port, in the process of the program', async (t) => {
  const app = project(t, { 'main.js': `console.log(require('inspector').url());` });
  const { stdout, stderr } = app.corelode(['--inspect=127.0.0.1:0', 'main.js']);
  assert.deepEqual(stderr.match(/ws:\S+/g), [stdout.trim()]);
});

test('--inspect-brk stops at the first line of the program', { timeout: 60_000 }, async (t) => {
  const app = project(t, {
    'main.js': '\nconsole.log("first");',
    'client.js': `const socket = new WebSocket(process.argv[2]), urls = {};
      socket.onopen = () => ['Debugger.enable', 'Runtime.runIfWaitingForDebugger'].forEach((method, id) => socket.send(JSON.stringify({ id, method })));
      socket.onmessage = ({ data }) => {
        const { method, params } = JSON.parse(data);
        if (method === 'Debugger.scriptParsed') urls[params.scriptId] = params.url;
        if (method !== 'Debugger.paused') return;
        const { scriptId, lineNumber } = params.callFrames[0].location;
        console.log(urls[scriptId], lineNumber); process.exit();
      };`,
  });
  sameAsNode(app, ['main.js']);
  const child = app.start([bin, '--inspect-brk=127.0.0.1:0', 'main.js']);
  t.after(() => child.kill());
  for await (const [text] of on(child.stderr, 'data')) {
    const url = /ws:\S+/.exec(text)?.[0];
    if (!url) continue;
    const flags = globalThis.WebSocket ? [] : ['--experimental-websocket'];
    assert.equal(
      app.node([...flags, 'client.js', url], { timeout: 20_000 }).stdout,
      `file://${app.path('main.js')} 1\n`,
    );
    break;
  }
});

behavesAsNode('a debugger attached from inside stops at a breakpoint set by URL', {
  'main.js': `const session = new (require('inspector').Session)(); session.connect(); session.post('Debugger.enable');
    session.on('Debugger.paused', ({ params }) => console.log(params.callFrames[0].functionName, params.callFrames[0].location.lineNumber));
    session.post('Debugger.setBreakpointByUrl', { url: 'file://' + require.resolve('./a'), lineNumber: 1 });
    require('./a')();`,
  'a.js': 'module.exports = function stopsHere() {\n  return 1;\n};',
});
