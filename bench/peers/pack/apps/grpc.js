// Reads the app's .proto file, and its own standard ones.
const { join } = require('node:path');
const { loadSync } = require('@grpc/proto-loader');

console.log(Object.keys(loadSync(join(__dirname, 'data/clock.proto'))));
