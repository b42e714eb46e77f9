import { fit, type Paint, printable } from '../terminal.js';
import { count, duration, figure, list } from '../words.js';
import { gain, overview, PARTS, remarks, starts } from './captions.js';
import type { Parts, Profile, Timed, Times } from './profile.js';

export interface Screen {
  readonly columns: number;
  readonly rows: number;
}

const FIGURES = ['own', 'locate', 'compile', 'execute', 'total'] as const;
const FIGURE_WIDTH = 8;
const MOST_TABLE_ROWS = 20;
const SHADES: Record<keyof Parts, readonly [keyof Paint, string]> = {
  locate: ['yellow', '░'],
  compile: ['magenta', '▒'],
  execute: ['blue', '█'],
  builtins: ['cyan', '▓'],
  loader: ['dim', '='],
  other: ['dim', '·'],
};

/** The profile on one screen. The two tables take what room the rest leaves. */
export function view(profile: Profile, screen: Screen, paint: Paint): string {
  const clip = (text: string, used = 0): string => {
    const safe = printable(text);
    return safe.length + used <= screen.columns ? safe : `${safe.slice(0, screen.columns - used - 1)}…`;
  };
  const head = [
    paint.bold(fit(printable(profile.entry), screen.columns)),
    paint.dim(clip(overview(profile))),
    ...remarks(profile).map((remark) => paint.yellow(clip(remark))),
    ...comparison(profile, screen, paint),
  ];

  const builtins = profile.builtins.toSorted((a, b) => b.own - a.own).slice(0, 4);
  const foot = [
    ...(builtins.length === 0
      ? []
      : [
          `${paint.bold('Built-in')} ${clip(list(builtins.map(({ file, own }) => `${file.slice(5)} ${duration(own)}`)), 9)}`,
        ]),
    '',
    paint.bold(profile.advice.length === 0 ? 'No one change would save much.' : 'What would save most'),
    ...profile.advice.map(({ saves, change, reason }) => {
      const room = screen.columns - 11 - printable(change).length;
      const why = room >= printable(reason).length + 3 ? paint.dim(` (${printable(reason)})`) : '';
      return `${paint.green(duration(saves).padStart(9))}  ${clip(change, 11)}${why}`;
    }),
  ];

  // Each table has a heading, there is a blank line above the first, and the prompt needs a line.
  const room = Math.max(2, Math.min(MOST_TABLE_ROWS, screen.rows - head.length - foot.length - 4));
  const packages = profile.packages.slice(0, Math.ceil(room * 0.6));
  const modules = profile.modules.toSorted((a, b) => b.own - a.own).slice(0, room - packages.length);
  const nameOf = new Map(profile.packages.map(({ directory, name }) => [directory, name]));
  const ownerOf = new Map(profile.modules.map((module) => [module.file, nameOf.get(module.package ?? '')]));
  const short = (file: string): string => file.replace(/^.*node_modules\//, '');
  const packageRows = packages.map((entry) => {
    const through = entry.chain.slice(1, -1).map((file) => ownerOf.get(file) as string);
    const via = [...new Set([...profile.modules.slice(0, 1).map(({ file }) => ownerOf.get(file)), ...through])].slice(
      1,
    );
    return { ...entry, label: entry.name, note: via.length > 0 ? via.reverse().join(' ← ') : '' };
  });
  const moduleRows = modules.map((entry) => ({
    ...entry,
    label: short(entry.file),
    note: short(entry.importer ?? ''),
  }));

  return [
    ...head,
    '',
    ...table(`${count(profile.packages.length, 'package')}, cold ms`, packageRows, screen, paint),
    ...table(`${count(profile.modules.length, 'module')}, cold ms`, moduleRows, screen, paint),
    ...foot,
  ].join('\n');
}

function comparison(profile: Profile, screen: Screen, paint: Paint): string[] {
  const runs = starts(profile);
  const scale = Math.max(10, Math.min(60, screen.columns - 42)) / Math.max(...runs.map(({ time }) => time));
  const bar = (parts: Parts): string => {
    let drawn = 0;
    let sum = 0;
    return PARTS.map(([part]) => {
      sum += parts[part];
      const width = Math.round(sum * scale) - drawn;
      drawn += width;
      return paint[SHADES[part][0]](SHADES[part][1].repeat(width));
    }).join('');
  };
  const legend = PARTS.map(
    ([part, label]) =>
      `${paint[SHADES[part][0]](SHADES[part][1])}${screen.columns < 100 ? '' : ' '}${label} ${profile.parts[part].toFixed(0)}`,
  );
  return [
    ...runs.map(({ run, label, time }) => {
      const parts = run === 'cold' ? profile.parts : profile.parts.warm;
      const drawn = run === 'plain' || parts === undefined ? '━'.repeat(Math.round(time * scale)) : bar(parts);
      return `${label.padEnd(15)}${duration(time).padStart(9)}  ${drawn}${run === 'warm' ? ` ${paint.green(gain(profile))}` : ''}`.trimEnd();
    }),
    legend.join(screen.columns < 100 ? ' ' : '   '),
  ];
}

type Row = Timed<Times> & { readonly label: string; readonly note: string };

function table(title: string, rows: readonly Row[], screen: Screen, paint: Paint): string[] {
  const headings = rows[0]?.warm === undefined ? [...FIGURES] : [...FIGURES, 'warm own'];
  const cells = (texts: string[]): string =>
    texts.map((text, at) => text.padStart(FIGURE_WIDTH + Number(at === FIGURES.length))).join('');
  const width = Math.max(16, Math.min(screen.columns, 130) - cells(headings).length);
  return [
    paint.bold(title.padEnd(width)) + paint.dim(cells(headings)),
    ...rows.map((row) => {
      const label = fit(printable(row.label), width);
      const room = width - label.length;
      const note = row.note !== '' && room >= 12 ? ` ← ${fit(printable(row.note), room - 3)}` : '';
      const figures = [...FIGURES.map((name) => row[name]), ...(row.warm ? [row.warm.own] : [])].map(figure);
      return label + paint.dim(note.padEnd(room)) + cells(figures);
    }),
  ];
}
