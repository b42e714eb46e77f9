import { link } from './project.js';

/** The app that the examples in docs/explaining.md and docs/how-node-loads.md are run in. */
export const SHOP = {
  'package.json': { name: 'shop', imports: { '#settings': './settings.json' }, dependencies: { mailer: '^2.0.0' } },
  'main.js': "require('./cart');\nrequire('web');\nrequire('money');\n",
  'cart.js': "require('./routes');\nrequire('log');\n",
  'routes/index.js': "require('../cart');\nexports.load = (name) => require(name);\n",
  'settings.json': {},
  'wrapper.js': 'console.log(arguments.length, this === module.exports);\n',
  'order.cjs': "console.log('main starts');\nrequire('./part.cjs');\nrequire('./part.cjs');\n",
  'order.mjs': "console.log('main starts');\nimport './part.cjs';\n",
  'part.cjs': "console.log('part runs');\n",
  'node_modules/log/package.json': { name: 'log', version: '2.0.0', main: 'lib/log' },
  'node_modules/log/lib/log.js': '',
  'node_modules/web/package.json': {
    name: 'web',
    version: '5.1.0',
    exports: { '.': { import: './web.mjs', require: './web.cjs' }, './router': './router.cjs' },
  },
  'node_modules/web/web.cjs': "require('log');\nrequire('http');\n",
  'node_modules/web/web.mjs': "export { default } from './web.cjs';\n",
  'node_modules/web/router.cjs': '',
  'node_modules/web/node_modules/log/package.json': { name: 'log', version: '1.4.0' },
  'node_modules/web/node_modules/log/index.js': '',
  'node_modules/money': link('../packages/money'),
  'packages/money/package.json': { name: 'money', type: 'module', exports: './index.js' },
  'packages/money/index.js': 'export const cents = 100;\n',
};
