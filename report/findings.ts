import { gain, PARTS, starts } from '../src/inspect/profile/captions.js';
import { count, duration, figure } from '../src/inspect/words.js';
import { link } from './details.js';
import { card, element, muted } from './dom.js';
import type { Model, Subject } from './model.js';

/** The longest that a list, or one cycle's loop, is drawn. `--json` has all of it. */
const MOST_ITEMS = 200;

export function startUp(model: Model): HTMLElement {
  const { profile } = model;
  const runs = starts(profile);
  const longest = Math.max(...runs.map(({ time }) => time));
  const piece = (name: string, label: string, time: number): HTMLElement => {
    const made = element('i', { class: name, title: `${label}: ${duration(time)}` });
    made.style.width = `${(100 * time) / longest}%`;
    return made;
  };
  const rows = runs.flatMap(({ run, label, time }) => {
    const parts = { plain: undefined, cold: profile.parts, warm: profile.parts.warm }[run];
    const pieces = parts ? PARTS.map(([part, name]) => piece(part, name, parts[part])) : [piece('plain', label, time)];
    return [element('span', {}, label), element('span', { class: 'bar' }, ...pieces), element('b', {}, duration(time))];
  });
  const legend = element('p', { class: 'legend' });
  model.watch(() => {
    const parts = (model.run === 'warm' && profile.parts.warm) || profile.parts;
    const keys = PARTS.map(([part, label]) =>
      element('span', {}, element('i', { class: `swatch ${part}` }), `${label} `, muted(figure(parts[part]))),
    );
    legend.replaceChildren(...keys);
  });
  const headline = gain(profile) === '' ? [] : [element('span', { class: 'gain' }, `Warm: ${gain(profile)}`)];
  return card('Start-up', headline, element('div', { class: 'runs' }, ...rows), legend);
}

export function advice({ profile }: Model): HTMLElement {
  const items = profile.advice.map(({ saves, change, reason }) =>
    element(
      'li',
      {},
      element('b', { class: 'saves' }, `−${duration(saves)}`),
      element('div', {}, change, element('small', {}, reason)),
    ),
  );
  return card('What would save most', [], listOr('No one change would save much.', 'advice', items));
}

export function cycles(model: Model): HTMLElement {
  const { cycles } = model.profile;
  const items = cycles.slice(0, MOST_ITEMS).map(({ modules, loop }) => {
    const links = loop.slice(0, MOST_ITEMS).flatMap((file) => [' → ', link(model.modules.get(file) as Subject, model)]);
    const size =
      modules.length >= loop.length
        ? `${count(modules.length, 'module')}, among them`
        : count(modules.length, 'module');
    return element('li', {}, element('small', {}, size), ...links.slice(1), loop.length > MOST_ITEMS ? ' → …' : '');
  });
  return card(
    'Cycles',
    [muted(count(cycles.length, 'cycle'))],
    listOr('No module imports itself through others.', 'found', items),
  );
}

export function duplicates(model: Model): HTMLElement {
  const { duplicates, packages } = model.profile;
  const byDirectory = new Map(packages.map((entry) => [entry.directory, entry]));
  const items = duplicates.slice(0, MOST_ITEMS).map(({ name, copies }) => {
    const lines = copies.map(({ directory, version, own }) =>
      element(
        'div',
        {},
        link(byDirectory.get(directory) as Subject, model, version ?? 'no version'),
        muted(` ${duration(own)} in ${directory}`),
      ),
    );
    return element('li', {}, element('b', {}, name), ...lines);
  });
  return card(
    'Duplicates',
    [muted(count(duplicates.length, 'package'))],
    listOr('Each package is loaded once.', 'found', items),
  );
}

function listOr(otherwise: string, kind: string, items: HTMLElement[]): HTMLElement {
  return items.length === 0 ? element('p', { class: 'muted' }, otherwise) : element('ul', { class: kind }, ...items);
}
