// One scene on each engine, on one thread, with sleeping off.
import rapierModule from '@dimforge/rapier3d-simd-compat';
// Only Jolt's threaded build has SIMD. It gets no workers here.
import loadJolt from 'jolt-physics/wasm-compat-multithread';
import { Builder, World } from 'spall';
import { brick, dt } from './scenes.js';

/** @import { Engine, Scene } from './scenes.js' */
/** @typedef {[substeps: number, iterations: number]} Effort */

/** @param {number[]} list */
const xyz = ([x, y, z, w]) => ({ x, y, z, w });
/** @param {{ x: number, y: number, z: number }} vector */
const list = ({ x, y, z }) => [x, y, z];
const ground = { size: [400, 2, 400], position: [0, -1, 0] };

/** @param {Scene} scene @returns {Promise<Engine>} */
export async function spall({ bricks, bonds, footing }) {
  const material = { density: brick.density, friction: brick.friction, youngsModulus: 3e9 };
  const world = await World.create({ sleep: false, groundMaterial: material });
  const builder = new Builder();
  for (const pose of bricks) builder.addBox({ size: brick.size, ...pose, material });
  if (footing) {
    builder.addBox({ ...footing, material, fixed: true });
    builder.autoBond();
  }
  const bodies = world.add(builder.build()).bodies().slice(0, bricks.length);
  if (world.stats().bonds !== bonds.length) throw new Error(`Spall made ${world.stats().bonds} bonds, and the peers get ${bonds.length}`);
  return {
    name: 'Spall',
    step(gravity) {
      world.gravity = gravity;
      world.step();
    },
    states: () => bodies.map(({ state: { position, rotation, velocity } }) => ({ position: list(position), rotation: [...list(rotation), rotation.w], velocity: list(velocity) })),
    dispose: () => world.dispose(),
  };
}

/** @param {Scene} scene @param {Effort} effort @returns {Promise<Engine>} */
export async function rapier({ bricks, bonds, footing }, [substeps, iterations]) {
  await rapierModule.init();
  const { ColliderDesc, JointData, RigidBodyDesc } = rapierModule;
  const world = new rapierModule.World(xyz([0, 0, 0]));
  Object.assign(world.integrationParameters, { dt, numSolverIterations: substeps, numInternalPgsIterations: iterations });
  /** @param {InstanceType<typeof RigidBodyDesc>} kind @param {{ size: number[], position: number[], rotation?: number[] }} box */
  const add = (kind, { size: [x, y, z], position, rotation = [0, 0, 0, 1] }) => {
    const body = world.createRigidBody(kind.setTranslation(position[0], position[1], position[2]).setRotation(xyz(rotation)).setCanSleep(false));
    world.createCollider(ColliderDesc.cuboid(x / 2, y / 2, z / 2).setDensity(brick.density).setFriction(brick.friction), body);
    return body;
  };
  const bodies = bricks.map((pose) => add(RigidBodyDesc.dynamic(), { ...pose, size: brick.size }));
  const base = add(RigidBodyDesc.fixed(), footing ?? ground);
  for (const { a, b, point } of bonds) {
    const pair = [bodies[a], bodies[b] ?? base];
    const [inA, inB] = pair.map((body) => xyz(list(body.translation()).map((centre, i) => point[i] - centre)));
    world.createImpulseJoint(JointData.fixed(inA, xyz([0, 0, 0, 1]), inB, xyz([0, 0, 0, 1])), pair[0], pair[1], true).setContactsEnabled(false);
  }
  return {
    name: `Rapier (${substeps} x ${iterations})`,
    step(gravity) {
      world.gravity = xyz(gravity);
      world.step();
    },
    states: () => bodies.map((body) => ({ position: list(body.translation()), rotation: [...list(body.rotation()), body.rotation().w], velocity: list(body.linvel()) })),
    dispose: () => world.free(),
  };
}

