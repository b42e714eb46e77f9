// Growth with size, every interface on a tiny app and a huge one, and whole tools.
import { picked, report } from './support/index.js';
import { growth } from './wide/growth.js';
import { interfaces } from './wide/interfaces.js';
import { tools } from './wide/tools.js';

const out = report('wide');
if (picked('growth')) await growth(out);
if (picked('tiny')) await interfaces(out, 3, 11);
if (picked('huge')) await interfaces(out, 20_000, 3);
await tools(out);
