import type { ModuleProfile } from '../src/inspect/profile/profile.js';
import { duration } from '../src/inspect/words.js';
import { chart, FONT, LABEL_COLOUR, themed } from './chart.js';
import { button, card, element, muted, onKeys } from './dom.js';
import { isPackage, type Model, nameOf } from './model.js';

const ROW_HEIGHT = 21;
const MOST_ROWS = 14;
/** Narrower modules share a frame with their neighbours, so the work of drawing depends on the screen and not on the app. */
const LEAST_WIDTH = 1;
const SHARED_WIDTH = 3;
const LEAST_LABEL_WIDTH = 34;
const LETTER_WIDTH = 6;

interface Frame {
  readonly module: ModuleProfile;
  readonly row: number;
  readonly x: number;
  readonly width: number;
}

/** Each module is as wide as its total time, under the module that first imported it, in the order of loading. */
export function flame(model: Model, page: HTMLElement): void {
  const keys = 'Arrow keys move, Enter zooms in, Escape zooms out';
  const holder = element('div', {
    class: 'chart',
    tabindex: '0',
    role: 'application',
    'aria-label': `Flame chart. ${keys}`,
  });
  const reset = button('Reset zoom', () => model.change({ zoomed: undefined }));
  page.append(card('The load', [muted(`Click to zoom. ${keys}.`), reset], holder));

  let frames = layOut(model, holder.clientWidth);
  holder.style.height = `${Math.max(6, (frames.at(-1)?.row ?? 0) + 1) * ROW_HEIGHT}px`;
  model.watch(() => {
    reset.disabled = model.zoomed === undefined;
  });
  chart(
    holder,
    model,
    (width) => {
      frames = layOut(model, width).filter(({ row }) => row * ROW_HEIGHT < holder.clientHeight);
      const outline = themed('text');
      const series = {
        type: 'custom',
        coordinateSystem: 'none',
        progressive: 0,
        data: frames.map((_, at) => ({ name: String(at), value: at })),
        renderItem: ({ dataIndex }: { dataIndex: number }) => shape(frames[dataIndex] as Frame, model, outline),
      };
      return { series, subjects: frames.map(({ module }) => module) };
    },
    (module) => model.show(module),
  );

  const current = (): ModuleProfile | undefined => model.firstModuleOf(model.selected);
  const importer = (module: ModuleProfile | undefined): ModuleProfile | undefined =>
    model.modules.get(module?.importer);
  const moveTo = (module: ModuleProfile | undefined): void => {
    if (module === undefined) return;
    const isDrawn = frames.some((frame) => frame.module === module);
    model.change({ selected: module, zoomed: isDrawn ? model.zoomed : module });
  };
  const step = (by: number): void => {
    const siblings = model.childrenOf(importer(current()));
    moveTo(siblings[siblings.indexOf(current() as ModuleProfile) + by]);
  };
  onKeys(holder, {
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    ArrowUp: () => moveTo(importer(current())),
    ArrowDown: () =>
      moveTo(model.childrenOf(current()).toSorted((a, b) => model.times(b).total - model.times(a).total)[0]),
    Enter: () => model.change({ zoomed: current() }),
    Escape: () => model.change({ zoomed: undefined }),
  });
}

/** The frames, row by row. A zoomed module has its importer above it, as the way back. */
function layOut(model: Model, width: number): Frame[] {
  const frames: Frame[] = [];
  const above = model.modules.get(model.zoomed?.importer);
  const tops = model.zoomed === undefined ? model.childrenOf(undefined) : [model.zoomed];
  const scale = width / tops.reduce((sum, module) => sum + model.times(module).total, 0);
  const place = (modules: readonly ModuleProfile[], row: number, left: number): void => {
    let x = left;
    let undrawn = 0;
    for (const module of modules) {
      const wide = model.times(module).total * scale;
      undrawn = wide >= LEAST_WIDTH ? 0 : undrawn + wide;
      if (wide >= LEAST_WIDTH) frames.push({ module, row, x, width: wide });
      x += wide;
      if (undrawn < SHARED_WIDTH) continue;
      frames.push({ module, row, x: x - undrawn, width: undrawn });
      undrawn = 0;
    }
  };
  place(tops, above === undefined ? 0 : 1, 0);
  for (const { module, row, x } of frames) if (row + 1 < MOST_ROWS) place(model.childrenOf(module), row + 1, x);
  return above === undefined ? frames : [{ module: above, row: 0, x: 0, width }, ...frames];
}

function shape({ module, row, x, width }: Frame, model: Model, outline: string): object {
  const { selected } = model;
  const isOtherPackage = selected !== undefined && isPackage(selected) && model.packageOf(module) !== selected;
  const text = label(module, width, model);
  return {
    type: 'rect',
    z2: module === selected ? 1 : 0,
    shape: { x: x + 0.5, y: row * ROW_HEIGHT + 1, width: Math.max(0.75, width - 1), height: ROW_HEIGHT - 2, r: 3 },
    style: {
      fill: model.colourOf(module),
      opacity: isOtherPackage || !model.matches(module) ? 0.35 : 1,
      ...(module === selected && { stroke: outline, lineWidth: 1.5 }),
    },
    ...(width >= LEAST_LABEL_WIDTH && {
      textConfig: { position: 'insideLeft', distance: 5 },
      textContent: {
        type: 'text',
        z2: 2,
        style: {
          text,
          fill: LABEL_COLOUR,
          font: `11.5px ${FONT}`,
          width: width - 9,
          overflow: 'truncate',
          ellipsis: '…',
        },
      },
    }),
  };
}

/** The whole name if it fits; otherwise what is new in it, which is its package or else its last part. */
function label(module: ModuleProfile, width: number, model: Model): string {
  const name = nameOf(module);
  const time = `  ${duration(model.times(module).total)}`;
  const fits = (text: string): boolean => (text.length + 2) * LETTER_WIDTH <= width;
  if (fits(name + time)) return name + time;
  const entersPackage = module.package !== model.modules.get(module.importer)?.package;
  const short =
    (entersPackage && model.packageOf(module)?.name) || name.replace(/\/index\.\w+$/, '/').replace(/^.*\/(?=.)/, '');
  return fits(short + time) ? short + time : short;
}
