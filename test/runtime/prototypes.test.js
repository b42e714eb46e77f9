import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { printed } from '../support/oracle.js';
import { project } from '../support/project.js';

const SABOTAGE = {
  'replaces every method of the built-in prototypes': `
    const { defineProperty, getOwnPropertyDescriptor, ownKeys, getPrototypeOf } = Reflect;
    const classes = [Array, String, Map, Set, WeakMap, WeakSet, RegExp, Function, Number, Object, Promise];
    const targets = [...classes, ...classes.map((one) => one.prototype), JSON, Reflect, Math, getPrototypeOf([].values())];
    const methods = targets.flatMap((target) => ownKeys(target).map((key) => ({ target, key })))
      .filter(({ target, key }) => key !== 'constructor' && typeof getOwnPropertyDescriptor(target, key).value === 'function')
      // Node's own modules call these.
      .filter(({ target, key }) => !['call', 'apply', 'bind', 'push', 'pop'].includes(key));
    for (let i = 0; i < methods.length; i++) {
      const { target, key } = methods[i];
      defineProperty(target, key, { value() { throw new Error('called ' + String(key)); } });
    }`,
  'adds properties to Object.prototype': `
    for (const key of ['main', 'exports', 'imports', 'type', 'name', 'paths', 'format', 'source', 'code', 'kind', 'default']) {
      Object.defineProperty(Object.prototype, key, { __proto__: null, value: 'polluted', writable: true });
    }`,
  'deletes the globals': `
    for (const name of ['Buffer', 'URL', 'process', 'JSON', 'Map', 'Promise', 'Proxy', 'Symbol', 'Reflect', 'Object', 'Array', 'setTimeout', 'queueMicrotask', 'globalThis']) {
      delete global[name];
    }`,
  'freezes the built-in prototypes': `for (const one of [Object, Array, Function, Error, Promise]) Object.freeze(one.prototype);`,
};

for (const [name, sabotage] of Object.entries(SABOTAGE)) {
  test(`modules load, and an image is saved, after a program ${name}`, (t) => {
    const app = project(t, {
      'main.js': `const { writeSync } = require('fs'); const log = (text) => writeSync(1, text + '\\n');
        ${sabotage}
        log(require('dep').value + require('./data').value + require('./sync.mjs').value);
        try { require('./absent'); } catch (error) { log(error.code); }
        (async () => log((await import('./async.mjs')).value))();`,
      'data.json': { value: 2 },
      'sync.mjs': 'export const value = 4;',
      'async.mjs': `import { value as a } from 'dep'; import * as b from './star.mjs'; await 0; export const value = a + b.value;`,
      'star.mjs': `export * from './sync.mjs';`,
      'node_modules/dep/package.json': { exports: { node: './dep.js' } },
      'node_modules/dep/dep.js': 'exports.value = 1;',
    });
    for (const run of ['cold', 'warm']) {
      printed(app.corelode(['main.js']), '7\nMODULE_NOT_FOUND\n5\n', run);
      assert.notDeepEqual(readdirSync(app.cache), []);
    }
  });
}
