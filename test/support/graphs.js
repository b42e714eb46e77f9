// Random module graphs whose output shows the order of evaluation, every binding's value and every failure.
import { printed } from './oracle.js';
import { nodeMajor, project } from './project.js';

/** Prints a value or what reading it throws, in words that do not depend on paths or on the Node version. */
const PEEK = `
// Node wraps a link error in another when a later import meets the same module.
const kindOf = ({ code, name }) => (code === 'ERR_VM_MODULE_LINK_FAILURE' ? 'SyntaxError' : (code ?? name));
const failure = (error) => 'throws ' + (error.planned ?? kindOf(error));
function text(value, depth = 0) {
  if (typeof value === 'function') return 'function ' + value.name;
  if (typeof value !== 'object' || value === null) return String(value);
  if (depth === 2) return '...';
  const keys = Reflect.ownKeys(value).filter((key) => typeof key === 'string');
  return '{' + keys.map((key) => key + ': ' + attempt(() => value[key], depth + 1)).join(', ') + '}';
}
function attempt(read, depth) {
  try { return text(read(), depth); } catch (error) { return failure(error); }
}
const peek = (label, read) => console.log(label, attempt(read));
module.exports = { peek, failure };
`;

const fileOf = ({ id, kind }) => `m${id}.${kind}`;
const specifierOf = (module) => `'./${fileOf(module)}'`;
const failing = (id) => `throw Object.assign(new Error('planned'), { planned: 'failure of m${id}' });`;

/** One edge from an ES module: its declaration, and expressions that read what it brought in. */
function importOf(random, target, { linkErrors }) {
  const { id, kind } = target;
  const from = `from ${specifierOf(target)}`;
  if (kind === 'json') return [`import data${id} ${from} with { type: 'json' };`, `data${id}`];
  if (linkErrors && random.chance(0.01)) return [`import { absent as absent${id} } ${from};`];
  return random.pick([
    [`import ${specifierOf(target)};`],
    [`import { count as count${id}, bump as bump${id} } ${from};`, `count${id}`, `bump${id}()`, `count${id}`],
    [`import { fixed as fixed${id}, Shape as Shape${id} } ${from};`, `fixed${id}`, `new Shape${id}().id`],
    [`import { report as report${id} } ${from};`, `typeof report${id}`],
    [`import * as all${id} ${from};`, `all${id}`, `all${id}.bump()`],
    [`import main${id} ${from};`, `main${id}`],
    [`export * ${from};`],
    [`export * as nested${id} ${from};`],
    [`export { count as count${id}, default as main${id} } ${from};`],
    [`import { count as passed${id} } ${from}; export { passed${id} };`, `passed${id}`],
  ]);
}

function esModule(random, { id, targets }, options) {
  const edges = targets.map((target) => importOf(random, target, options));
  const reads = edges.flatMap(([, ...expressions]) => expressions);
  const peeks = reads.map((read) => `peek('m${id} ${read}', () => ${read});`);
  const declarations = [
    `export ${random.pick(['let', 'var'])} count = ${id * 100};`,
    'export function bump() { return ++count; }',
    `export const fixed = 'fixed ${id}', only${id} = ${id};`,
    `export class Shape { id = ${id}; }`,
    `export function report(peek) { ${peeks.join(' ')} }`,
    `export default ${random.pick([`'default ${id}';`, 'function () {}', 'function named() {}', 'class {}', '() => {};'])}`,
    ...(random.chance(0.4) ? [`export const clash = ${id};`] : []),
  ];
  const imports = edges.map(([declaration]) => declaration);
  // A module with no effects, which a loader may be tempted to skip.
  if (random.chance(0.3)) {
    const derived = reads.length > 0 && random.chance(0.3) ? [`export const derived${id} = ${reads[0]};`] : [];
    return [...imports, ...declarations, ...derived].join('\n');
  }

  const effects = [...peeks, 'count += 10;'];
  if (random.chance(0.3)) effects.push(`queueMicrotask(() => console.log('m${id} microtask'));`);
  if (options.await && random.chance(0.25)) {
    const pause = random.pick(['await 0;', 'await 0; await 0;', 'await new Promise(setImmediate);']);
    effects.push(`${pause} console.log('m${id} resumes');`);
  }
  if (options.failures && random.chance(0.07)) effects.push(failing(id));
  const body = random.shuffled([...declarations, ...effects]);
  const head = [`import { peek } from './peek.cjs';`, ...imports, `console.log('m${id} starts');`];
  return [...head, ...body, `console.log('m${id} ends');`].join('\n');
}

