import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { takeCoverage } from 'node:v8';
import { builtin } from '../../host/builtin.js';

interface Range {
  startOffset: number;
  endOffset: number;
}

interface Report {
  result: { readonly url: string; functions: { functionName: string; ranges: [Range, ...Range[]] }[] }[];
  readonly 'source-map-cache'?: Record<string, { lineLengths: number[] }>;
}

/** Where a module's own text is in its script. */
interface Layout {
  readonly start: number;
  readonly end: number;
  readonly lineLengths: number[];
}

// Taken once, since tests replace them.
const fs = { existsSync, readdirSync, readFileSync, rmSync, writeFileSync };

/**
 * V8 reports coverage as offsets in a script, and tools apply them to the file, which lacks the script's wrapper.
 * So at exit the report is taken early and its offsets are put right. That resets V8's counts, so Node's own last
 * report says nothing more of these scripts.
 */
export class Coverage {
  readonly #folder: string;
  /** By URL and length, which tells a script from Node's own for the same file. */
  readonly #layouts = new Map<string, Layout>();

  constructor(folder: string) {
    this.#folder = resolve(folder);
    process.once('exit', () => this.#correct());
  }

  note(name: string, script: string): void {
    const url = isAbsolute(name) ? pathToFileURL(name).href : name;
    const [start, end] = [script.indexOf('\n') + 1, script.lastIndexOf('\n')];
    const lineLengths = script
      .slice(start, end)
      .split('\n')
      .map(({ length }) => length);
    this.#layouts.set(`${script.length} ${url}`, { start, end, lineLengths });
  }

  #correct(): void {
    takeCoverage();
    if (!fs.existsSync(this.#folder)) return;
    const own = new RegExp(`^coverage-${process.pid}-\\d+-${builtin('node:worker_threads').threadId}\\.json$`);
    const names = fs.readdirSync(this.#folder).filter((name) => own.test(name));
    for (const name of names) {
      const report = JSON.parse(fs.readFileSync(join(this.#folder, name), 'utf8')) as Report;
      const carriers = new Set<string>();
      for (const script of report.result) {
        const layout = this.#layouts.get(keyOf(script));
        if (layout === undefined) continue;
        script.functions = unwrapped(script.functions, layout);
        const map = report['source-map-cache']?.[script.url];
        if (map === undefined) continue;
        // Node was given the map as a script of one comment, which would count as the start of the file.
        carriers.add(`${map.lineLengths[0]} ${script.url}`);
        map.lineLengths = layout.lineLengths;
      }
      report.result = report.result.filter((script) => !carriers.has(keyOf(script)));
      // Names are made of the time, so Node's last report could otherwise take this one's.
      const earlier = name.replace(/\d+(?=-\d+\.json)/, (time) => String(Number(time) - 1));
      fs.rmSync(join(this.#folder, name));
      fs.writeFileSync(join(this.#folder, earlier), JSON.stringify(report));
    }
  }
}

function keyOf({ functions, url }: Report['result'][0]): string {
  return `${functions[0]?.ranges[0].endOffset} ${url}`;
}

/** Of the functions around the module's text, the innermost stays, as its top level. */
function unwrapped(functions: Report['result'][0]['functions'], { start, end }: Layout): typeof functions {
  const top = functions.findLast(({ ranges: [whole] }) => whole.startOffset < start && whole.endOffset > end);
  const isInside = ({ startOffset, endOffset }: Range): boolean => startOffset < end && endOffset > start;
  const within = (offset: number): number => Math.min(Math.max(offset, start), end) - start;
  return functions
    .filter((each) => each === top || (each.ranges[0].startOffset >= start && each.ranges[0].endOffset <= end))
    .map((each) => ({
      ...each,
      ranges: each.ranges
        .filter((range, index) => index === 0 || isInside(range))
        .map((range) => ({ ...range, startOffset: within(range.startOffset), endOffset: within(range.endOffset) })) as [
        Range,
      ],
    }));
}
