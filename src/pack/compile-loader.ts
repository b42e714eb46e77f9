// Run by the Node that a pack is compiled for. Prints that build's name, then saved code for all of a pack's loader.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { FRAME_NAME } from '../boot/bundles.js';
import { nodeBuild } from '../image/store.js';

setFlagsFromString('--no-lazy');
const script = new Script(readFileSync(join(__dirname, 'loader.js'), 'latin1'), { filename: FRAME_NAME });
// Saved code is stamped with the flags at the time of saving.
setFlagsFromString('--lazy');
process.stdout.write(Buffer.concat([Buffer.from(`${nodeBuild()}\n`), script.createCachedData()]));
