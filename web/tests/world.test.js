import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Builder, Mixer, SpallError, World, structure } from 'spall';
import { Object3D } from 'three';
import { assertNear, assertRefuses, meshOf, randomFrom, refusal, run } from './checks.js';

const g = 9.81;

/** A small wall, with a ball on its way. @param {import('spall').WorldOptions} [options] */
async function shotWall(options) {
  const world = await World.create(options);
  const wall = world.add(structure('brick-wall', { length: 1.5, height: 0.8 }));
  world.fire({ from: [0, 0.6, 2], velocity: [0, 0, -55] });
  return { world, wall };
}

test('bodies have the mass of their shapes, fall freely and come to rest', async () => {
  const world = await World.create();
  const material = { density: 1000 };
  const box = world.addBox({ size: [1, 0.5, 2], position: { x: 0, y: 1, z: 0 }, material });
  const ball = world.addSphere({ radius: 0.3, position: [3, 1, 0], material });
  const hull = world.addHull({ points: new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]), position: [6, 1, 0], material });
  [1000, 36 * Math.PI, 1000 / 6].forEach((mass, i) => assertNear([box, ball, hull][i].mass, mass));
  /** @type {number[]} */
  const speeds = [];
  world.onContact(({ a, b, speed }) => [a, b].includes(ball) && speeds.push(speed));
  run(world, 12);
  assertNear(box.velocity.y, -g / 5);
  run(world, 120);
  [0.25, 0.3, 0].forEach((height, i) => assertNear([box, ball, hull][i].position.y, height, 0.005));
  assertNear(speeds[0], Math.sqrt(2 * g * 0.7), g / 60);
  assert.ok(box.asleep);
});

test('an impulse changes momentum, and a ray finds the body', async () => {
  const world = await World.create({ gravity: [0, 0, 0], ground: false });
  const box = world.addBox({ mass: 6 });
  const hit = world.raycast([5, 0.2, 0], [-1, 0, 0]);
  assert.equal(hit?.body, box);
  assertNear(hit.distance, 4.5);
  assertNear(hit.normal.x, 1);
  assert.equal(world.raycast([5, 2, 0], [-1, 0, 0]), null);
  assert.deepEqual(world.overlap({ sphere: 1, position: [1, 0, 0] }), [box]);
  box.applyImpulse([3, 0, 0], [0, 0.5, 0]);
  world.step();
  assertNear(box.velocity.x, 0.5);
  assertNear(box.angularVelocity.z, -1.5);
});

test('update takes whole steps, and poses move evenly between them', async () => {
  const world = await World.create({ gravity: [0, 0, 0], ground: false });
  const ball = world.addSphere({ velocity: [1, 0, 0] });
  const [random, shown] = [randomFrom(3), new Object3D()];
  let time = world.dt;
  assert.equal(world.update(time), 1);
  for (let frame = 0; frame < 100; frame++) {
    const elapsed = 0.04 * random();
    world.update(elapsed);
    time += elapsed;
    ball.copyPoseTo(shown);
    assertNear(shown.position.x, time - world.dt, 1e-4);
    assertNear(world.poses()[8 * ball.index], shown.position.x, 1e-5);
  }
  assert.equal(world.update(100), world.maxStepsPerUpdate);
});

/** A 100 kg cube, welded to a fixed one. @param {number[]} position @param {import('spall').JointOptions} options */
async function welded(position, options) {
  const world = await World.create({ ground: false });
  const load = world.addBox({ position, mass: 100 });
  const joint = world.addJoint(load, world.addBox({ fixed: true }), options);
  /** @type {unknown[]} */
  const broken = [];
  world.onBreak((event) => broken.push(event.joint));
  run(world, 30);
  return { world, load, joint, broken };
}

test('a joint reads the weight that it holds, and lets go when removed', async () => {
  for (const position of [[0, -1, 0], [1, 0, 0], [3, 0, 0]]) {
    const { world, load, joint } = await welded(position, {});
    assertNear(joint.force, 100 * g, 1);
    joint.remove();
    run(world, 6);
    assertNear(load.velocity.y, -g / 10, 0.01);
    assert.ok(joint.broken);
  }
});

test('a joint breaks just past its force, and under a pull only if asked', async () => {
  for (const [position, options, breaks] of /** @type {[number[], import('spall').JointOptions, boolean][]} */ ([
    [[1, 0, 0], { breakForce: 1050 }, false],
    [[1, 0, 0], { breakForce: 900 }, true],
    [[0, -1, 0], { breakForce: 900 }, false],
    [[0, -1, 0], { breakForce: 900, breakOnPull: true }, true],
    [[0, -1, 0], { kind: 'ball', anchor: [0, -0.5, 0], breakForce: 900 }, true],
  ])) {
    const { joint, broken } = await welded(position, options);
    assert.deepEqual([joint.broken, broken], [breaks, breaks ? [joint] : []], JSON.stringify(options));
  }
});

