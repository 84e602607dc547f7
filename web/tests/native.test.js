// The package beside the native program: they are one engine, so they must agree to the bit.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { World, fracture, init } from 'spall';
import { TorusGeometry } from 'three';
import { meshOf, run } from './checks.js';

const folder = mkdtempSync(join(tmpdir(), 'spall-native-'));
after(() => rmSync(folder, { recursive: true }));
const readFile = (/** @type {string} */ name) => readFileSync(join(folder, name));

/** @param {object} scene @param {number} steps @param {string[]} more @returns {import('spall').Report} */
function nativeReport(scene, steps, ...more) {
  writeFileSync(join(folder, 'scene.json'), JSON.stringify(scene));
  const program = fileURLToPath(new URL('../../build/spall', import.meta.url));
  execFileSync(program, ['run', 'scene.json', '--steps', String(steps), '--threads', '1', '--report', 'report.json', ...more], { cwd: folder });
  return JSON.parse(readFile('report.json').toString());
}

await init();
writeFileSync(join(folder, 'ring.glb'), fracture(meshOf(new TorusGeometry(0.5, 0.2, 8, 16)), { pieces: 12, material: 'ceramic' }).toGlb());

const stored = (/** @type {string} */ name) => JSON.parse(readFileSync(new URL(`../../tests/hashes/${name}.json`, import.meta.url), 'utf8'));

for (const [name, expected] of Object.entries(stored('hashes').scenes)) {
  test(`"${name}" has its stored hash`, async () => {
    const world = await World.fromScene(stored(`scenes/${name}`), { backend: 'cpu' });
    run(world, expected.steps);
    const report = world.report();
    assert.deepEqual(report, { ...report, ...expected });
    world.dispose();
  });
}

const scene = {
  structures: [{ name: 'wall', kind: 'brick-wall', length: 4, height: 2 }],
  vehicles: [{ name: 'car', position: [0, 0, -3.5], velocity: [0, 0, 8] }],
  models: [{ name: 'ring', file: 'ring.glb', position: [0, 0.7, 1] }],
  events: [{ step: 3, fire: { from: [0.1, 1.2, 3], velocity: [0, 0, -55] } }],
};

test("a report is the native program's, on one thread and on three", async () => {
  const expected = nativeReport(scene, 30);
  assert.ok(expected.bonds_broken > 0);
  for (const threads of [1, 3]) {
    const world = await World.fromScene(scene, { backend: 'cpu', threads, readFile });
    assert.equal(world.threads, threads);
    run(world, 30);
    assert.deepEqual({ ...world.report(), step_ms: 0 }, { ...expected, step_ms: 0 });
    world.dispose();
  }
});

test('a save passes from the native program to the package, and back', async () => {
  nativeReport(scene, 10, '--save', 'native.save');
  const world = await World.fromScene(scene, { readFile });
  assert.equal(world.resume(readFile('native.save')), 'exact');
  run(world, 10);
  writeFileSync(join(folder, 'web.save'), world.save());
  assert.equal(nativeReport(scene, 10, '--resume', 'web.save').state_hash, nativeReport(scene, 30).state_hash);
});
