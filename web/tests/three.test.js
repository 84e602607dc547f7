// spall/three without a renderer: what it would draw is read back from the scene.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Asset, World, fracture, init, memoryUsage, structure } from 'spall';
import { DestructibleBody, WorldView, readObject } from 'spall/three';
import * as THREE from 'three';
import { assertNear, assertRefuses, randomFrom } from './checks.js';

await init();

const paint = () => new THREE.MeshStandardMaterial();

/** Each triangle that would be drawn under `root`, in world coordinates. @param {THREE.Object3D} root */
function drawnTriangles(root) {
  /** @type {{ corners: THREE.Vector3[], material: THREE.Material }[]} */
  const found = [];
  root.updateMatrixWorld(true);
  root.traverseVisible((mesh) => {
    if (!(mesh instanceof THREE.Mesh)) return;
    /** @type {THREE.BufferGeometry} */
    const { index, attributes, drawRange, groups } = mesh.geometry;
    const whole = { start: drawRange.start, count: Math.min(drawRange.count, (index ?? attributes.position).count), materialIndex: 0 };
    for (let instance = 0; instance < mesh.count; instance++) {
      for (const { start, count, materialIndex = 0 } of Array.isArray(mesh.material) ? groups : [whole]) {
        for (let first = start; first < start + count; first += 3) {
          const corners = [first, first + 1, first + 2].map((corner) => {
            const vertex = index?.getX(corner) ?? corner;
            const matrix = new THREE.Matrix4();
            if (mesh instanceof THREE.InstancedMesh) mesh.getMatrixAt(instance, matrix);
            if (mesh instanceof THREE.SkinnedMesh) matrix.fromArray(mesh.skeleton.boneMatrices ?? [], 16 * attributes.skinIndex.getX(vertex));
            return new THREE.Vector3().fromBufferAttribute(attributes.position, vertex).applyMatrix4(matrix).applyMatrix4(mesh.matrixWorld);
          });
          found.push({ corners, material: [mesh.material].flat()[materialIndex] });
        }
      }
    }
  });
  return found;
}

/** The volume and centre of what is drawn, and the area in each material. @param {THREE.Object3D} root */
function measure(root) {
  let volume = 0;
  const moment = new THREE.Vector3();
  /** @type {Map<THREE.Material, number>} */
  const areas = new Map();
  for (const { corners: [a, b, c], material } of drawnTriangles(root)) {
    const share = a.dot(b.clone().cross(c)) / 6;
    volume += share;
    moment.addScaledVector(a.clone().add(b).add(c), share / 4);
    areas.set(material, (areas.get(material) ?? 0) + new THREE.Triangle(a, b, c).getArea());
  }
  return { volume, centre: moment.divideScalar(volume), areas };
}

/** What a scene draws is exactly the world's stone. @param {THREE.Object3D} scene @param {World} world */
function assertShows(scene, world) {
  const [pose, moment] = [new THREE.Object3D(), new THREE.Vector3()];
  let volume = 0;
  for (const body of world.bodies()) {
    body.copyPoseTo(pose);
    volume += body.mass / body.material.density;
    moment.addScaledVector(pose.localToWorld(new THREE.Vector3().copy(body.centreOfMass)), body.mass / body.material.density);
  }
  const drawn = measure(scene);
  assertNear(drawn.volume / volume, 1);
  assertNear(drawn.centre.distanceTo(moment.divideScalar(volume)), 0, 2e-3);
}

/** A box of 1 x 0.5 x 0.25 m with a material for each face, mirrored, under a turned and scaled parent. */
function awkwardBox() {
  const materials = Array.from({ length: 6 }, paint);
  const mesh = new THREE.Mesh(new THREE.BoxGeometry(), materials);
  const parent = new THREE.Group().add(mesh).rotateY(0.7).translateX(2);
  parent.scale.setScalar(0.5);
  mesh.scale.set(-2, 1, 0.5);
  mesh.position.y = 3;
  return { mesh, materials, scene: new THREE.Scene().add(parent), middle: mesh.getWorldPosition(new THREE.Vector3()) };
}

/** @param {THREE.Object3D} scene @param {THREE.Material[]} materials */
function assertKeepsFaces(scene, materials) {
  const { areas, volume } = measure(scene);
  [0.125, 0.125, 0.25, 0.25, 0.5, 0.5].forEach((area, face) => assertNear(areas.get(materials[face]), area));
  assertNear(volume, 0.125);
}

test('a view follows random additions, removals and motion', async () => {
  const world = await World.create();
  const scene = new THREE.Scene().add(new WorldView(world, { material: paint() }));
  const random = randomFrom(7);
  const point = () => [random(), random(), random()];
  for (let round = 0; round < 24; round++) {
    for (let i = 0; i < 14; i++) {
      const position = [40 * random() - 20, 1 + 3 * random(), 40 * random() - 20];
      if (random() < 0.5) world.addBox({ size: point().map((side) => side + 0.1), position, angularVelocity: point() });
      else world.addHull({ points: Array.from({ length: 12 }, point), position, angularVelocity: point() });
    }
    for (const body of world.bodies()) if (random() < 0.08) body.remove();
    if (round % 3 > 0) world.update(0.025);
    assertShows(scene, world);
  }
  assert.equal(scene.getObjectsByProperty('isMesh', true).length, 2);
  world.dispose();
});

