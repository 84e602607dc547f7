// Rapier moves everything, with one rigid body for each island. Spall's StressSolver says what breaks.
import RAPIER from '@dimforge/rapier3d-simd-compat';
import { Builder, StressSolver, init } from 'spall';
import { Vector3 } from 'three';

await Promise.all([RAPIER.init(), init()]);
const gravity = { x: 0, y: -9.81, z: 0 }, material = 'concrete';

class Game {
  world = new RAPIER.World(gravity);
  /** Rigid bodies by island, and pieces by collider. */
  bodies = new Map();
  pieces = new Map();
  broken = 0;

  constructor(asset) {
    this.asset = asset;
    this.stress = new StressSolver(asset, { gravity, budget: 5000 });
    this.world.createCollider(RAPIER.ColliderDesc.cuboid(100, 1, 100).setTranslation(0, -1, 0));
    for (const island of this.stress.islands()) this.add(island);
  }

  add({ id, pieces, anchored, position, rotation, velocity, angularVelocity, mass, centre, inertia, inertiaFrame }) {
    const desc = anchored ? RAPIER.RigidBodyDesc.fixed() : RAPIER.RigidBodyDesc.dynamic();
    desc.setTranslation(position.x, position.y, position.z).setRotation(rotation);
    desc.setLinvel(velocity.x, velocity.y, velocity.z).setAngvel(angularVelocity);
    const body = this.world.createRigidBody(desc.setAdditionalMassProperties(mass, centre, inertia, inertiaFrame));
    this.bodies.set(id, body);
    for (const index of pieces) {
      const piece = this.asset.pieces[index], { x, y, z } = piece.position;
      // Pieces fit exactly, and would jam at their full size.
      const box = RAPIER.ColliderDesc.cuboid(...piece.shape().box.map((side) => side / 2 - 0.002));
      const collider = this.world.createCollider(box.setDensity(0).setTranslation(x, y, z).setRotation(piece.rotation), body);
      this.pieces.set(collider, index);
    }
  }

  remove(id) {
    const body = this.bodies.get(id);
    for (let i = 0; i < body.numColliders(); i++) this.pieces.delete(body.collider(i));
    this.world.removeRigidBody(body);
    this.bodies.delete(id);
  }

  motions() {
    return [...this.bodies].filter(([, body]) => body.isDynamic()).map(([island, body]) => (
      { island, position: body.translation(), rotation: body.rotation(), velocity: body.linvel(), angularVelocity: body.angvel() }));
  }

  /** Without friction, whose directions Rapier does not give. */
  contactForces() {
    const forces = [];
    for (const [collider, piece] of this.pieces) {
      this.world.contactPairsWith(collider, (other) => this.world.contactPair(collider, other, (manifold, flipped) => {
        for (let i = 0; i < manifold.numContacts(); i++) {
          const size = ((flipped ? 1 : -1) * manifold.contactImpulse(i)) / this.world.timestep;
          if (size === 0) continue;
          const point = new Vector3().copy(flipped ? manifold.localContactPoint2(i) : manifold.localContactPoint1(i));
          point.applyQuaternion(collider.rotation()).add(collider.translation());
          forces.push({ piece, point, force: new Vector3().copy(manifold.normal()).multiplyScalar(size) });
        }
      }));
    }
    return forces;
  }

  run(seconds) {
    for (let time = 0; time < seconds; time += this.world.timestep) {
      this.world.step();
      const { breaks, removed, added } = this.stress.step(this.motions(), this.contactForces());
      this.broken += breaks.length;
      for (const id of removed) this.remove(id);
      for (const island of added) this.add(island);
    }
  }

  heightOf(piece) {
    const { position, rotation } = this.stress.islandOf(piece);
    return new Vector3().copy(this.asset.pieces[piece].position).applyQuaternion(rotation).add(position).y;
  }
}

/** Whether a beam that stands out from a wall, 2 m up, snaps under its own weight and falls. */
function cantileverFalls(length, depth) {
  const builder = new Builder();
  builder.addBox({ size: [1, 3, 1], position: [-0.5, 1.5, 0], fixed: true });
  const beam = builder.addMember([0, 2, 0], [length, 2, 0], 8, { width: 0.2, height: depth, material });
  const game = new Game(builder.autoBond().build());
  game.run(2);
  return game.heightOf(beam.at(-1)) < 1;
}

// Three floors of slabs, each on four columns.
const builder = new Builder(), supports = [], slabs = [];
builder.addBox({ size: [5, 0.2, 5], position: [0, 0.1, 0], fixed: true });
for (const floor of [0.2, 3.2, 6.2]) {
  for (const [x, z] of [[-1.5, -1.5], [-1.5, 1.5], [1.5, -1.5], [1.5, 1.5]]) {
    const column = builder.addMember([x, floor, z], [x, floor + 2.8, z], 2, { width: 0.3, height: 0.3, material });
    if (floor < 1 && x > 0) supports.push(...column);
  }
  for (let i = 0; i < 16; i++) {
    slabs.push(builder.addBox({ size: [1, 0.2, 1], position: [(i % 4) - 1.5, floor + 2.9, (i >> 2) - 1.5], material }));
  }
}
const game = new Game(builder.autoBond().build());

// Beam theory: the stress at the root is 3 ρ g L² / h.
const { tensileStrength, density } = game.asset.pieces[slabs[0]].material, depth = 0.1;
const longest = Math.sqrt((tensileStrength * depth) / (3 * density * -gravity.y));
const snaps = !cantileverFalls(0.99 * longest, depth) && cantileverFalls(1.01 * longest, depth);
console.log(`A cantilever ${snaps ? 'snaps' : 'does not snap'} within 1% of beam theory's ${longest.toFixed(2)} m`);

game.run(1);
const stood = game.broken === 0;
game.stress.removePieces(supports);
game.run(6);
const top = Math.max(...slabs.map((piece) => game.heightOf(piece)));
console.log(`The building ${stood ? 'stood' : 'did not stand'}. Without two columns, ${game.broken} bonds broke, and its top lies ${top.toFixed(1)} m up`);
