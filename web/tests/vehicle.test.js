import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { World } from 'spall';
import { WorldView } from 'spall/three';
import { BoxGeometry } from 'three';
import { assertNear, assertRefuses, meshOf, run } from './checks.js';

test('a car drives forwards, and is removed', async () => {
  const world = await World.create();
  const car = world.addVehicle({ model: 'pickup' });
  car.drive({ throttle: 1 });
  run(world, 40);
  const { position, velocity } = car.state;
  assert.ok(position.z > 0.2 && velocity.z > 1, `it is at ${position.z} m, at ${velocity.z} m/s`);
  assertRefuses(() => car.drive({ throttle: NaN }), /throttle|controls/);
  assert.deepEqual(world.vehicles(), [car]);
  car.remove();
  assert.deepEqual(world.vehicles(), []);
});

test('a crash dents a car, and a view draws it shorter', async () => {
  const world = await World.fromScene('crash-test');
  const car = world.vehicle('car');
  const view = new WorldView(world, { model: () => null });
  const drawnLength = () => view.bounds().max.z - view.bounds().min.z;
  const whole = drawnLength();
  const kinds = new Set();
  world.on('vehicle', ({ vehicle, kind }) => vehicle === car && kinds.add(kind));
  run(world, 40);
  assert.ok(kinds.has('dent') && car.state.crush > 0.3);
  assert.equal(world.report().vehicles.car.crush, car.state.crush);
  assert.ok(drawnLength() < whole - 0.2, `${whole} m became ${drawnLength()} m`);
});

test('a design and a skin come from the caller, or from the files of a scene', async () => {
  const file = readFileSync(new URL('../../scenes/vehicles/sedan.json', import.meta.url));
  const world = await World.fromScene({ vehicles: [{ name: 'car', model: 'own.json' }] }, { readFile: () => file });
  const skinned = world.addVehicle({ model: JSON.parse(file.toString()), skin: meshOf(new BoxGeometry(1, 1, 1, 4, 4, 8)), position: [5, 0, 0] });
  assertNear(skinned.state.mass, world.vehicle('car').state.mass);
  assert.notEqual(skinned.skins()[0].mesh().indices.length, world.vehicle('car').skins()[0].mesh().indices.length);
  assertRefuses(() => world.addVehicle({ model: { wheel: [] } }), /wheel/);
  assertRefuses(() => world.addVehicle({ name: 'car' }), /taken/);
});
