import { duration } from '../src/inspect/words.js';
import { chart, FONT, LABEL_COLOUR, themed } from './chart.js';
import { card, element, muted, onKeys } from './dom.js';
import { GREY, type Model } from './model.js';

/** Packages past these are too small to see, and share one tile. */
const MOST_TILES = 120;

/** Each package's area is its own time. */
export function treemap(model: Model, parent: HTMLElement): void {
  const label = 'Treemap of packages. Arrow keys move, Enter shows the package in the flame chart';
  const holder = element('div', { class: 'chart treemap', tabindex: '0', role: 'application', 'aria-label': label });
  parent.prepend(card('Packages', [muted('Area is own time.')], holder));

  const ranked = () => model.profile.packages.toSorted((a, b) => model.times(b).own - model.times(a).own);
  chart(
    holder,
    model,
    () => {
      const rest = ranked();
      const subjects = rest.splice(0, MOST_TILES);
      const whole = [...subjects, ...rest].reduce((sum, entry) => sum + model.times(entry).own, 0);
      const tile = (name: string, text: string, value: number, itemStyle: object): object => ({
        name,
        value,
        itemStyle,
        label: { show: value > whole / 160, formatter: () => `${text}\n${duration(value)}` },
      });
      const outline = { borderColor: themed('text'), borderWidth: 2 };
      const data = subjects.map((entry, at) =>
        tile(String(at), entry.name, model.times(entry).own, {
          color: model.colourOf(entry),
          ...(entry === model.selected && outline),
        }),
      );
      const restTime = rest.reduce((sum, entry) => sum + model.times(entry).own, 0);
      if (rest.length > 0) data.push(tile('rest', `${rest.length} more`, restTime, { color: GREY }));
      const series = {
        type: 'treemap',
        data,
        left: 0,
        top: 0,
        right: 0,
        bottom: 0,
        squareRatio: 1,
        roam: false,
        nodeClick: false,
        breadcrumb: { show: false },
        label: { color: LABEL_COLOUR, fontFamily: FONT, fontSize: 12, lineHeight: 16, ellipsis: '…', padding: 3 },
        itemStyle: { borderColor: themed('card'), borderRadius: 4, gapWidth: 2 },
      };
      return { series, subjects };
    },
    (entry) => model.change({ selected: entry, zoomed: undefined }),
  );

  const step = (by: number) => (): void => {
    const packages = ranked();
    const at = (packages as unknown[]).indexOf(model.selected);
    model.change({ selected: packages[at === -1 ? 0 : at + by] ?? model.selected });
  };
  onKeys(holder, {
    ArrowLeft: step(-1),
    ArrowUp: step(-1),
    ArrowRight: step(1),
    ArrowDown: step(1),
    Enter: () => model.selected && model.show(model.selected),
  });
}
