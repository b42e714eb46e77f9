// Draws docs/performance.svg from the results of `npm run bench`.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { init } from 'echarts';
import { root } from './set-up.js';

const SERIES = [
  ['node26', 'Node', '#9aa4ae'],
  ['cache26', 'NODE_COMPILE_CACHE', '#56b4e9'],
  ['bundle26', 'esbuild bundle with the cache', '#0072b2'],
  ['warm26', 'Corelode', '#d55e00'],
];

const results = ['cjs', 'esm'].map((suite) => JSON.parse(readFileSync(join(root, `bench/results/${suite}.json`))));
const apps = results.flatMap(({ data }) => data);

const chart = init(null, null, { renderer: 'svg', ssr: true, width: 860, height: 130 + apps.length * 62 });
chart.setOption({
  animation: false,
  backgroundColor: '#fff',
  title: {
    text: 'Load time on Node 26, in ms (shorter is better)',
    subtext: `${results[0].machine}. A missing bar is a bundle that does not run.`,
    left: 12,
    top: 8,
  },
  legend: { top: 62, left: 12 },
  grid: { left: 90, right: 50, top: 96, bottom: 30 },
  xAxis: { type: 'value' },
  yAxis: { type: 'category', inverse: true, data: apps.map(({ name }) => name) },
  series: SERIES.map(([key, name, color]) => ({
    name,
    color,
    type: 'bar',
    barGap: '10%',
    barCategoryGap: '20%',
    label: { show: true, position: 'right', fontSize: 10 },
    data: apps.map((app) => app[key].loadMs && Math.round(app[key].loadMs)),
  })),
});
// The styles are only for hovering, which an image in a page never is.
const svg = chart
  .renderToSVGString()
  .replace(/<style.*<\/style>/s, '')
  .replace('>', '>\n<title>Load time of each workload on Node 26</title>');
writeFileSync(join(root, 'docs/performance.svg'), svg);
chart.dispose();
