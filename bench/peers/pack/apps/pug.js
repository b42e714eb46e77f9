// Reads a template that includes another, which the app's code never names.
const pug = require('pug');

console.log(pug.renderFile(`${__dirname}/data/page.pug`, { name: 'wren' }));
