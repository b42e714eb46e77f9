// Packed with `--core hello=hello.js`, the app asks for it by name, and no path is looked up.
const { isBuiltin } = require('node:module');
const { sayHello } = require('hello');

console.log(sayHello('core module'));
console.log('built in:', isBuiltin('hello'));
