import { setTimeout } from 'node:timers/promises';
import { install, setUp } from './set-up.js';

await setUp();
install('workloads');
// An image trusts a file's times only once they are three seconds old, and these may have just been installed.
await setTimeout(3000);

await import('../examples/start-up.js');
