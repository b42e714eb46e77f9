// A file module loads the C++ as an ordinary addon, by its path.
const { sayHello } = require('./native/build/Release/hello.node');

console.log(sayHello('addon'));
