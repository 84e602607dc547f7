// The tarball, as a user installs it.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { Matrix4 } from 'three';
import { cube, fromGlb, toGlb, withDraco, withKtx2, withMeshopt } from '../gltf-files.js';
import { deliver } from '../takes.js';
import { root } from './servers.js';
import { changedShare, complaintsOf, isBlue, isGreen, isRed, picture, shareOf } from './watching.js';

const onlyOnce = (): void => test.skip(test.info().project.name !== 'WebGL', 'It does not use WebGPU.');

test('the example is short, stands in the manual, and runs under Node', () => {
  onlyOnce();
  const example = readFileSync(join(root, 'examples/web/wall.js'), 'utf8');
  expect(example.trim().split('\n').length).toBeLessThan(30);
  for (const page of ['README.md', 'docs/three.md', 'web/README.md']) expect(readFileSync(join(root, page), 'utf8')).toContain(example);
  expect(execFileSync(process.execPath, ['wall.js'], { cwd: process.env.PROJECT, encoding: 'utf8' })).toMatch(/^[1-9]\d+ of \d+ bonds broke/);
});

for (const [server, name] of [['DEV_URL', "Vite's server"], ['BUILT_URL', "Vite's build"]]) {
  test(`the example's wall breaks under ${name}`, async ({ page }) => {
    onlyOnce();
    const complaints = await complaintsOf(page);
    await page.setViewportSize({ width: 480, height: 480 });
    await page.goto(`${process.env[server]}wall.html`);
    await expect.poll(async () => shareOf(await picture(page, 'whole'), isRed)).toBeGreaterThan(0.15);
    const whole = await picture(page, 'whole');
    await page.mouse.click(240, 240);
    await expect.poll(async () => changedShare(whole, await picture(page, 'hit'))).toBeGreaterThan(0.01);
    expect(complaints).toEqual([]);
  });
}

test("bodies are drawn in the user's materials, from the solver's buffer where there is one", async ({ page }, { project }) => {
  const complaints = await complaintsOf(page);
  await page.goto(`${process.env.DEV_URL}props.html?${project.name}`);
  await expect.poll(async () => complaints[0] ?? page.evaluate('typeof advance')).not.toBe('undefined');
  expect(complaints).toEqual([]);
  const isGpu = project.name === 'WebGPU';
  const start = await page.evaluate<{ height: number }>('advance(0)');
  expect(start).toMatchObject({ backend: isGpu ? 'gpu' : 'cpu', sharesBuffer: isGpu, isBroken: false, isUntouched: true });
  const before = await picture(page, 'before');

  await page.evaluate('strike()');
  const end = await page.evaluate<{ height: number }>('advance(36)');
  const after = await picture(page, 'after');
  expect(end).toMatchObject({ isBroken: true, height: isGpu ? start.height : expect.closeTo(0.25, 1) });
  const upperHalf = (pixels: number[]): number[] => pixels.slice(0, pixels.length / 2);
  for (const colour of [isRed, isGreen]) {
    expect(shareOf(upperHalf(before), colour)).toBeGreaterThan(0.02);
    expect(shareOf(upperHalf(after), colour)).toBeLessThan(0.002);
    expect(shareOf(after, colour)).toBeGreaterThan(0.01);
  }
  expect([shareOf(before, isBlue) > 0, shareOf(after, isBlue) > 0]).toEqual([false, true]);
  expect(complaints).toEqual([]);
});

test('vertex animation textures play within a millimetre of the simulation', async ({ page }, { project }) => {
  deliver(process.env.PROJECT!, '--vat', 'vat');
  // In a process of its own, since the test runner would take "spall" to mean the sources.
  const script = "import { World } from 'spall'; import { simulate } from './takes.js'; console.log(JSON.stringify(await simulate(World)))";
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: join(root, 'web/tests'), encoding: 'utf8' });
  const truth = (JSON.parse(printed) as (Matrix4 | null)[][]).map((step) => step.map((each) => each && new Matrix4().fromArray(each.elements)));
  const complaints = await complaintsOf(page);
  await page.goto(`${process.env.DEV_URL}baked.html?${project.name}`);
  await expect.poll(async () => complaints[0] ?? page.evaluate('typeof measure')).not.toBe('undefined');
  await page.evaluate('show(0)');
  const before = await picture(page, 'before');
  await page.evaluate('show(0.5)');
  expect(shareOf(before, isRed)).toBeGreaterThan(0.01);
  expect(changedShare(before, await picture(page, 'after'))).toBeGreaterThan(0.02);
  for (const step of [0, 7, 20, 48]) {
    const moves = truth[step].map((matrix, piece) => matrix?.clone().multiply(truth[0][piece]!.clone().invert()).toArray() ?? null);
    const { worst, pieces } = await page.evaluate<{ worst: number; pieces: number }>(`measure(${step / 60}, ${JSON.stringify(moves)})`);
    expect(pieces).toBeGreaterThan(10);
    expect(worst).toBeLessThan(0.001);
  }
  expect(complaints).toEqual([]);
});

test("Draco, meshopt and KTX2 files load with the user's loader, whole or fractured", async ({ page }) => {
  onlyOnce();
  const green = () => withKtx2(cube({ pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } }), [0, 200, 0]);
  const project = process.env.PROJECT!;
  writeFileSync(join(project, 'cube.glb'), toGlb(await green()));
  const script = "import fs from 'fs'; import { fracture, init } from 'spall'; await init(); process.stdout.write(fracture(fs.readFileSync('cube.glb'), { pieces: 6 }).toGlb())";
  const fractured = execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: project });
  const files = { draco: await withDraco(await green()), meshopt: await withMeshopt(await green()), fractured: await withDraco(fromGlb(fractured)) };

  const complaints = await complaintsOf(page);
  await page.goto(`${process.env.BUILT_URL}compressed.html`);
  for (const [name, file] of Object.entries(files)) {
    writeFileSync(join(project, `dist/${name}.glb`), toGlb(file));
    const outcome = await page.evaluate<{ fragments: number }>(`show('${name}.glb')`);
    expect(outcome).toMatchObject({ volume: expect.closeTo(1, 2), isPreCut: name === 'fractured' });
    expect(outcome.fragments).toBeGreaterThan(3);
    expect(shareOf(await picture(page, name), isGreen)).toBeGreaterThan(0.1);
  }
  expect(complaints).toEqual([]);
});

test("on what looks like a graphics card, 'auto' takes it, and every shader compiles", async ({ page }, { project }) => {
  test.skip(project.name !== 'WebGPU', 'It needs WebGPU.');
  const complaints = await complaintsOf(page);
  await page.goto(`${process.env.DEV_URL}card.html`);
  await expect.poll(async () => complaints[0] ?? page.evaluate('globalThis.outcome')).toBeDefined();
  expect(complaints).toEqual([]);
  expect(await page.evaluate('outcome')).toMatchObject({
    backend: 'gpu',
    speed: expect.closeTo(9.81 / 20, 2),
    force: expect.closeTo(981, -1),
    loss: expect.stringContaining('device was lost'),
  });
});