test('a view takes materials by kind and by body, and shrinks fading debris away', async () => {
  const world = await World.create({ debris: { lifetime: 0.2, fade: 0.2 } });
  const [wood, special] = [paint(), paint()];
  const view = new WorldView(world, { material: { wood } });
  world.addBox({ material: 'wood', position: [5, 0.5, 0] });
  view.setMaterial(world.addBox({ size: [2, 2, 2], material: 'wood', position: [9, 1, 0] }), special);
  assertNear(measure(view).areas.get(wood), 6);
  assertNear(measure(view).areas.get(special), 24);
  assertNear(view.bounds().max.x, 10);

  const prop = world.addBox({ material: 'glass', position: [0, 0.5, 0], destructible: { maxPieces: 10 } });
  view.setMaterial(prop, wood);
  prop.applyImpact([0, -1e5, 0], [0, 1, 0]);
  for (let step = 0; step < 7; step++) world.step();
  const area = measure(view).areas.get(wood) ?? 0;
  assert.ok(area > 6.5 && area < 9, `its pieces inherit its material and are shrinking, but ${area} m² is drawn`);
  world.dispose();
});

test('crushed pieces leave the picture, whoever draws them', async () => {
  for (const [isBatched, isCutAhead] of [[false, false], [false, true], [true, false], [true, true]]) {
    const world = await World.create();
    const view = new WorldView(world, { model: (body) => (body.material.kind === 'metal' ? null : undefined) });
    const mesh = new THREE.Mesh(new THREE.BoxGeometry(0.2, 0.2, 0.2), paint()).translateY(0.1);
    const scene = new THREE.Scene().add(view, mesh);
    const lump = new DestructibleBody(mesh, { ...(isBatched ? { view } : { world }), material: 'mortar', fragmentCount: 12 });
    if (isCutAhead) await lump.preFracture({ worker: false });
    const press = world.addBox({ position: [0.5, 0.7, 0], mass: 1e6, material: 'steel' });
    world.addJoint(press, null, { kind: 'slider', anchor: [0.5, 0.7, 0] });
    for (let step = 0; step < 60; step++) {
      world.step();
      scene.updateMatrixWorld();
    }
    const { dust_mass: dust } = world.report();
    assert.ok(dust > 0);
    assertNear(measure(scene).volume, 0.008 - dust / 1900, 1e-6);
    world.dispose();
  }
});

test('without a world, a mesh breaks in place and keeps its materials', () => {
  const { mesh, materials, scene, middle } = awkwardBox();
  const interiorMaterial = paint();
  const body = new DestructibleBody(mesh, { fragmentCount: 30, material: 'ceramic', interiorMaterial });
  assert.deepEqual(body.applyImpact({ point: middle, force: 1 }), []);
  assert.equal(body.isBroken, false);

  const loose = body.applyImpact({ point: middle, force: 100, direction: [0, 0, -1] });
  assert.ok(loose.length > 0 && loose.length < body.fragments.length);
  assert.equal(mesh.parent, null);
  assertKeepsFaces(scene, materials);
  assertNear(measure(scene).centre.distanceTo(middle), 0);
  assert.ok((measure(scene).areas.get(interiorMaterial) ?? 0) > 1);
  body.dispose();
  assert.equal(drawnTriangles(scene).length, 0);
});

for (const way of ['on impact', 'ahead, in a worker', 'into a view']) {
  test(`in a world, a mesh falls and is cut ${way}`, async () => {
    const world = await World.create();
    const { mesh, materials, scene, middle } = awkwardBox();
    const view = new WorldView(world);
    scene.add(view);
    const body = new DestructibleBody(mesh, { fragmentCount: 20, ...(way === 'into a view' ? { view } : { world }) });
    for (let step = 0; step < 10; step++) world.step();
    if (way.startsWith('ahead')) await body.preFracture();
    world.step();
    scene.updateMatrixWorld();
    const point = mesh.getWorldPosition(new THREE.Vector3());
    assertNear(point.y, middle.y - (9.81 * (11 / 60) ** 2) / 2, 0.02);
    assert.equal(body.isBroken, false);

    body.applyImpact({ point: point.add({ x: 0, y: 0.25, z: 0 }), force: 4000, direction: [0, -1, 0] });
    for (let step = 0; step < 10; step++) world.step();
    assert.ok(body.isBroken && body.bodies.length > 5);
    assert.equal(body.fragments.length, way === 'into a view' ? 0 : body.bodies.length);
    assertKeepsFaces(scene, materials);
    assertShows(scene, world);
    body.dispose();
    assert.equal(world.stats().bodies, 0);
    world.dispose();
  });
}

