import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Builder, StressSolver, init } from 'spall';
import { Quaternion, Vector3 } from 'three';
import { assertNear, assertRefuses } from './checks.js';

await init();

/** A metre of concrete along z, 0.2 m wide and 0.1 m deep, that stands out from a wall. */
function cantilever() {
  const builder = new Builder();
  builder.addBox({ size: [1, 1, 1], position: [0, 0, -0.5], fixed: true });
  builder.addMember([0, 0, 0], [0, 0, 1], 4, { width: 0.2, height: 0.1, material: 'concrete' });
  return builder.autoBond().build();
}

test('a cantilever bears what beam theory says, and comes away whole with its mass and inertia', () => {
  const asset = cantilever(), solver = new StressSolver(asset, { position: [5, 0, 0], gravity: [0, 0, 0] });
  const root = asset.bonds.findIndex(({ a, b }) => a === 0 || b === 0), { tensileStrength = NaN, density } = asset.pieces[1].material;
  const push = (/** @type {number} */ share) => [{ piece: 4, point: [5, 0, 1], force: [0, (-share * tensileStrength * 0.2 * 0.1 ** 2) / 6, 0] }];
  assert.deepEqual(solver.step([], push(0.5)).breaks, []);
  assertNear(solver.load(root).utilisation, 0.5);
  assertNear(solver.utilisations()[root], 0.5);
  const [whole] = solver.islands(), save = solver.save();

  const step = solver.step([], push(1.02)), beam = solver.islandOf(4);
  assert.deepEqual(step.breaks.map(({ bond }) => bond), [root]);
  assert.deepEqual([step.removed, step.added], [[whole.id], solver.islands()]);
  assert.ok(beam && !beam.anchored && solver.load(root).broken);
  assertNear(beam.mass, density * 0.02);
  assertNear(beam.centre.z, 0.5);
  assertNear(beam.inertia.x, (beam.mass * (0.2 ** 2 + 0.1 ** 2)) / 12);
  assertNear(Math.abs(new Vector3(1, 0, 0).applyQuaternion(new Quaternion().copy(/** @type {Quaternion} */ (beam.inertiaFrame))).z), 1);

  solver.resume(save);
  assert.deepEqual(solver.step([], push(1.02)), step);
  solver.step([{ island: beam.id, position: [1, 2, 3], rotation: [0, 1, 0, 0], velocity: [4, 0, 0], angularVelocity: [0, 0, 0] }]);
  solver.removePieces([2]);
  const { added } = solver.step();
  assert.deepEqual(added.map(({ pieces, position, velocity }) => [pieces, position.y, velocity.x]), [[[1], 2, 4], [[3, 4], 2, 4]]);
  assert.equal(solver.islandOf(2), undefined);
});

test('a stress solver names bad input', () => {
  const solver = new StressSolver(cantilever());
  assertRefuses(() => solver.breakBonds([4]), /no bond 4/);
  assertRefuses(() => solver.removePieces([-1]), /whole number/);
  assertRefuses(() => solver.step([], [{ piece: 1, force: [NaN, 0, 0], point: [0, 0, 0] }]), /force must be 3 finite/);
  assertRefuses(() => solver.resume(new Uint8Array(40)), /save/);
  assertRefuses(() => new StressSolver(cantilever(), { budget: 0 }), /budget/);
});

test('with Rapier, a cantilever snaps at its true length and a building falls when its supports go', () => {
  const input = readFileSync(new URL('../../examples/web/rapier.js', import.meta.url));
  const said = execFileSync(process.execPath, ['--input-type=module'], { input, cwd: new URL('.', import.meta.url), encoding: 'utf8' });
  assert.match(said, /cantilever snaps.*building stood.*top lies [0-3]\.\d m up/s);
});
