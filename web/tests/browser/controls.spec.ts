// The demo page's panel, keys and touch controls, in a browser without WebGPU.
import { type Locator, expect, test } from '@playwright/test';
import { Visit } from './visit.js';
import { changedShare, isRed, picture, shareOf } from './watching.js';

let visit: Visit;
const find = (selector: string): Locator => visit.frame.locator(selector);

test.afterEach(() => expect(visit.complaints).toEqual([]));

test.describe.serial('with a mouse and keys', () => {
  let letLoad: () => void;
  /** Leaves the picture alone in view. */
  const bare = async (name: string): Promise<number[]> => {
    await find('#overlay').evaluate(({ style }) => (style.opacity = '0'));
    return picture(visit.page, name).finally(() => find('#overlay').evaluate(({ style }) => (style.opacity = '')));
  };

  test.beforeAll(async ({ browser }) => {
    const mayLoad = new Promise<void>((resolve) => (letLoad = resolve));
    visit = await Visit.open(browser, 'scene=glass-pane&speed=0&backend=gpu&power=99&utm_source=news', { viewport: { width: 320, height: 240 }, hasTouch: false }, async (page) => {
      await page.clock.install();
      await page.route('**/*.wasm', (route) => mayLoad.then(() => route.continue()));
    });
  });
  test.afterAll(() => visit.page.close());

  test("it runs on the CPU and says so, and a bad value's message outlasts a slow start", async () => {
    await visit.page.clock.fastForward(60_000);
    letLoad();
    expect(await visit.state()).toMatchObject({ physics: 'cpu', values: { backend: 'cpu', power: 1 } });
    expect(await find('#notice p').allTextContents()).toEqual(['"power" must be a number from 0.2 to 3.', 'Physics runs on the CPU, because there is no WebGPU adapter.']);
    await visit.page.clock.fastForward(60_000);
    await expect(find('#notice')).toBeHidden();
  });

  test('a failed change leaves the list, the address and the reply true', async () => {
    const refusal = 'Nothing was changed: there is no WebGPU adapter';
    expect(await visit.set({ scene: 'chimney', backend: 'gpu', power: 2 })).toMatchObject({ type: 'spall:error', message: refusal });
    await find('#panel > summary').click();
    await find('summary:text("Engine")').click();
    await find('select[name=backend]').selectOption('gpu');
    expect(await visit.state()).toMatchObject({ bodies: 5, physics: 'cpu', values: { scene: 'glass-pane', backend: 'cpu', power: 1 } });
    await expect(find('#notice')).toHaveText(refusal);
    await expect(find('select[name=scene]')).toHaveValue('glass-pane');
    await expect(find('select[name=backend]')).toHaveValue('cpu');
    await visit.page.clock.fastForward(60_000);
    expect(new URL(visit.frame.url()).search).toBe('?scene=glass-pane&speed=0&quality=low&utm_source=news');
  });

  test('the load view says when there are no loads', async () => {
    await visit.page.keyboard.press('l');
    await expect(find('#legend')).toHaveText('This scene has no bonds, so it has no loads to show.', { useInnerText: true });
    await visit.set({ scene: 'car' });
    await expect(find('#legend')).toContainText('share of strength', { useInnerText: true });
    await expect(find('#no-loads')).toBeHidden();
    await visit.set({ loads: false });
  });

  test('the car waits, and the keys drive it through the wall after the panel has been used', async () => {
    const { keyboard } = visit.page;
    await expect(find('#hint')).toContainText('arrow keys drive, Space brakes');
    const start = await bare('start');
    expect(await visit.run(20)).toMatchObject({ brokenBonds: 0, carSpeed: expect.closeTo(0, 1) });

    await find('#rebuild').click();
    const { steps } = await visit.run(4);
    await keyboard.press('Space');
    expect((await visit.state()).steps).toBe(steps);

    await find('select[name=scene]').focus();
    await keyboard.down('ArrowUp');
    await visit.runUntil(({ carSpeed = 0 }) => carSpeed > 9);
    const followed = await bare('followed');
    const isPaint = (red: number, green: number, blue: number): boolean => isRed(red, 2 * green, 2 * blue);
    expect(shareOf(followed, isPaint)).toBeGreaterThan(0.5 * shareOf(start, isPaint));
    expect(changedShare(start, followed)).toBeGreaterThan(0.02);
    expect(await visit.runUntil(({ brokenBonds }) => brokenBonds > 20)).toMatchObject({ values: { scene: 'car' } });
    await keyboard.up('ArrowUp');
    await bare('crashed');

    await keyboard.press('r');
    expect(await visit.state()).toMatchObject({ brokenBonds: 0, carSpeed: 0 });
    expect(changedShare(start, await bare('rebuilt'))).toBe(0);
  });

  test('someone who tabs into the panel keeps its keys', async () => {
    await find('#panel > summary').focus();
    await visit.page.keyboard.press('Tab');
    await visit.page.keyboard.press('ArrowUp');
    expect((await visit.state()).values.scene).toBe('building');
  });

  for (const tool of ['fire', 'blast']) {
    test(`at the default size and power, a click to ${tool} visibly hurts the water tower`, async () => {
      await visit.set({ scene: 'water-tower', tool, dust: false });
      await visit.ask({ type: 'spall:rebuild' });
      const whole = await bare('whole');
      await visit.ask({ type: 'spall:click', x: 0.5, y: 0.3 });
      expect((await visit.run(120)).brokenBonds).toBeGreaterThan(5);
      expect(changedShare(whole, await bare('hit'))).toBeGreaterThan(0.01);
    });
  }

  test('the rifle leaves the pane in its frame, and a charge and a quake each break the wall', async () => {
    await visit.set({ scene: 'glass-pane', tool: 'rifle', dust: false });
    await visit.ask({ type: 'spall:rebuild' });
    const { bodies } = await visit.state();
    await visit.ask({ type: 'spall:click', x: 0.5, y: 0.4 });
    expect((await visit.run(2)).bodies).toBe(bodies);
    for (const tool of ['charge', 'quake']) {
      await visit.set({ scene: 'brick-wall', tool, quake: 2 });
      await visit.ask({ type: 'spall:rebuild' });
      await visit.ask({ type: 'spall:click', x: 0.5, y: 0.5 });
      await visit.runUntil(({ brokenBonds }) => brokenBonds > 5);
      await bare(tool);
    }
  });
});