test('a group of instanced, morphed and hidden meshes is read as it is drawn', () => {
  const copies = new THREE.InstancedMesh(new THREE.BoxGeometry().toNonIndexed().deleteAttribute('normal'), paint(), 2);
  copies.setMatrixAt(1, new THREE.Matrix4().makeTranslation(3, 0, 0));
  const geometry = new THREE.BoxGeometry();
  geometry.morphAttributes.position = [geometry.clone().scale(3, 1, 1).attributes.position];
  const morphed = Object.assign(new THREE.Mesh(geometry, paint()).translateY(4), { morphTargetInfluences: [0.5] });
  const hidden = Object.assign(new THREE.Mesh(geometry, paint()).translateY(9), { visible: false });
  const { mesh, materials } = readObject(new THREE.Group().add(copies, morphed, hidden));
  const { pieces } = fracture(mesh, { pieces: 6, material: { density: 1 } });
  assert.equal(materials.length, 2);
  assertNear(pieces.reduce((sum, piece) => sum + piece.mass, 0), 4);
});

test('a fractured GLB loads with its pieces and bonds', async () => {
  const asset = fracture(readObject(new THREE.Mesh(new THREE.BoxGeometry())).mesh, { pieces: 12 });
  const world = await World.create();
  const body = await DestructibleBody.load(asset.toGlb(), { world, position: [3, 2, 0] });
  assert.ok(body.asset instanceof Asset);
  assert.deepEqual([body.fragments.length, world.stats().bonds], [asset.pieces.length, asset.bonds.length]);
  for (let step = 0; step < 5; step++) world.step();
  assertShows(body, world);
  assertNear(measure(body).centre.x, 3);
  world.dispose();
});

test('a fractured GLB that is fixed stays where it is put', async () => {
  const asset = fracture(readObject(new THREE.Mesh(new THREE.BoxGeometry())).mesh, { pieces: 12 });
  const world = await World.create();
  const body = await DestructibleBody.load(asset.toGlb(), { world, position: [3, 2, 0], fixed: true });
  for (let step = 0; step < 30; step++) world.step();
  assertNear(measure(body).centre.y, 2);
  assert.deepEqual(new Set(body.bodies.map((each) => each.motion)), new Set(['fixed', 'dynamic']));
  world.dispose();
});

test('a fixed mesh is held by the pieces that are lowest in the world, however few they are', async () => {
  const world = await World.create();
  const post = new THREE.Mesh(new THREE.BoxGeometry(0.2, 0.2, 2)).translateY(3).rotateX(Math.PI / 2);
  const asset = fracture(readObject(post).mesh, { seeds: [[0, 0, -0.5], [0, 0, 0.5]] });
  const { bodies } = new DestructibleBody(post, { world, asset, fixed: true, material: { density: 100 } });
  assert.deepEqual(bodies.map((body) => [body.position.y < 3, body.motion]).sort(), [[false, 'dynamic'], [true, 'fixed']]);
  assertNear(bodies.find((body) => body.motion === 'dynamic')?.mass, 4);
  assert.ok(!asset.pieces.some((piece) => piece.fixed));
  world.dispose();
});

test('bad input is refused by name, and leaves the mesh where it was', async () => {
  const world = await World.create();
  const { mesh } = awkwardBox();
  const { parent } = mesh;
  for (const [options, cause] of /** @type {[object, RegExp][]} */ ([
    [{ pieces: 5 }, /no option "pieces"/],
    [{ fragmentCount: 0.5 }, /fragmentCount/],
    [{ material: paint() }, /made of/],
    [{ material: 'cheese', world }, /cheese/],
  ])) {
    assertRefuses(() => new DestructibleBody(mesh, options), cause);
    assert.equal(mesh.parent, parent);
  }
  assertRefuses(() => new DestructibleBody(new THREE.Group()), /no triangles/);
  const body = new DestructibleBody(mesh);
  assertRefuses(() => body.applyImpact({ point: [0, NaN, 0], force: 1 }), /point/);
  assertRefuses(() => body.applyImpact({ point: [0, 0, 0], force: -1 }), /force/);
  world.dispose();
});

test('two hundred rebuilds leave the view and the engine the same size', async () => {
  const world = await World.create();
  const wall = world.add(structure('brick-wall', { length: 1, height: 0.5 }));
  const view = new WorldView(world);
  const sizes = Array.from({ length: 200 }, () => {
    const prop = new DestructibleBody(new THREE.Mesh(new THREE.BoxGeometry()).translateY(5), { view, fragmentCount: 4, material: 'glass' });
    prop.applyImpact({ point: [0, 5.5, 0], force: 1e5 });
    assert.ok(prop.isBroken);
    wall.rebuild();
    world.step();
    view.updateMatrixWorld();
    prop.dispose();
    return { meshes: view.getObjectsByProperty('isMesh', true).length, bytes: memoryUsage().used };
  });
  assert.equal(sizes[199].meshes, sizes[9].meshes);
  // Caches are swept only now and then, so it is the peaks that must not rise.
  const [first, second] = [0, 100].map((from) => Math.max(...sizes.slice(from, from + 100).map(({ bytes }) => bytes)));
  assert.ok(second < first + 20_000, `${first} bytes grew to ${second}`);
  world.dispose();
});
