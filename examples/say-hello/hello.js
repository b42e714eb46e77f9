// A core module: JavaScript in front of a built-in, as Node's own `fs` is.
const binding = process.binding('hello_native');

exports.sayHello = (name = 'world') => binding.sayHello(String(name));
