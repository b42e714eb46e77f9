import { takeOver } from './start.js';

// Unless this is a `--require` preload, the file that asked for it is the program's and has begun to run.
module.exports = takeOver(module, __dirname, !module.isPreloading) ?? {};