function commonJsModule(random, { id, targets }, options) {
  const statements = [
    `exports.count = ${id * 100};`,
    'exports.bump = function bump() { return ++exports.count; };',
    `exports.fixed = 'fixed ${id}';`,
    `exports.Shape = class Shape { id = ${id}; };`,
    `exports.report = (peek) => peek('m${id} count', () => exports.count);`,
    ...targets.map((target) => `peek('m${id} requires m${target.id}', () => require(${specifierOf(target)}));`),
    ...(random.chance(0.2) ? ['exports.__esModule = true;'] : []),
    ...(options.failures && random.chance(0.07) ? [failing(id)] : []),
  ];
  const head = [`const { peek } = require('./peek.cjs');`, `console.log('m${id} starts');`];
  return [...head, ...random.shuffled(statements), `console.log('m${id} ends');`].join('\n');
}

function reaches(from, goal, seen = new Set()) {
  if (seen.has(from)) return false;
  seen.add(from);
  return from === goal || from.targets.some((target) => reaches(target, goal, seen));
}

/** Loads some of the modules one after another. Each is left to settle, since how long `import()` takes is unspecified. */
const driver = (roots) => `const { peek, failure } = require('./peek.cjs');
if (process.version < 'v24') process.on('unhandledRejection', () => console.error('unhandled rejection'));
module.exports = (async () => {
  for (const [name, load] of [${roots.map((root) => `['m${root.id}', () => import(${specifierOf(root)})]`).join(', ')}]) {
    const [{ value, reason }] = await Promise.allSettled([load()]);
    for (let turn = 0; turn < 12; turn++) await new Promise(setImmediate);
    peek('main ' + name, () => value ?? failure(reason));
    if (value) peek('main report', () => value.report(peek));
  }
})();
`;

/**
 * A file tree for `project`, made from one of `randomRuns`. Its entry is main.cjs, which exits with 0 whatever fails
 * and exports a promise of its end. Every specifier is a literal. The options turn kinds of trouble off, or on for
 * `requireCycles`: a cycle through `require` of an ES module, which each Node version refuses at a different point.
 */
export function randomGraph(random, chosen = {}) {
  const options = { await: true, failures: true, linkErrors: true, requireCycles: false, ...chosen };
  const kinds = random.pick([['mjs'], ['mjs', 'mjs', 'mjs', 'cjs', 'json'], ['mjs', 'cjs', 'cjs']]);
  const modules = Array.from({ length: 3 + random.below(7) }, (_, id) => ({
    id,
    kind: id === 0 ? 'mjs' : random.pick(kinds),
    targets: [],
  }));
  const scripts = modules.filter(({ kind }) => kind !== 'json');
  for (const module of scripts) {
    module.targets = random.shuffled(modules).filter(({ id }) => random.chance(id > module.id ? 0.45 : 0.12));
  }
  for (const module of options.requireCycles ? [] : scripts.filter(({ kind }) => kind === 'cjs')) {
    module.targets = module.targets.filter((target) => target.kind !== 'mjs' || !reaches(target, module));
  }

  const writers = { mjs: esModule, cjs: commonJsModule, json: (_, { id }) => `{ "id": ${id} }` };
  return {
    ...Object.fromEntries(modules.map((module) => [fileOf(module), writers[module.kind](random, module, options)])),
    'peek.cjs': PEEK,
    'main.cjs': driver([modules[0], random.pick(scripts), random.pick(scripts), modules[0]]),
  };
}

/** The tree as one text, for a failure's message. */
export const listing = (tree) =>
  Object.entries(tree)
    .map(([name, text]) => `--- ${name}\n${text}`)
    .join('\n');

/** Whether Node's own run of the graph may have broken the language's rules, and so is no guide. */
export function nodeMisbehaves({ status, stdout, stderr }, tree) {
  // When a second import meets a CommonJS module that has failed, an older V8 carries on as if it had not.
  if (status !== 0 || stderr.includes('unhandled rejection') || /INTERNAL_ASSERTION|RACE_CONDITION/.test(stdout))
    return true;
  // Node 26 lets a member of a cycle be imported though the cycle's root failed after an `await`.
  return nodeMajor >= 26 && /^main m\d+ throws/m.test(stdout) && listing(tree).includes(' resumes');
}

/** Runs a graph cold and warm, as a subtest of `parent`, and expects Node's output. */
export function graphRunsAsInNode(parent, label, tree) {
  return parent.test(label, (t) => {
    const app = project(t, tree);
    const expected = app.node(['main.cjs']);
    if (nodeMisbehaves(expected, tree)) return t.skip('Node itself goes wrong on this graph');
    for (const run of ['cold', 'warm'])
      printed(app.corelode(['main.cjs']), expected.stdout, `${listing(tree)}\n${run}`);
  });
}