test('a joint bends past its yield force, and tears at its break bend', async () => {
  assert.equal((await welded([1, 0, 0], { yieldForce: 1100, breakBend: 0.05 })).joint.load.bend, 0);
  const { joint } = await welded([1, 0, 0], { yieldForce: 800, breakBend: 3 });
  assert.ok(!joint.broken && joint.load.bend > 0.05, `it bent by ${joint.load.bend}`);
  assert.ok((await welded([1, 0, 0], { yieldForce: 800, breakBend: 0.05 })).joint.broken);
});

test('a motor turns a hinge at its speed', async () => {
  const world = await World.create({ ground: false });
  const wheel = world.addSphere({ mass: 1 });
  world.addJoint(wheel, null, { kind: 'hinge', anchor: [0, 0, 0], axis: [0, 1, 0] }).setMotor({ speed: 2, maxForce: 50 });
  run(world, 20);
  assertNear(Math.abs(wheel.angularVelocity.y), 2, 0.02);
});

test('a motor drives to a target, given with the joint or later', async () => {
  const world = await World.create({ ground: false });
  const block = world.addBox({ mass: 1 });
  const joint = world.addJoint(block, null, { kind: 'slider', anchor: [0, 0, 0], axis: [1, 0, 0], motor: { target: 0.5, maxForce: 50 } });
  run(world, 60);
  assertNear(block.position.x, 0.5, 0.005);
  joint.setMotor({ target: 0, speed: 0.25, maxForce: 50 });
  run(world, 60);
  assertNear(block.position.x, 0.25, 0.005);
  run(world, 120);
  assertNear(block.position.x, 0, 0.005);
  assertRefuses(() => joint.setMotor({ maxForce: 50 }), /speed or a target/);
  assertRefuses(() => joint.setMotor({ target: NaN, maxForce: 50 }), /target/);
});

test('swing bounds the tilt of a ball joint', async () => {
  for (const [swing, tilt] of [[0.4, 0.4], [Infinity, 1]]) {
    const world = await World.create({ gravity: [0, 0, 0], ground: false });
    const ball = world.addSphere({ angularVelocity: [0, 0, 1] });
    world.addJoint(ball, null, { kind: 'ball', anchor: [0, 0, 0], swing });
    run(world, 60);
    assertNear(2 * Math.asin(ball.rotation.z), tilt, 0.02 * tilt);
  }
});

test('rolling resistance slows a ball as its torque says', async () => {
  const world = await World.create();
  const material = /** @type {const} */ ({ base: 'steel', rollingResistance: 0.1 });
  const ball = world.addSphere({ position: [0, 0.5, 0], velocity: [2, 0, 0], angularVelocity: [0, 0, -4], material });
  run(world, 60);
  assert.equal(ball.material.rollingResistance, 0.1);
  assertNear(ball.velocity.x, 2 - (0.1 * g * 5) / 7, 0.02);
});

test('all that is crushed is told, with its mass', async () => {
  const world = await World.create();
  const massOfAll = () => world.bodies().reduce((sum, body) => sum + body.mass, 0);
  const lump = world.addBox({ size: [0.2, 0.2, 0.2], position: [0, 0.1, 0], material: 'mortar', destructible: { maxPieces: 8 } });
  world.addBox({ position: [0, 0.7, 0], mass: 1e6, material: 'steel' });
  const [mass, lumpMass] = [massOfAll(), lump.mass];
  /** @type {import('spall').CrushEvent[]} */
  const crushes = [];
  world.onCrush((event) => crushes.push(event));
  run(world, 60);
  const [first, ...dust] = crushes;
  assert.deepEqual([first.body, first.mass, first.material, lump.exists], [lump, lumpMass, 'mortar', false]);
  assert.ok(dust.length > 0 && dust.every(({ body, pieces }) => first.pieces.includes(body) && !body.exists && pieces.length === 0));
  assertNear(dust.reduce((sum, event) => sum + event.mass, 0), mass - massOfAll(), 1e-6);
  assertNear(world.report().dust_mass, mass - massOfAll(), 1e-6);
});

