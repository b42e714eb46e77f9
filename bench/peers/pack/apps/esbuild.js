// Spawns a binary from a sibling package, from the main thread and from a worker.
const esbuild = require('esbuild');

console.log(esbuild.transformSync('let x: number = 1 + 2', { loader: 'ts', minify: true }).code);
esbuild.transform('a ?? b', { target: 'es2015' }).then(({ code }) => console.log(code));