test.describe.serial('on a phone', () => {
  test.beforeAll(async ({ browser }) => {
    visit = await Visit.open(browser, 'scene=glass-pane&speed=0', { viewport: { width: 320, height: 480 }, hasTouch: true, isMobile: true });
  });
  test.afterAll(() => visit.page.close());

  test('the hint to fire shows, and nothing covers a control', async () => {
    await visit.state();
    await expect(find('#hint')).toBeInViewport({ ratio: 1 });
    await expect(find('#hint')).toContainText('Tap to fire');
    await expect(find('#pedals')).toBeHidden();

    await visit.set({ scene: 'car', loads: true });
    await find('#panel > summary').tap();
    for (const [width, height] of [[568, 320], [320, 480]]) {
      await visit.page.setViewportSize({ width, height });
      const parts = ['#panel', '#legend', '#hint', '#status', '#pedals'];
      for (const part of parts) await expect(find(part)).toBeInViewport({ ratio: 1 });
      const boxes = await Promise.all(parts.map(async (part) => ({ part, ...(await find(part).boundingBox())! })));
      const overlaps = boxes.flatMap((a) => boxes.filter((b) => a !== b && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height));
      expect(overlaps).toEqual([]);
      await picture(visit.page, `${width}`);
    }
  });

  test('fingers drive and brake, and fire nothing', async () => {
    const { bodies } = await visit.set({ loads: false });
    const device = await visit.page.context().newCDPSession(visit.page);
    const hold = async (...names: string[]): Promise<void> => {
      const boxes = await Promise.all(names.map((name) => visit.frame.getByRole('button', { name }).boundingBox()));
      await device.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: boxes.map((each, id) => ({ x: each!.x + 20, y: each!.y + 20, id })) });
    };
    await hold('Left', 'Forwards');
    expect((await visit.run(30)).carSpeed).toBeGreaterThan(1);
    await device.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await hold('Brake');
    expect(await visit.run(40)).toMatchObject({ bodies, carSpeed: expect.closeTo(0, 0) });
  });
});