test('a budget, the effort and the limits on debris change while a world runs', async () => {
  /** @param {(world: World) => void} change */
  const workOf = async (change) => {
    const { world } = await shotWall();
    change(world);
    let work = 0;
    world.on('step', () => (work += world.stepReport().work));
    run(world, 30);
    return work;
  };
  const usual = await workOf(() => {});
  assert.ok((await workOf((world) => world.setBudget({ work: 1000, oneWay: true, focus: [0, 1, 5] }))) < 0.7 * usual);
  assert.ok((await workOf((world) => world.setEffort(3))) > 1.3 * usual);
  assert.ok((await workOf((world) => world.setDebris({ budget: 0 }))) < usual);
  await assert.rejects(workOf((world) => world.setBudget({ work: 0 })), /work/);
});

test('each step reports its solves, as the JSON report does', async () => {
  const { world } = await shotWall();
  let [solves, substeps] = [0, 0];
  world.on('step', () => {
    const report = world.stepReport();
    assert.deepEqual(Object.values(report), Object.values(world.report().last_step));
    solves += report.loadSolves;
    substeps += report.substeps;
  });
  run(world, 5);
  assert.ok(solves > 0 && substeps > 5);
  assert.equal(world.report().solver.load_solves, solves);
});

test('a body that goes wrong is told', async () => {
  const world = await World.create({ ground: false });
  const mote = world.addSphere({ radius: 0.001 });
  /** @type {unknown[]} */
  const failed = [];
  world.on('fail', (body) => failed.push(body));
  mote.applyImpulse([1e9, 0, 0]);
  world.step();
  assert.deepEqual(failed, [mote]);
});

test("a builder's cantilever sags as beam theory says", async () => {
  const world = await World.create();
  const [builder, material] = [new Builder(), { density: 500, youngsModulus: 1e10 }];
  builder.addBox({ size: [0.2, 0.2, 0.2], position: [-0.1, 1, 0], fixed: true, material });
  const segments = builder.addMember([0, 1, 0], [3, 1, 0], 20, { width: 0.1, height: 0.1, material, name: 'beam' });
  const beam = world.add(builder.addBond(0, segments[0]).build()).bodiesNamed('beam');
  run(world, 60);
  const x = 3 - 0.075;
  const sag = (500 * 0.01 * g * x ** 2 * (54 - 12 * x + x ** 2)) / ((24 * 1e10 * 0.1 ** 4) / 12);
  assertNear(1 - beam[19].position.y, sag, 0.05 * sag);
});

test('a shot breaks a wall audibly, each break is told once, and a rebuild mends it', async () => {
  const { world, wall } = await shotWall();
  const mixer = new Mixer();
  let breaks = 0;
  world.onBreak(() => ++breaks);
  world.on('step', () => mixer.hear(world, { position: [0, 1, 3] }));
  run(world, 20);
  assert.ok(breaks > 10);
  assert.equal(world.stats().brokenBonds, breaks);
  const peak = mixer.render(4800).reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  assert.ok(peak > 0.01 && peak <= 1, `the sound peaks at ${peak}`);
  wall.rebuild();
  assert.equal(world.stats().brokenBonds, 0);
});

test('a destructible mesh is replaced by pieces of the same mass', async () => {
  const world = await World.create();
  const block = world.addDestructible({ mesh: meshOf(), position: [0, 0.5, 0], maxPieces: 20, depth: 1 });
  const { mass } = block;
  /** @type {import('spall').Body[]} */
  const pieces = [];
  world.onFracture((event) => pieces.push(...event.pieces));
  world.fire({ from: [0, 0.5, 2], velocity: [0, 0, -80] });
  run(world, 6);
  assert.ok(!block.exists && pieces.length > 1);
  assertNear(pieces.reduce((sum, piece) => sum + piece.mass, 0), mass, 0.01 * mass);
});

test('a snapshot and a save both go on as the world did', async () => {
  const { world } = await shotWall();
  run(world, 4);
  const [snapshot, save] = [world.snapshot(), world.save()];
  const hashAfter = (/** @type {World} */ each) => (run(each, 10), each.report().state_hash);
  const hash = hashAfter(world);
  world.restore(snapshot);
  assert.equal(hashAfter(world), hash);
  const other = await World.create();
  assert.equal(other.resume(save), 'exact');
  assert.equal(hashAfter(other), hash);
  assertRefuses(() => other.resume(save.slice(0, -9)), /./);
});

test('a follower breaks as its log says, and not otherwise', async () => {
  const [server, told, untold] = [await shotWall(), await shotWall({ follower: true }), await shotWall({ follower: true })].map((each) => each.world);
  for (let step = 0; step < 10; step++) {
    server.step();
    told.applyBreakLog(server.breakLog());
    for (const follower of [told, untold]) follower.step();
  }
  assert.ok(server.stats().brokenBonds > 0);
  assert.deepEqual([told.stats().brokenBonds, untold.stats().brokenBonds], [server.stats().brokenBonds, 0]);
});

