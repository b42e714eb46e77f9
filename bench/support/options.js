import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    apps: { type: 'string' },
    rounds: { type: 'string' },
    cpu: { type: 'boolean' },
    help: { type: 'boolean' },
  },
});
if (values.rounds !== undefined && !/^[1-9]\d*$/.test(values.rounds)) {
  throw new Error(`--rounds takes a positive whole number, not ${values.rounds}`);
}

export const options = values;
export const requestedSuites = positionals.length > 0 ? positionals : ['start'];

/** Whether `--apps` leaves this app in. */
export const picked = (app) => values.apps?.split(',').includes(app) ?? true;

/** The number of rounds to run: `--rounds`, or else the suite's own choice. */
export const roundsOr = (usual) => Number(values.rounds ?? usual);
