// A preload that writes down every request a program makes, as [kind, identifier, file].
const { appendFileSync } = require('node:fs');
const Module = require('node:module');
const { fileURLToPath } = require('node:url');

const requests = [];
const { require: original } = Module.prototype;
Module.prototype.require = function (identifier) {
  if (this.filename) requests.push(['require', identifier, this.filename]);
  return original.call(this, identifier);
};
Module.registerHooks({
  resolve(identifier, context, next) {
    const { conditions, parentURL } = context;
    if (parentURL && conditions.includes('import')) requests.push(['import', identifier, fileURLToPath(parentURL)]);
    return next(identifier, context);
  },
});
process.on('exit', () => appendFileSync(process.env.REQUESTS, requests.map((r) => `${JSON.stringify(r)}\n`).join('')));