test("with no adapter, 'auto' takes the CPU and says so, and 'gpu' fails", async (context) => {
  const info = context.mock.method(console, 'info', () => undefined);
  const world = await World.create({ backend: 'auto' });
  assert.equal(world.backend, 'cpu');
  assert.match(String(info.mock.calls[0].arguments[0]), /CPU, because there is no WebGPU adapter/);
  await assert.rejects(World.create({ backend: 'gpu' }), (error) => error instanceof SpallError && error.kind === 'unavailable');
});

test('bad input is refused by name, and the world goes on', async () => {
  const [world, other] = [await World.create(), await World.create()];
  const [box, gone] = [world.addBox({ position: [0, 0.5, 0] }), world.addBox()];
  gone.remove();
  const unchecked = (/** @type {unknown} */ value) => /** @type {never} */ (value);
  assertRefuses(() => world.addBox(unchecked({ angularVelocty: [0, 1, 0] })), /angularVelocty.*angularVelocity/);
  assertRefuses(() => world.addBox({ size: [1, -1, 1] }), /box|size/);
  assertRefuses(() => world.addSphere({ position: [0, NaN, 0] }), /position must be finite/);
  assertRefuses(() => world.addSphere({ material: unchecked('stoen') }), /stoen.*stone/);
  assertRefuses(() => world.addHull({ points: [0, 0, 0, 1, 0, 0] }), /hull/);
  assertRefuses(() => world.addJoint(box, other.addBox()), /this world/);
  assertRefuses(() => world.addJoint(box, null, { breakForce: -1 }), /breakForce/);
  assertRefuses(() => gone.applyImpulse([0, 1, 0]), /body/);
  assertRefuses(() => world.update(-1), /elapsed/);
  await assert.rejects(World.create(unchecked({ gravty: [0, 0, 0] })), refusal(/gravty.*gravity/));
  await assert.rejects(World.fromScene({ bodies: [{ box: [1, 1] }] }), refusal(/bodies\[0\]\.box/));
  await assert.rejects(World.fromScene('bran'), refusal(/barn/));
  run(world, 5);
  assert.deepEqual(world.bodies(), [box]);
  world.dispose();
  assertRefuses(() => world.step(), /disposed/);
  assert.equal(box.exists, false);
});

test('any odd value of an option either works or is refused', async () => {
  const world = await World.create();
  const keys = ['position', 'rotation', 'velocity', 'mass', 'material', 'fixed', 'size', 'destructible', 'grain', 'mask', 'linearDamping'];
  const values = [0, -1, 2, 1e300, 1e-300, null, true, 'wood', '', [], [0, 0, 0], [1, 2, 3], [0, 0, 0, 0], [0, 1, 0, 0], [1e30, 1, 1], {}, { density: 0 }];
  let added = 0;
  for (const options of keys.flatMap((key) => values.map((value) => ({ [key]: value })))) {
    try {
      const body = world.addBox(options);
      world.step();
      body.remove();
      ++added;
    } catch (error) {
      refusal(/./)(error);
    }
  }
  assert.ok(added > 10 && world.stats().bodies === 0);
});

test('a round holes a plank, a charge throws it when its wave arrives, and a quake moves the ground', async () => {
  const world = await World.create({ gravity: [0, 0, 0], ground: false });
  const plank = world.addBox({ size: [1, 1, 0.05], material: 'wood' });
  /** @type {unknown[]} */
  const holed = [];
  world.on('hole', ({ body }) => holed.push(body));
  assert.equal(plank.hasMesh, false);
  const { passages, velocity } = world.shoot({ from: [0, 0, 5] });
  assert.deepEqual(passages.map(({ body, entrySpeed, exitSpeed }) => [body, entrySpeed, exitSpeed]), [[plank, 900, -velocity.z]]);
  assert.ok(Math.abs(plank.mass * plank.velocity.z - 0.004 * (-900 - velocity.z)) < 1e-9);
  world.step();
  assert.deepEqual(holed, [plank]);
  assert.equal(plank.hasMesh, true);

  world.explode({ position: [0, 0, -20], tnt: 1 });
  run(world, 2);
  assert.ok(plank.velocity.z < 0);
  run(world, 4);
  assert.ok(Math.abs(plank.mass * plank.velocity.z - 28.7) < 1);

  world.shake({ samples: [[0, 2, 0, 0], [0.5, 2, 0, 0]] });
  run(world, 30);
  assert.ok(Math.abs(world.groundOffset.x - 0.25) < 1e-9);
  assertRefuses(() => world.shake({}), /peakG/);
});
