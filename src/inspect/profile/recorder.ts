// A preload that `corelode profile` gives to the app. It keeps what the loader reports and decides when start-up is over.
import { writeFileSync } from 'node:fs';
import { performance } from 'node:perf_hooks';
import type { Running } from '../../boot/loader.js';
import {
  type Ending,
  INSTRUCTIONS_VARIABLE,
  type Instructions,
  type LoadEvent,
  type Packed,
  TYPE_CODES,
} from './recording.js';

/** Below this share of the time, a main thread is only doing a running server's chores. */
const QUIET = 0.2;
/** An app that stays busy is stopped when it has loaded nothing for this many times the settling time. */
const PATIENCE = 5;
const CHECKS_PER_WAIT = 10;

// Taken now, because the app may replace any of them.
const { stringify } = JSON;
const { keys } = Object;
const { round } = Math;
const { apply } = Reflect;
const now = performance.now.bind(performance);
const exit = process.exit.bind(process);
const { nodeTiming } = performance;

function record({ output, loader, settle }: Instructions): void {
  const log: number[] = [];
  const names: string[] = [];
  const places: Record<string, number> = Object.create(null);
  const placeOf = (name: string | undefined): number => {
    if (name === undefined) return -1;
    places[name] ??= names.length;
    names[places[name]] = name;
    return places[name];
  };
  const note = (type: LoadEvent[0], id?: string, importer?: string): void => {
    const at = log.length;
    log[at] = TYPE_CODES[type];
    log[at + 1] = round(now() * 1000);
    log[at + 2] = placeOf(id);
    log[at + 3] = placeOf(importer);
  };
  let ending: Ending = 'exited';
  let handedOver = false;
  const worked = (): number => now() - nodeTiming.idleTime;

  process.on('exit', () => {
    const time = worked() - start;
    // An exit in the middle of loading leaves spans open, and this brings their clocks up to date.
    note('leave');
    writeFileSync(output, stringify({ ending, handedOver, time, names, log } satisfies Packed));
  });

  let loads = 0;
  let loadedAt = now();
  let quietSince = { time: now(), worked: worked() };
  setInterval(() => {
    const time = now();
    // Under plain Node nothing reports ES modules, but loading those keeps the thread busy.
    const loadsNow = loader === undefined ? keys(require.cache).length : log.length;
    if (loadsNow !== loads) loadedAt = time;
    if (loadsNow !== loads || worked() - quietSince.worked > settle * QUIET) quietSince = { time, worked: worked() };
    loads = loadsNow;
    if (time - quietSince.time >= settle) ending = 'settled';
    else if (time - loadedAt >= settle * PATIENCE) ending = 'busy';
    else return;
    exit(0);
  }, settle / CHECKS_PER_WAIT).unref();

  const start = worked();
  if (loader === undefined) return;
  // Corelode leaves ES modules to Node if it finds that other code has loaded first.
  delete require.cache[__filename];
  const span = <T>(id: string, work: () => T): T => {
    note('execute', id);
    try {
      return work();
    } finally {
      note('leave');
    }
  };
  const { observe, system } = span('corelode:start', () => require(loader) as Running);
  // Addons are opened by Node's own handler, which reports nothing.
  process.dlopen = new Proxy(process.dlopen, {
    apply: (open, self, args) => span(String(args[0]?.filename ?? args[1]), () => apply(open, self, args)),
  });
  system.esm.onHandOver(() => {
    handedOver = true;
  });
  observe({ enter: note, leave: () => note('leave'), edge: (importer, id) => note('edge', id, importer) });
}

// Only this thread is recorded. Children and workers inherit the preload, but find no instructions.
const instructions = process.env[INSTRUCTIONS_VARIABLE];
delete process.env[INSTRUCTIONS_VARIABLE];
if (instructions !== undefined) record(JSON.parse(instructions));
