// What the page says over the picture: the cover, notices, hints and the legend. Text is only ever written as text.
import type { DemoState } from './demo.js';
import type { Values } from './settings.js';

const noticeMilliseconds = 12_000;
const mostNotices = 4;

export function element<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (Node | string)[]): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Each notice's timer, which runs only while the notice can be seen. */
const timers = new Map<Element, ReturnType<typeof setTimeout>>();

function timeNotices(): void {
  const seen = element('cover').hidden ? [...element('notice').children] : [];
  for (const [notice, timer] of timers) {
    if (seen.includes(notice)) continue;
    clearTimeout(timer);
    timers.delete(notice);
  }
  for (const notice of seen) if (!timers.has(notice)) timers.set(notice, setTimeout(() => notice.remove(), noticeMilliseconds));
}

export function notify(text: string): void {
  const others = [...element('notice').children].filter((notice) => notice.textContent !== text);
  element('notice').replaceChildren(...others.slice(1 - mostNotices), make('p', text));
  timeNotices();
}

export function clearNotices(): void {
  element('notice').replaceChildren();
}

export function showCover(text: string, { final = false } = {}): void {
  element('cover').hidden = false;
  element('cover-text').textContent = text;
  element('reload').hidden = !final;
  timeNotices();
}

export function hideCover(): void {
  element('cover').hidden = true;
  timeNotices();
}

/** Empty text hides it. */
function say(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

const fingers = matchMedia('(pointer: coarse)');

const actions: Record<string, string> = { rifle: 'shoot', charge: 'set off a charge', quake: 'start a quake' };

function hint(hasCar: boolean, tool: string): string {
  if (hasCar) return fingers.matches ? `Hold ▲ to drive at the wall. Tap to ${tool}.` : 'The arrow keys drive, Space brakes and R rebuilds.';
  return fingers.matches ? `Tap to ${tool}, drag to orbit, pinch to zoom.` : `Click to ${tool}, drag to orbit, scroll to zoom.`;
}

export function showState(state: DemoState | undefined, { panel, loads, tool, scene }: Values): void {
  if (!state) return;
  const { steps, bodies, bonds, brokenBonds, physics, graphics, carSpeed } = state;
  const hasCar = carSpeed !== undefined;
  const figures = [hasCar && `${Math.round(3.6 * carSpeed)} km/h`, `${bodies} bodies`, bonds > 0 && `${brokenBonds} of ${bonds} bonds broken`];
  say('status', panel ? [...figures, `${physics.toUpperCase()} physics`, graphics].filter(Boolean).join(' · ') : '');
  const isIdle = tool === 'quake' && bonds === 0 && scene === 'building';
  const advice = isIdle ? 'This building follows the exact damage rule, which ignores quakes.' : hint(hasCar, actions[tool] ?? tool);
  say('hint', panel || hasCar ? advice : '');
  element('status').dataset.steps = String(steps);
  element('pedals').hidden = !hasCar;
  element('legend').hidden = !loads;
  element('scale').hidden = bonds === 0;
  element('no-loads').hidden = bonds > 0;
}
