import { count, figure } from '../src/inspect/words.js';
import { link } from './details.js';
import { button, card, choice, element, muted, swatch } from './dom.js';
import { isPackage, type Model, nameOf, type Subject } from './model.js';

const PAGE_SIZE = 20;
const FIGURES = ['own', 'locate', 'compile', 'execute', 'total'] as const;
type Column = 'name' | (typeof FIGURES)[number];

/** Every module, package or built-in, a page at a time. */
export function table(model: Model): HTMLElement {
  let kind: 'modules' | 'packages' | 'builtins' = 'modules';
  let column: Column = 'own';
  let ascending = false;
  let page = 0;

  const kinds = choice(
    'Rows',
    [
      ['modules', 'Modules'],
      ['packages', 'Packages'],
      ['builtins', 'Built-ins'],
    ],
    (chosen) => {
      kind = chosen;
      turnTo(0);
    },
  );
  const search = element('input', { type: 'search', placeholder: 'Search', 'aria-label': 'Search' });
  search.addEventListener('input', () => {
    page = 0;
    model.change({ search: search.value.trim().toLowerCase() });
  });
  const headings = (['name', ...FIGURES] as const).map((name) => {
    const sort = (): void => {
      ascending = name === column ? !ascending : name === 'name';
      column = name;
      turnTo(0);
    };
    return [name, element('th', { scope: 'col' }, button(name, sort))] as const;
  });
  const body = element('tbody');
  const place = element('span', { class: 'muted', role: 'status' });
  const previous = button('Previous', () => turnTo(page - 1));
  const next = button('Next', () => turnTo(page + 1));

  const { compare } = new Intl.Collator('en', { numeric: true });
  function turnTo(wanted: number): void {
    const found = (model.profile[kind] as Subject[])
      .filter((subject) => model.matches(subject))
      .map((subject) => ({ subject, key: column === 'name' ? nameOf(subject) : model.times(subject)[column] }))
      .sort((a, b) => (typeof a.key === 'string' ? compare(a.key, b.key as string) : a.key - (b.key as number)))
      .map(({ subject }) => subject);
    if (!ascending) found.reverse();
    const last = Math.max(0, Math.ceil(found.length / PAGE_SIZE) - 1);
    page = Math.max(0, Math.min(wanted, last));
    const rows = found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
    const most = found.reduce((largest, subject) => Math.max(largest, model.times(subject).own), 0);

    body.replaceChildren(...rows.map((subject) => row(subject, most, model)));
    for (const [name, heading] of headings) {
      heading.setAttribute('aria-sort', name !== column ? 'none' : ascending ? 'ascending' : 'descending');
    }
    place.textContent = `${count(found.length, 'row')}, page ${page + 1} of ${last + 1}. Times in milliseconds.`;
    // Not `disabled`, which would drop the keyboard's focus on reaching the end.
    previous.setAttribute('aria-disabled', String(page === 0));
    next.setAttribute('aria-disabled', String(page === last));
  }

  // Selecting must not rebuild the rows, or the one with the focus would be lost.
  let shown: string | undefined;
  model.watch(() => {
    const wanted = `${model.run} ${model.search}`;
    if (wanted !== shown) turnTo(page);
    shown = wanted;
  });
  const head = element('thead', {}, element('tr', {}, ...headings.map(([, heading]) => heading)));
  const pager = element('div', { class: 'heading pager' }, place, previous, next);
  return card(
    'Everything loaded',
    [kinds, search],
    element('div', { class: 'scrolls' }, element('table', {}, head, body)),
    pager,
  );
}

function row(subject: Subject, most: number, model: Model): HTMLElement {
  const times = model.times(subject);
  const name = element(
    'div',
    { class: 'named' },
    swatch(model.colourOf(subject)),
    link(subject, model),
    ...(isPackage(subject)
      ? [muted([subject.version, count(subject.modules, 'module')].filter(Boolean).join(', '))]
      : []),
  );
  const phases = (['locate', 'compile', 'execute'] as const).map((phase) => {
    const part = element('i', { class: phase });
    part.style.width = `${(100 * times[phase]) / (most || 1)}%`;
    return part;
  });
  name.append(element('span', { class: 'bar small' }, ...phases));
  return element(
    'tr',
    {},
    element('th', { scope: 'row' }, name),
    ...FIGURES.map((key) => element('td', {}, figure(times[key]))),
  );
}
