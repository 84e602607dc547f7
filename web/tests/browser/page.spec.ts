// The demo page, inside a page that embeds it. Opening it is costly, so the tests share one visit.
import { type Frame, type Page, expect, test } from '@playwright/test';
import { Settings, controls, names } from '../../page/settings.js';
import { changedShare, complaintsOf, isGreen, isRed, picture, shareOf } from './watching.js';

interface Answer {
  type: string;
  message?: string;
  values: Record<string, unknown>;
  steps: number;
  bodies: number;
  brokenBonds: number;
}

let page: Page;
let frame: Frame;
let complaints: string[];
let wholeModel: number[];
let messages = 0;

function ask(message: object): Promise<Answer> {
  return page.evaluate((question) => new Promise<Answer>((resolve) => {
    addEventListener('message', ({ data }: MessageEvent<Answer & { id: number }>) => data.id === question.id && resolve(data));
    frames[0].postMessage(question, '*');
  }), { ...message, id: ++messages });
}

const state = (): Promise<Answer> => ask({ type: 'spall:get' });
const set = (values: object): Promise<Answer> => ask({ type: 'spall:set', values });

/** The scene stands still otherwise, which saves drawing it. */
async function run(steps: number): Promise<Answer> {
  const start = await set({ speed: 1 });
  await expect.poll(async () => (await state()).steps, { intervals: [100] }).toBeGreaterThanOrEqual(start.steps + steps);
  return set({ speed: 0 });
}

function drop(files: Record<string, string>): Promise<void> {
  return frame.evaluate((texts) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(texts)) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
  }, files);
}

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
  expect(second.readQuery('gravity=&pieces=2.5&loads=maybe&constructor=1&power=NaN')).toHaveLength(5);
  expect(second.values).toEqual(first.values);
});

test.describe.serial('one visit', () => {
  test.beforeAll(async ({ browser }, { project }) => {
    page = await browser.newPage({ viewport: project.use.viewport, hasTouch: true });
    complaints = await complaintsOf(page);
    await page.addInitScript(watchDevices);
    const address = `${process.env.PAGE_URL}?scene=chimney&quality=low&panel=0&speed=0&backend=auto&<b>=1`;
    const body = `<body style="margin: 0"><iframe src="${address}" style="display: block; border: 0; width: 100vw; height: 100vh"></iframe>`;
    await page.route('**/embedder', (route) => route.fulfill({ contentType: 'text/html', body }));
    await page.goto(`${process.env.PAGE_URL}embedder`);
    frame = page.frames()[1];
  });
  test.afterEach(() => expect(complaints).toEqual([]));
  test.afterAll(() => page.close());

  test('it opens behind a cover, as its address says', async () => {
    await expect(frame.locator('#cover')).toBeVisible();
    await expect(frame.locator('#notice')).toContainText('There is no control "<b>"');
    expect(await state()).toMatchObject({ graphics: test.info().project.name, physics: 'cpu', brokenBonds: 0, values: { scene: 'chimney' } });
    await expect(frame.locator('#cover')).toBeHidden();
    await frame.addStyleTag({ content: '#notice, #legend { opacity: 0 }' });
  });

  test('a bad message is refused whole', async () => {
    expect(await set({ dust: false, power: 99 })).toMatchObject({ type: 'spall:error', message: '"power" must be a number from 0.2 to 3.' });
    for (const message of [{ type: 'spall:set', values: { loads: 'yes' } }, { type: 'spall:set' }, { type: 'spall:click', x: 2, y: 0 }, { type: 'spall:sing' }]) {
      expect((await ask(message)).type).toBe('spall:error');
    }
    expect((await state()).values).toMatchObject({ dust: true, power: 1, loads: false });
  });

  test('a click breaks bonds, and Rebuild mends them', async () => {
    const { bodies } = await set({ ballSize: 2, power: 2 });
    const whole = await picture(page, 'whole');
    expect(shareOf(whole, isRed)).toBeGreaterThan(0.01);
    await page.mouse.click(200, 120);
    expect((await run(24)).brokenBonds).toBeGreaterThan(10);
    expect(changedShare(whole, await picture(page, 'hit'))).toBeGreaterThan(0.003);

    expect(await ask({ type: 'spall:rebuild' })).toMatchObject({ bodies, brokenBonds: 0 });
    expect(changedShare(whole, await picture(page, 'rebuilt'))).toBe(0);
    await page.keyboard.press('l');
    await expect(frame.locator('#legend')).toBeVisible();
    await expect.poll(async () => shareOf(await picture(page, 'loads'), isRed)).toBeLessThan(0.002);
    await set({ loads: false, ballSize: 1, power: 1 });
  });

  test('a drag orbits and the wheel zooms, and neither fires', async () => {
    const { bodies } = await state();
    const first = await picture(page, 'first');
    await page.mouse.down();
    await page.mouse.move(230, 135);
    await page.mouse.up();
    await expect.poll(async () => changedShare(first, await picture(page, 'orbited'))).toBeGreaterThan(0.2);
    const redness = shareOf(await picture(page, 'orbited'), isRed);
    await page.mouse.wheel(0, -1200);
    await expect.poll(async () => shareOf(await picture(page, 'zoomed'), isRed)).toBeGreaterThan(1.5 * redness);
    expect((await state()).bodies).toBe(bodies);
  });

  test('a dropped model keeps its colour, and a tap breaks it', async () => {
    const before = await set({ pieces: 30 });
    await drop({ '<i>.glb': 'This is no model.' });
    await expect(frame.locator('#notice')).toContainText('<i>.glb could not be read');
    expect((await state()).bodies).toBe(before.bodies);

    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => `v ${i & 1} ${i & 2} ${(i & 4) / 8}`);
    const faces = ['1 3 4 2', '5 6 8 7', '1 2 6 5', '3 7 8 4', '1 5 7 3', '2 4 8 6'].map((face) => `f ${face}`);
    await drop({ 'slab.mtl': 'newmtl paint\nKd 0 0.6 0', 'slab.obj': ['mtllib slab.mtl', ...corners, 'usemtl paint', ...faces].join('\n') });
    expect(await state()).toMatchObject({ bodies: 30, brokenBonds: 0 });
    wholeModel = await picture(page, 'model');
    expect(shareOf(wholeModel, isGreen)).toBeGreaterThan(0.05);
    await page.touchscreen.tap(200, 110);
    expect((await run(20)).brokenBonds).toBeGreaterThan(5);
    expect(changedShare(wholeModel, await picture(page, 'model-hit'))).toBeGreaterThan(0.02);
  });

  test('it survives one destroyed device, and stops at a second', async () => {
    await destroyDevice();
    await expect.poll(async () => (await state()).brokenBonds).toBe(0);
    expect(changedShare(wholeModel, await picture(page, 'restarted'))).toBe(0);

    await destroyDevice();
    await expect(frame.locator('#cover')).toContainText('lost twice');
    await picture(page, 'stopped');
    await expect(frame.getByRole('button', { name: 'Reload' })).toBeVisible();
  });
});
