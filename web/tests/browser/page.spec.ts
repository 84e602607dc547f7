// The demo page, with either way of drawing. Opening it is costly, so the tests share one visit.
import { type Frame, type Page, expect, test } from '@playwright/test';
import { Settings, controls, names } from '../../page/settings.js';
import { box, greenMtl } from './boxes.js';
import { Visit } from './visit.js';
import { changedShare, isGreen, isRed, picture, shareOf } from './watching.js';

let visit: Visit;
let page: Page;
let frame: Frame;
let wholeModel: number[];

function destroyDevice(): Promise<unknown> {
  return frame.evaluate(`devices.length > 0 ? devices.at(-1).destroy()
    : document.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()`);
}

/** Keeps the devices that the page opens, and has no adapter the first time. */
function watchDevices(): void {
  const devices: GPUDevice[] = [];
  const [{ requestDevice }, { requestAdapter }] = [GPUAdapter.prototype, GPU.prototype];
  let requests = 0;
  GPU.prototype.requestAdapter = function (options) {
    return requests++ === 0 ? Promise.resolve(null) : requestAdapter.call(this, options);
  };
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    return devices[devices.push(await requestDevice.call(this, descriptor)) - 1];
  };
  Object.assign(globalThis, { devices });
}

test('every default is in its range, and a query gives its values again', () => {
  const [first, second] = [new Settings(), new Settings()];
  first.set(Object.fromEntries(names.map((name) => [name, controls[name].default])));
  first.set({ scene: 'car', power: 2.5, dust: false });
  expect(second.readQuery(first.query())).toEqual([]);
  expect(second.values).toEqual(first.values);
  expect(second.readQuery('gravity=&pieces=2.5&loads=maybe&constructor=1&power=NaN&utm_source=news')).toHaveLength(4);
  expect(second.query('utm_source=news&power=NaN')).toBe(`${first.query()}&utm_source=news`);
  expect(second.values).toEqual(first.values);
});

test.describe.serial('one visit', () => {
  test.beforeAll(async ({ browser }, { project }) => {
    const query = 'scene=chimney&panel=0&speed=0&backend=auto&tool=<b>';
    visit = await Visit.open(browser, query, { viewport: project.use.viewport, hasTouch: true }, (blank) => blank.addInitScript(watchDevices));
    ({ page, frame } = visit);
  });
  test.afterEach(() => expect(visit.complaints).toEqual([]));
  test.afterAll(() => page.close());

  test('it opens behind a cover, as its address says', async () => {
    await expect(frame.locator('#cover')).toBeVisible();
    await expect(frame.locator('#notice')).toContainText('"tool" must be one of fire, blast, rifle, charge, quake.');
    expect(await visit.state()).toMatchObject({ graphics: test.info().project.name, physics: 'cpu', brokenBonds: 0, values: { scene: 'chimney' } });
    await expect(frame.locator('#cover')).toBeHidden();
    await frame.addStyleTag({ content: '#notice, #legend { opacity: 0 }' });
  });

  test('a bad message is refused whole', async () => {
    expect(await visit.set({ dust: false, power: 99 })).toMatchObject({ type: 'spall:error', message: '"power" must be a number from 0.2 to 3.' });
    for (const message of [{ type: 'spall:set', values: { loads: 'yes' } }, { type: 'spall:set' }, { type: 'spall:click', x: 2, y: 0 }, { type: 'spall:sing' }]) {
      expect((await visit.ask(message)).type).toBe('spall:error');
    }
    expect((await visit.state()).values).toMatchObject({ dust: true, power: 1, loads: false });
  });

  test('a click breaks bonds, and Rebuild mends them', async () => {
    const { bodies } = await visit.set({ ballSize: 2, power: 2 });
    const whole = await picture(page, 'whole');
    expect(shareOf(whole, isRed)).toBeGreaterThan(0.01);
    await page.mouse.click(200, 120);
    expect((await visit.run(24)).brokenBonds).toBeGreaterThan(10);
    expect(changedShare(whole, await picture(page, 'hit'))).toBeGreaterThan(0.003);

    expect(await visit.ask({ type: 'spall:rebuild' })).toMatchObject({ bodies, brokenBonds: 0 });
    expect(changedShare(whole, await picture(page, 'rebuilt'))).toBe(0);
    await page.keyboard.press('l');
    await expect(frame.locator('#legend')).toBeVisible();
    await expect.poll(async () => shareOf(await picture(page, 'loads'), isRed)).toBeLessThan(0.002);
    await visit.set({ loads: false, ballSize: 1, power: 1 });
  });

  test('a drag orbits and the wheel zooms, and neither fires', async () => {
    const { bodies } = await visit.state();
    const first = await picture(page, 'first');
    await page.mouse.down();
    await page.mouse.move(230, 135);
    await page.mouse.up();
    await expect.poll(async () => changedShare(first, await picture(page, 'orbited'))).toBeGreaterThan(0.2);
    const redness = shareOf(await picture(page, 'orbited'), isRed);
    await page.mouse.wheel(0, -1200);
    await expect.poll(async () => shareOf(await picture(page, 'zoomed'), isRed)).toBeGreaterThan(1.5 * redness);
    expect((await visit.state()).bodies).toBe(bodies);
  });

  test('a dropped model keeps its colour, and a tap breaks it', async () => {
    const before = await visit.set({ pieces: 30 });
    await visit.drop({ '<i>.glb': 'This is no model.' });
    await expect(frame.locator('#notice')).toContainText('<i>.glb could not be read');
    expect((await visit.state()).bodies).toBe(before.bodies);

    await visit.drop({ 'slab.mtl': greenMtl, 'slab.obj': box([0, 0, 0], [1, 2, 0.5]).obj });
    expect(await visit.state()).toMatchObject({ bodies: 30, brokenBonds: 0 });
    wholeModel = await picture(page, 'model');
    expect(shareOf(wholeModel, isGreen)).toBeGreaterThan(0.05);
    await page.touchscreen.tap(200, 110);
    expect((await visit.run(20)).brokenBonds).toBeGreaterThan(5);
    expect(changedShare(wholeModel, await picture(page, 'model-hit'))).toBeGreaterThan(0.02);
  });

  test('it survives one destroyed device, and stops at a second', async () => {
    await destroyDevice();
    await expect.poll(async () => (await visit.state()).brokenBonds).toBe(0);
    expect(changedShare(wholeModel, await picture(page, 'restarted'))).toBe(0);

    await destroyDevice();
    await expect(frame.locator('#cover')).toContainText('lost twice');
    await picture(page, 'stopped');
    await expect(frame.getByRole('button', { name: 'Reload' })).toBeVisible();
  });
});
