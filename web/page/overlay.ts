// Everything over the picture: the panel, the cover and notices. Text is only ever written as text.
import { type Name, type Settings, controls, names } from './settings.js';

export function element<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

function make<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (Node | string)[]): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function showCover(text: string, { final = false } = {}): void {
  element('cover').hidden = false;
  element('cover-text').textContent = text;
  element('reload').hidden = !final;
}

export function hideCover(): void {
  element('cover').hidden = true;
}

export function showStatus(state?: { steps: number; bodies: number; bonds: number; brokenBonds: number; physics: string; graphics: string }): void {
  if (!state) return;
  const { bodies, bonds, brokenBonds, physics, graphics } = state;
  const text = `${bodies} bodies · ${bonds > 0 ? `${brokenBonds} of ${bonds} bonds broken · ` : ''}${physics.toUpperCase()} physics · ${graphics}`;
  element('status').dataset.steps = String(state.steps);
  if (element('status').textContent !== text) element('status').textContent = text;
}

let noticeTimer: ReturnType<typeof setTimeout> | undefined;

export function notify(what: unknown): void {
  const notice = element('notice');
  notice.textContent = what instanceof Error ? what.message : String(what);
  notice.hidden = false;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), 12000);
}

function controlRow(name: Name, settings: Settings): HTMLElement {
  const { type, label = '', choices, min, max, step, unit = '', group } = controls[name];
  const input = choices ? make('select', ...choices.map((choice) => new Option(choice.replaceAll('-', ' '), choice))) : make('input');
  const reading = make('output');
  input.name = name;
  if (type === 'switch') Object.assign(input, { type: 'checkbox' });
  else if (!choices) Object.assign(input, { type: 'range', min, max, step });

  const read = (): unknown => (type === 'switch' ? (input as HTMLInputElement).checked : choices ? input.value : Number(input.value));
  const show = (): void => {
    Object.assign(input, type === 'switch' ? { checked: settings.values[name] } : { value: settings.values[name] });
    reading.textContent = input.value + unit;
  };
  input.addEventListener('input', () => (reading.textContent = input.value + unit));
  // Those in a group start the scene again, so they wait until the slider is let go.
  input.addEventListener(group ? 'change' : 'input', () => settings.set({ [name]: read() }));
  settings.onChange((changed) => changed.includes(name) && show());
  show();
  return make('label', label, input, ...(min === undefined ? [] : [reading]));
}

export function buildPanel(settings: Settings): void {
  const groups = new Map<string, HTMLElement>([['', element('controls')]]);
  for (const name of names.filter((each) => controls[each].label)) {
    const { group = '' } = controls[name];
    if (!groups.has(group)) groups.set(group, element('controls').appendChild(make('details', make('summary', group))));
    groups.get(group)?.append(controlRow(name, settings));
  }
  element<HTMLDetailsElement>('panel').open = innerWidth > 700;
  const follow = (): void => {
    element('panel').hidden = element('status').hidden = !settings.values.panel;
    element('legend').hidden = !settings.values.loads;
  };
  settings.onChange(follow);
  follow();
}
