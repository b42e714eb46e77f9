import { CustomChart, TreemapChart } from 'echarts/charts';
import { TooltipComponent } from 'echarts/components';
import { type EChartsCoreOption, type EChartsType, init, use } from 'echarts/core';
import { CanvasRenderer } from 'echarts/renderers';
import { duration } from '../src/inspect/words.js';
import { element, muted } from './dom.js';
import { type Model, nameOf, type Subject } from './model.js';

use([CustomChart, TreemapChart, TooltipComponent, CanvasRenderer]);

export const LABEL_COLOUR = '#121826';
export const FONT = 'Inter, system-ui, sans-serif';

export const themed = (name: string): string => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/**
 * A chart in `holder`, which must be in the page. It is drawn again when the model, the width or the theme changes.
 * Each item of `series` has as its `name` its place in `subjects`, which keeps users' text away from the library's templates.
 */
export function chart(
  holder: HTMLElement,
  model: Model,
  draw: (width: number) => { series: object; subjects: readonly Subject[] },
  onClick: (subject: Subject) => void,
): EChartsType {
  const instance = init(holder);
  let drawn: readonly Subject[] = [];
  const subjectOf = ({ name }: { name: string }): Subject | undefined => drawn[Number.parseInt(name, 10)];

  const tip = (item: { name: string }): HTMLElement | string => {
    const subject = subjectOf(item);
    if (subject === undefined) return '';
    const { own, total } = model.times(subject);
    return element(
      'div',
      { class: 'tip' },
      element('b', {}, nameOf(subject)),
      muted(`${duration(own)} own, ${duration(total)} in total`),
    );
  };
  const redraw = (): void => {
    const { series, subjects } = draw(holder.clientWidth);
    drawn = subjects;
    if (instance.getWidth() !== holder.clientWidth || instance.getHeight() !== holder.clientHeight) instance.resize();
    const tooltip = {
      formatter: tip,
      confine: true,
      backgroundColor: themed('card'),
      borderColor: themed('line'),
      transitionDuration: 0,
    };
    instance.setOption({ animation: false, tooltip, series } satisfies EChartsCoreOption, { notMerge: true });
  };

  instance.on('click', (item) => {
    const subject = subjectOf(item);
    if (subject !== undefined) onClick(subject);
  });
  model.watch(redraw);
  addEventListener('resize', redraw);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
  return instance;
}
