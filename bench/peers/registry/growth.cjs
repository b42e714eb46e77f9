// Heap growth over 500 edits of one module, in the working folder. Needs --expose-gc.
const { writeFileSync } = require('node:fs');
const { createRegistry } = require('../../../dist/library/index.cjs');

const [way, extension] = process.argv.slice(2);
const isEs = extension[0] === 'm';
// Each instance holds 80 kB of data and 20 kB of source, so a leak of either shows.
const filler = Array.from(
  { length: 400 },
  (_, n) => `function unused${n}(a, b) { return a * b + ${n} + data.length; }`,
);
const leaf = (n) =>
  `const data = new Array(10000).fill(${n}.5);\n${filler.join('\n')}\n` +
  (isEs
    ? `import { count } from './steady.${extension}'; export const read = () => data[0] + count; import.meta.hot.dispose(() => data);`
    : `const { count } = require('./steady.${extension}'); exports.read = () => data[0] + count; module.hot.dispose(() => data);`);
writeFileSync(
  `steady.${extension}`,
  isEs ? 'export let count = 0; export const add = () => count++;' : 'exports.count = 0;',
);
writeFileSync(
  `main.${extension}`,
  isEs ? `export * from './leaf.${extension}';` : `module.exports = require('./leaf.${extension}');`,
);

async function heap() {
  for (let pass = 0; pass < 3; pass++) {
    await new Promise(setImmediate);
    gc();
  }
  return process.memoryUsage().heapUsed / 2 ** 20;
}

async function main() {
  let registry = createRegistry();
  const steps = {
    reload: () => registry.reload(`./leaf.${extension}`),
    invalidate: () => registry.invalidate(`./leaf.${extension}`),
    dispose() {
      registry.dispose();
      registry = createRegistry();
    },
  };
  let before;
  for (let n = 0; n < 510; n++) {
    if (n === 10) before = await heap();
    writeFileSync(`leaf.${extension}`, leaf(1000 + n));
    await steps[way]();
    const { read } = await registry.import(`./main.${extension}`).then((all) => all.default ?? all);
    if (read() !== 1000.5 + n) throw new Error(`Edit ${n} was not seen`);
  }
  console.log((await heap()) - before);
}
main();
