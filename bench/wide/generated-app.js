import { scratch } from '../support/index.js';

const PER_PACKAGE = 50;
const SYNTAX = {
  cjs: {
    type: 'commonjs',
    take: (name, from) => `const { total: ${name} } = require('${from}');`,
    give: 'module.exports = { total, Order };',
  },
  esm: {
    type: 'module',
    take: (name, from) => `import { total as ${name} } from '${from}';`,
    give: 'export { total, Order };',
  },
};

/**
 * An app of `count` modules in a new folder, whose main.js runs code in every one. All but that file are in packages
 * of up to 50, each a binary tree of relative requests. The packages form such a tree too, by bare names.
 */
export function generatedApp(kind, count) {
  const { type, take, give } = SYNTAX[kind];
  const manifest = (fields) => JSON.stringify({ version: '1.0.0', type, ...fields });
  const childrenOf = (index, limit) => [2 * index + 1, 2 * index + 2].filter((child) => child < limit);
  const files = {
    'package.json': manifest({ name: 'generated' }),
    'main.js': `#!/usr/bin/env node\n${take('total', 'package-0')}\nconsole.log(total());\n`,
  };
  const packages = Math.ceil((count - 1) / PER_PACKAGE);
  for (let id = 0; id < packages; id++) {
    const folder = `node_modules/package-${id}`;
    const size = Math.min(PER_PACKAGE, count - 1 - id * PER_PACKAGE);
    files[`${folder}/package.json`] = manifest({ name: `package-${id}`, exports: './lib/0.js' });
    for (let index = 0; index < size; index++) {
      const requests = [
        ...childrenOf(index, size).map((child) => `./${child}.js`),
        ...(index === 0 ? childrenOf(id, packages).map((child) => `package-${child}`) : []),
      ];
      files[`${folder}/lib/${index}.js`] = `${requests.map((from, at) => take(`part${at}`, from)).join('\n')}
class Order {
  constructor(lines) { this.lines = lines; }
  get price() { return this.lines.reduce((sum, line) => sum + line.count * line.price, ${id}); }
  toString() { return 'order ${id}/${index}: ' + this.lines.map((line) => line.name).join(', '); }
}
function total() { return ${[index, ...requests.map((_, at) => `part${at}()`)].join(' + ')}; }
${give}
`;
    }
  }
  return scratch(files);
}
