// Loads a tree of modules in the working folder, and then reloads its last leaf.
const { writeFileSync } = require('node:fs');
const { createRegistry } = require('../../../dist/library/index.cjs');

const [root, leaf, statement] = process.argv.slice(2);

async function main() {
  const registry = createRegistry();
  const timed = async (work) => {
    globalThis.runs = 0;
    const started = performance.now();
    await work();
    const { total } = await registry.import(root);
    return { ms: performance.now() - started, runs: globalThis.runs, total };
  };
  writeFileSync(leaf, `globalThis.runs++; ${statement} 0;`);
  const whole = await timed(() => {});
  const reloads = [];
  for (let n = 1; n <= 21; n++) {
    writeFileSync(leaf, `globalThis.runs++; ${statement} ${n};`);
    reloads.push(await timed(() => registry.reload(leaf)));
    if (reloads.at(-1).total !== whole.total + n) throw new Error(`Edit ${n} was not seen`);
  }
  console.log(JSON.stringify({ whole, reload: reloads.sort((a, b) => a.ms - b.ms)[10] }));
}
main();
