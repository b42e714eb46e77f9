// Runs the harness scripts in the global scope, imports the test, and prints how that ended.
const { readFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { runInThisContext } = require('node:vm');

const [test, ...scripts] = process.argv.slice(2);
globalThis.print = console.log;
for (const script of scripts) runInThisContext(readFileSync(script, 'utf8'), script);

// The language lets a rejection go unhandled, and some tests leave one.
process.on('unhandledRejection', () => {});
import(pathToFileURL(test)).then(
  () => console.log('evaluated'),
  (error) => console.log(`threw ${error?.constructor?.name}\n${error?.stack ?? error?.message ?? error}`),
);
