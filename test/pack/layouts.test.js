import { test } from 'node:test';
import { packsLikeNode } from '../support/packs.js';
import { link, project } from '../support/project.js';

test('a workspace packs with its sibling packages, their files and what is hoisted above them', (t) => {
  const app = project(t, {
    'package.json': { workspaces: ['packages/*'] },
    'node_modules/@ours/shared': link('../../packages/shared'),
    'node_modules/@ours/server': link('../../packages/server'),
    'node_modules/hoisted/index.js': `module.exports = 'hoisted'`,
    'packages/server/package.json': { name: '@ours/server', type: 'module', imports: { '#lib/*': './lib/*.js' } },
    'packages/server/main.js': `import shared from '@ours/shared'; import { own } from '#lib/own'; console.log(shared, own);`,
    'packages/server/lib/own.js': `export const own = (await import('../../../settings.json', { with: { type: 'json' } })).default`,
    'packages/shared/package.json': { name: '@ours/shared', dependencies: { hoisted: '1' } },
    'packages/shared/index.js': `module.exports = [require(['hoi', 'sted'].join('')), require('./' + 'data').length]`,
    'packages/shared/data.json': '[1, 2]',
    'settings.json': '7',
  });
  packsLikeNode(app, 'packages/server/main.js', { forms: [[]] });
});

test('a program that overwrites built-in prototypes still loads and reads packed files', (t) => {
  const app = project(t, {
    'main.js': `
      const fs = require('fs');
      // Node itself cannot do without these.
      const needed = { __proto__: null, constructor: 1, push: 1, pop: 1, toString: 1 };
      for (const type of [Array, String, Map, Set, RegExp, Function, Promise]) {
        for (const key of Reflect.ownKeys(type.prototype)) {
          const { value, writable } = Object.getOwnPropertyDescriptor(type.prototype, key);
          if (writable && typeof value === 'function' && typeof key === 'string' && !needed[key]) type.prototype[key] = undefined;
        }
      }
      fs.writeSync(1, require('./b') + fs.readFileSync(__dirname + '/a.txt', 'utf8') + fs.readdirSync(__dirname + '/c').length);
      fs.readFile(__dirname + '/a.txt', (error, bytes) => fs.writeSync(1, bytes));`,
    'b.js': `module.exports = require('./c/d.json')`,
    'c/d.json': '"d"',
    'a.txt': 'a',
  });
  packsLikeNode(app, 'main.js', { forms: [[]] });
});
