// A pool of workers that import a file of the app's through evaluated code.
const { isMainThread } = require('node:worker_threads');

module.exports = ({ a, b }) => a + b;

if (isMainThread) {
  const { Piscina } = require('piscina');
  const pool = new Piscina({ filename: __filename, maxThreads: 1 });
  pool.run({ a: 4, b: 6 }).then((sum) => console.log(sum));
}
