import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Receiver, Sender, World, structure } from 'spall';
import { assertNear, assertRefuses, run } from './checks.js';

test('a character walks up a step into a sensor, and weighs on the step', async () => {
  const world = await World.create();
  const step = world.addBox({ size: [4, 0.3, 4], position: [3, 0.15, 0], fixed: true });
  const goal = world.addBox({ position: [3, 1, 0], fixed: true, sensor: true });
  const player = world.addCharacter({ mass: 70 });
  /** @type {import('spall').SensorEvent[]} */
  const events = [];
  world.on('sensor', (event) => events.push(event));
  for (let i = 0; i < 80; i++) {
    player.move([i < 60 ? 3 : 0, 0, 0]);
    world.step();
  }
  const state = player.move();
  assertNear(state.position.x, 3, 0.1);
  assertNear(state.position.y, 0.3, 0.005);
  assert.equal(state.ground, step);
  assert.deepEqual(events.map(({ sensor, body, entered }) => [sensor.id, body.id, entered]), [[goal.id, player.body.id, true]]);
  assert.equal(goal.bodiesInside()[0], player.body);
  assertNear(step.contacts()[0].force.y, -70 * 9.81, 10);
  assertRefuses(() => world.addCharacter({ stepHeight: 5 }), /stepHeight/);
});

test('casts, depths and debug lines see bodies, and vehicles on request', async () => {
  const world = await World.create();
  const box = world.addBox({ position: [0, 0.5, 0] });
  const car = world.addVehicle({ position: [9, 0, 0] });
  const hit = world.cast({ sphere: 0.5, position: [0, 5, 0], direction: [0, -1, 0], maxDistance: Infinity });
  assert.equal(hit?.body, box);
  assertNear(hit?.distance, 3.5, 1e-4);
  assert.equal(world.cast({ sphere: 0.5, position: [0, 5, 0], direction: [0, -1, 0], self: box })?.body, world.ground);
  assertNear(world.penetrations({ sphere: 0.5, position: [0, 1.4, 0] })[0].depth, 0.1, 1e-5);
  assert.equal(world.raycast([9, 9, 0], [0, -1, 0])?.body, world.ground);
  assert.equal(world.raycast([9, 9, 0], [0, -1, 0], { vehicles: true })?.vehicle, car);
  const lines = world.debugLines({ region: { min: [-1, 0.5, -1], max: [1, 2, 1] } });
  assert.deepEqual([lines.positions.length, lines.colours.length], [72, 72]);
});

test('a body changes its motion type, filter, locks and sleep', async () => {
  const world = await World.create();
  const box = world.addBox({ position: [0, 3, 0], locks: { x: true, y: false, z: true }, angularVelocity: [1, 2, 3] });
  assert.deepEqual(box.angularVelocity, { x: 0, y: 2, z: 0 });
  box.setLocks({ y: true });
  assert.equal(box.angularVelocity.y, 0);
  box.putToSleep();
  run(world, 2);
  assert.deepEqual([box.position.y, world.movedBodies().length], [3, 0]);
  box.setMotionType('kinematic');
  box.setKinematicTarget([0, 0.6, 0]);
  run(world, 3);
  assertNear(box.position.y, 0.6, 1e-9);
  box.setMotionType('dynamic');
  box.setFilter({ mask: 1 });
  run(world, 30);
  assert.deepEqual([box.motion, box.filter], ['dynamic', { group: 1, mask: 1 }]);
  assert.ok(box.position.y < 0);
});

test('a client that joins late follows its server over a link that loses every fifth packet', async () => {
  const [server, client] = [await World.create(), await World.create({ follower: true })];
  const [theirs, ours] = [server, client].map((world) => {
    world.add(structure('brick-wall', { length: 1, height: 0.5 }));
    return world.addBox({ position: [3, 0.5, 0], material: 'wood' });
  });
  server.fire({ from: [0, 0.4, 1] });
  run(server, 5);
  const sender = new Sender(server);
  const receiver = new Receiver(client, sender.joinBytes);
  assert.ok(client.stats().brokenBonds > 0);
  theirs.setVelocity([2, 4, 0]);
  for (let step = 0, sent = 0; step < 180; step++) {
    server.step();
    const packet = sender.packet();
    if (packet.length > 0 && ++sent % 5 !== 0) receiver.receive(packet);
    sender.acknowledge(receiver.acknowledgement());
    receiver.update();
    client.step();
  }
  assert.ok(theirs.position.x > 4);
  assertNear(ours.position.x, theirs.position.x, 0.012);
  assertRefuses(() => receiver.receive(new Uint8Array(20)), /checksum/);
});
