// Loads one package over and over, in the way that the first argument names.
const { createRequire } = require('node:module');
const { createRegistry } = require('../../../dist/library/index.cjs');

const [way, name] = process.argv.slice(2);
const from = `${process.cwd()}/`;
let registry;
const ways = {
  cache() {
    for (const file of Object.keys(require.cache)) delete require.cache[file];
    return createRequire(from)(name);
  },
  floor: () => require('./floor.cjs')(name, from),
  registry() {
    registry?.dispose();
    registry = createRegistry({ from });
    return registry.require(name);
  },
};
console.log(JSON.stringify(require('./repeat.cjs')(ways[way])));
