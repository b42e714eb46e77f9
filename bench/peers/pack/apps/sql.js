// Reads WebAssembly from beside its script.
require('sql.js')().then(({ Database }) => console.log(new Database().exec('select 6 * 7')[0].values));