/** @param {Scene} scene @param {Effort} effort @returns {Promise<Engine>} */
export async function jolt({ bricks, bonds, footing }, [substeps, iterations]) {
  const Jolt = await loadJolt();
  // Bonded bricks are not to collide, and in the wall all that touch are bonded.
  const pairs = new Jolt.ObjectLayerPairFilterTable(1);
  if (bonds.length === 0) pairs.EnableCollision(0, 0);
  const layers = new Jolt.BroadPhaseLayerInterfaceTable(1, 1);
  layers.MapObjectToBroadPhaseLayer(0, new Jolt.BroadPhaseLayer(0));
  const limits = new Jolt.JoltSettings();
  // Its 10 MB of scratch is too little for the pile's contacts, and its bindings leave that setting out.
  const fields = Jolt.HEAPU32.subarray(Jolt.getPointer(limits) / 4).subarray(0, 8);
  fields[fields.indexOf(10 * 2 ** 20)] = 40 * 2 ** 20;
  const host = new Jolt.JoltInterface(Object.assign(limits, {
    mMaxWorkerThreads: 0,
    mMaxBodies: bricks.length + 1,
    mMaxBodyPairs: bonds.length > 0 ? 1024 : 10 * bricks.length,
    mMaxContactConstraints: bonds.length > 0 ? 1024 : 5 * bricks.length,
    mObjectLayerPairFilter: pairs,
    mBroadPhaseLayerInterface: layers,
    mObjectVsBroadPhaseLayerFilter: new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 1, pairs, 1),
  }));
  const system = host.GetPhysicsSystem();
  system.SetPhysicsSettings(Object.assign(system.GetPhysicsSettings(), { mNumVelocitySteps: iterations, mAllowSleeping: false }));
  /** @param {number[]} size */
  const shapeOf = ([x, y, z]) => {
    const shape = new Jolt.BoxShape(new Jolt.Vec3(x / 2, y / 2, z / 2), 0.01);
    shape.SetDensity(brick.density);
    return shape;
  };
  /** @param {ReturnType<typeof shapeOf>} shape @param {{ position: number[], rotation?: number[] }} pose @param {number} motion */
  const add = (shape, { position: [x, y, z], rotation: q = [0, 0, 0, 1] }, motion) => {
    const settings = new Jolt.BodyCreationSettings(shape, new Jolt.RVec3(x, y, z), new Jolt.Quat(q[0], q[1], q[2], q[3]), motion, 0);
    const body = system.GetBodyInterface().CreateBody(Object.assign(settings, { mFriction: brick.friction, mLinearDamping: 0, mAngularDamping: 0 }));
    system.GetBodyInterface().AddBody(body.GetID(), Jolt.EActivation_Activate);
    Jolt.destroy(settings);
    return body;
  };
  const shape = shapeOf(brick.size);
  const bodies = bricks.map((pose) => add(shape, pose, Jolt.EMotionType_Dynamic));
  const base = add(shapeOf((footing ?? ground).size), footing ?? ground, Jolt.EMotionType_Static);
  const weld = new Jolt.FixedConstraintSettings();
  for (const { a, b, point: [x, y, z] } of bonds) {
    for (const end of [weld.mPoint1, weld.mPoint2]) end.Set(x, y, z);
    system.AddConstraint(weld.Create(bodies[a], bodies[b] ?? base));
  }
  system.OptimizeBroadPhase();
  const pull = new Jolt.Vec3(0, 0, 0);
  /** @param {{ GetX(): number, GetY(): number, GetZ(): number }} vector */
  const read = (vector) => [vector.GetX(), vector.GetY(), vector.GetZ()];
  return {
    name: `Jolt (${substeps} x ${iterations})`,
    step([x, y, z]) {
      pull.Set(x, y, z);
      system.SetGravity(pull);
      host.Step(dt, substeps);
    },
    states: () => bodies.map((body) => ({ position: read(body.GetPosition()), rotation: [...read(body.GetRotation()), body.GetRotation().GetW()], velocity: read(body.GetLinearVelocity()) })),
    dispose: () => Jolt.destroy(host),
  };
}
