import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { age, cold, compare, corelode, editing, plain, preloaded, root, run, scratch } from '../support/index.js';
import { generatedApp } from './generated-app.js';

const library = `require(${JSON.stringify(root)})`;

/** Times each way to load or examine a CommonJS app of `count` modules: cold, warm and after one edit. */
export async function interfaces(out, count, rounds) {
  const cwd = generatedApp('cjs', count);
  mkdirSync(join(cwd, 'node_modules/.bin'));
  symlinkSync('../../main.js', join(cwd, 'node_modules/.bin/generated'));
  chmodSync(join(cwd, 'main.js'), 0o755);
  writeFileSync(join(cwd, 'registry.js'), `${library}.createRegistry({ from: __filename }).require('./main.js');`);
  writeFileSync(join(cwd, 'resolver.js'), `console.log(${library}.createResolver().resolve('package-0', __filename));`);
  await age();

  const answer = run(plain(20, ['main.js'], { cwd })).stdout;
  const found = join('package-0', 'lib', '0.js');
  const edit = editing(join(cwd, 'node_modules', found));
  const withStore = (contender) => ({ ...contender, env: { CORELODE_CACHE_DIR: scratch() } });
  const rows = [];

  /** `shows` is what the output must contain. */
  function time(name, make, { shows = answer, editable = true } = {}) {
    const contender = make();
    const settings = { rounds, warmUps: 0, expected: true, normalize: (text) => text.includes(shows) };
    const ms = (state) => compare({ state }, settings).state.ms;
    // In this order each state leaves the store as the next one needs it.
    rows.push([name, ms(cold(contender)), ms(contender), editable ? ms({ ...contender, before: edit }) : '']);
  }
  function packed(flags, start) {
    const file = join(scratch(), 'app');
    const { ms } = run(corelode(20, ['pack', 'main.js', '-o', file, ...flags], { cwd }));
    rows.push([['corelode pack', ...flags].join(' '), ms, '', '']);
    return withStore(start(file));
  }

  time('plain Node', () => withStore(plain(20, ['main.js'], { cwd })), { editable: false });
  time('corelode', () => corelode(20, ['main.js'], { cwd }));
  time('the preload', () => preloaded(20, ['main.js'], { cwd }));
  time('corelode exec', () => corelode(20, ['exec', 'generated'], { cwd }));
  time('a packed script', () => packed([], (file) => plain(20, [file])), { editable: false });
  time('an executable', () => packed(['--exe'], (file) => ({ command: [file] })), { editable: false });
  time('a registry', () => withStore(plain(20, ['registry.js'], { cwd })));
  time('the resolver', () => withStore(plain(20, ['resolver.js'], { cwd })), { shows: found });
  time('corelode why', () => corelode(20, ['why', 'package-0', '--from', 'main.js'], { cwd }), { shows: found });
  time('corelode graph', () => corelode(20, ['graph', 'main.js', '--json'], { cwd }), { shows: found });
  out.table(`${count} modules on Node 20: whole process, ms`, ['Interface', 'Cold', 'Warm', 'One edit'], rows);
}
