/** The only way the page makes elements. A string becomes a text node, so no name is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function button(label: string, onClick: () => void, attributes: Record<string, string> = {}): HTMLButtonElement {
  const made = element('button', { type: 'button', ...attributes }, label);
  made.addEventListener('click', onClick);
  return made;
}

/** Buttons of which one is pressed, at first the first. */
export function choice<Value extends string>(
  label: string,
  options: readonly (readonly [Value, string])[],
  onChoose: (value: Value) => void,
): HTMLElement {
  const buttons = options.map(([value, text], at) =>
    button(
      text,
      () => {
        for (const [other, made] of buttons.entries()) made.setAttribute('aria-pressed', String(other === at));
        onChoose(value);
      },
      { 'aria-pressed': String(at === 0) },
    ),
  );
  return element('div', { class: 'choice', role: 'group', 'aria-label': label }, ...buttons);
}

export function card(title: string, beside: (Node | string)[], ...body: Node[]): HTMLElement {
  const heading = element('div', { class: 'heading' }, element('h2', {}, title), ...beside);
  return element('section', { class: 'card', 'aria-label': title }, heading, ...body);
}

export function muted(text: string): HTMLElement {
  return element('span', { class: 'muted' }, text);
}

/** An element of the given colour. It is set as a property because the page's policy forbids `style` attributes. */
export function swatch(colour: string): HTMLElement {
  const made = element('i', { class: 'swatch' });
  made.style.background = colour;
  return made;
}

export function onKeys(target: HTMLElement, actions: Record<string, () => void>): void {
  target.addEventListener('keydown', (event) => {
    if (!Object.hasOwn(actions, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]?.();
  });
}
