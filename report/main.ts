// The script of the HTML report. It is apart from src/ because it runs in a browser, with a browser's types.
import { overview, remarks } from '../src/inspect/profile/captions.js';
import { details } from './details.js';
import { choice, element } from './dom.js';
import { advice, cycles, duplicates, startUp } from './findings.js';
import { flame } from './flame.js';
import { Model } from './model.js';
import { table } from './table.js';
import { treemap } from './treemap.js';

const model = new Model(JSON.parse(document.getElementById('profile')?.textContent as string));
const { profile } = model;
document.title = `Start-up of ${profile.entry}`;

const title = element(
  'div',
  {},
  element('p', { class: 'brand' }, 'Corelode profile'),
  element('h1', {}, profile.entry),
  element('p', { class: 'muted' }, [`${overview(profile)}.`, ...remarks(profile)].join(' ')),
);
const runs = choice(
  'Run shown',
  [
    ['cold', 'Cold'],
    ['warm', 'Warm'],
  ],
  (run) => model.change({ run }),
);
const page = element(
  'main',
  {},
  element('header', {}, title, profile.startUp.warm === undefined ? '' : runs),
  element('div', { class: 'pair' }, startUp(model), advice(model)),
);
// The charts measure their place, so they are added to a page that is already laid out.
document.body.append(page);
flame(model, page);
const middle = element('div', { class: 'pair wide' }, details(model));
page.append(middle, table(model), element('div', { class: 'pair' }, cycles(model), duplicates(model)));
treemap(model, middle);
