import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { options } from './options.js';
import { root } from './places.js';

export const resultsFolder = join(root, 'bench/results');

const figure = (value) => value.toFixed(Math.abs(value) < 10 ? 2 : Math.abs(value) < 100 ? 1 : 0);
const cell = (value, unit = '') =>
  typeof value === 'string' ? value : Number.isFinite(value) ? figure(value) + unit : 'n/a';

/** A ratio as a table cell, such as `2.31x`. */
export const times = (ratio) => cell(ratio, 'x');

function printTable(title, head, rows) {
  const lines = [head, ...rows.map((row) => row.map((value) => cell(value)))];
  const widths = head.map((_, column) => Math.max(3, ...lines.map((line) => line[column].length)));
  const padded = (line) => line.map((text, column) => text[column === 0 ? 'padEnd' : 'padStart'](widths[column]));
  const rule = widths.map((width, column) => (column === 0 ? '-' : ':').padStart(width, '-'));
  const markdown = lines.map(padded).toSpliced(1, 0, rule);
  console.log(`\n### ${title}\n\n${markdown.map((line) => `| ${line.join(' | ')} |`).join('\n')}`);
}

function verdict({ value, atLeast = -Infinity, atMost = Infinity }) {
  if (!Number.isFinite(value)) return 'not measured';
  return value >= atLeast && value <= atMost ? 'met' : 'missed';
}

/** Prints a suite's Markdown tables, and keeps them in bench/results/<suite>.json. */
export function report(suite) {
  const machine = `${cpus()[0].model}, ${availableParallelism()} cores`;
  const saved = { suite, machine, options, tables: [], targets: [] };
  console.log(`\n## ${suite}\n\n${machine}. Medians of ${options.cpu ? 'processor' : 'wall'} time.`);
  const save = () => {
    mkdirSync(resultsFolder, { recursive: true });
    writeFileSync(join(resultsFolder, `${suite}.json`), JSON.stringify(saved, null, 2));
  };
  return {
    /** A cell is a string or a number; NaN prints as n/a. */
    table(title, head, rows) {
      printTable(title, head, rows);
      saved.tables.push({ title, head, rows });
      save();
    },
    /** Each target is `{ measure, value, atLeast or atMost, unit = 'x' }`. */
    targets(targets) {
      const rows = targets.map((target) => {
        const { measure, value, atLeast, atMost, unit = 'x' } = target;
        const bound = atLeast === undefined ? `at most ${atMost}` : `at least ${atLeast}`;
        return [measure, cell(value, unit), bound + unit, verdict(target)];
      });
      printTable('Targets', ['Measure', 'Result', 'Target', 'Verdict'], rows);
      saved.targets.push(...targets.map((target) => ({ ...target, verdict: verdict(target) })));
      save();
    },
    /** Keeps raw figures in the JSON file, without printing them. */
    data(figures) {
      saved.data = figures;
      save();
    },
  };
}
