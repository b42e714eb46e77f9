import { chainTo } from '../src/inspect/chains.js';
import type { ModuleProfile } from '../src/inspect/profile/profile.js';
import { count, duration, figure } from '../src/inspect/words.js';
import { button, card, element, muted, swatch } from './dom.js';
import { isPackage, type Model, nameOf, type Subject } from './model.js';

/** A longer chain shows this many links at each end. */
const CHAIN_END = 20;

/** The times of whatever is selected, and the chain of importers that brought it in. */
export function details(model: Model): HTMLElement {
  const summary = element('div', { 'aria-live': 'polite' });
  const chain = element('ol', { class: 'chain', 'aria-label': 'Chain of importers' });
  const made = card('Selected', [], summary, element('h3', {}, 'Brought in by'), chain);

  const item = (module: ModuleProfile): HTMLElement =>
    element('li', {}, swatch(model.colourOf(module)), link(module, model), muted(duration(model.times(module).total)));
  model.watch(() => {
    const { selected } = model;
    const first = model.firstModuleOf(selected);
    if (selected === undefined || first === undefined) return;
    const figures = (['total', 'own', 'locate', 'compile', 'execute'] as const).map((name) =>
      element('div', {}, element('dt', {}, name), element('dd', {}, figure(model.times(selected)[name]))),
    );
    summary.replaceChildren(
      element('p', { class: 'name' }, nameOf(selected)),
      element('p', { class: 'muted' }, about(selected, model)),
      element('dl', { class: 'figures' }, ...figures),
    );

    const modules = chainTo(first, (module) => model.modules.get(module.importer));
    const left = modules.length - 2 * CHAIN_END;
    const hadFocus = chain.contains(document.activeElement);
    chain.replaceChildren(
      ...(left > 1
        ? [
            ...modules.slice(0, CHAIN_END).map(item),
            element('li', {}, muted(`${left} more`)),
            ...modules.slice(-CHAIN_END).map(item),
          ]
        : modules.map(item)),
    );
    if (hadFocus) chain.lastElementChild?.querySelector('button')?.focus();
  });
  return made;
}

function about(subject: Subject, model: Model): string {
  const owner = model.packageOf(subject);
  if (owner === undefined) return 'Built into Node';
  const name = `${owner.name} ${owner.version ?? ''}`.trim();
  return isPackage(subject) ? `${name}, ${count(owner.modules, 'module')} in ${owner.directory}` : `In ${name}`;
}

/** A name that selects what it names, and brings the flame chart into view. */
export function link(subject: Subject, model: Model, text = nameOf(subject)): HTMLElement {
  const show = (): void => {
    model.show(subject);
    document.querySelector('.chart')?.scrollIntoView({ block: 'nearest' });
  };
  return button(text, show, { class: 'link', title: isPackage(subject) ? subject.directory : subject.file });
}
