import type { Fill, Pattern } from './asset.js';
import { withCamelKeys } from './definition.js';
import { SpallError } from './error.js';
import type { Material, MaterialLike } from './material.js';
import { type PoseOptions, type Quat, type QuatLike, type Vec3, type Vec3Like, components } from './math.js';
import { type MeshData, readMesh } from './mesh.js';
import type { Owner } from './owner.js';
import type { Reply } from './reply.js';
import type { FilterOptions, ShapeData } from './shape.js';

/** The small cracks from which a brittle material fails. */
export interface FlawOptions {
  size?: number;
  scatter?: number;
  seed?: number;
}

export interface DestructibleOptions {
  /** By default splinters for a body with a grain, `shatter` for a pane, and otherwise `radial`. */
  pattern?: Pattern;
  /** Cells in one fracture. The energy of the hit decides how many there are. */
  maxPieces?: number;
  /** How many times over it can break. */
  depth?: number;
  smallestPiece?: number;
  flaws?: FlawOptions;
  /** Kelvin. */
  temperature?: number;
  fill?: Fill;
  thickness?: number;
}

export interface BodyOptions extends PoseOptions, FilterOptions {
  velocity?: Vec3Like;
  angularVelocity?: Vec3Like;
  /** Stone by default. */
  material?: MaterialLike;
  /** In kg, in place of the material's density. */
  mass?: number;
  fixed?: boolean;
  /** It moves at the velocity that you give it, whatever is in its way. */
  kinematic?: boolean;
  linearDamping?: number;
  angularDamping?: number;
  grain?: Vec3Like;
  /** It is cut into pieces when a hit exceeds its strength. */
  destructible?: boolean | DestructibleOptions;
  /** A body that has any cannot be bonded. */
  locks?: RotationLocks;
  /** It collides with nothing, and queries pass through it. The `sensor` event tells what enters and leaves it. */
  sensor?: boolean;
  /** Names a body that a server and its clients each add while they run. */
  networkId?: number;
}

/** The world's axes about which a body cannot turn. */
export interface RotationLocks {
  x?: boolean;
  y?: boolean;
  z?: boolean;
}

/** One patch on which a body touches another. */
export interface BodyContact {
  other: Body;
  point: Vec3;
  /** Out of the other body. */
  normal: Vec3;
  /** On the body that was asked, in newtons, friction included. */
  force: Vec3;
}

export interface BodyState {
  position: Vec3;
  rotation: Quat;
  /** Of the centre of mass. */
  velocity: Vec3;
  angularVelocity: Vec3;
  asleep: boolean;
}

/** A three.js `Object3D` will do. */
export interface PoseTarget {
  position: { set(x: number, y: number, z: number): unknown };
  quaternion: { set(x: number, y: number, z: number, w: number): unknown };
}

interface BodyInfo {
  mass: number;
  centreOfMass: Vec3;
  grain: Vec3;
  motion: (typeof motions)[number];
  hasMesh: boolean;
  filter: Required<FilterOptions>;
  material: Material;
}

const motions = ['dynamic', 'fixed', 'kinematic'] as const;
/** An id is its generation times this, plus its index. */
const indexRange = 2 ** 26;

/** One rigid body. Once it is removed, moving it or asking about its motion throws. */
export class Body {
  /** Yours to use. A world gives the same `Body` each time, for as long as the body lasts. */
  userData: unknown;
  /** Small and reused: the body's place in `World.poses()` and in the GPU's pose buffer. */
  readonly index: number;
  #info?: BodyInfo;

  /** @internal */
  constructor(
    readonly world: Owner,
    readonly id: number,
    private readonly bodyOf: (id: number) => Body,
  ) {
    this.index = id % indexRange;
  }

  get exists(): boolean {
    return !this.world.disposed && this.#call('body.exists').boolean();
  }

  /** All of its motion, for the price of one part. */
  get state(): BodyState {
    const reply = this.#call('body.state');
    return {
      position: reply.vec3(),
      rotation: reply.quat(),
      velocity: reply.vec3(),
      angularVelocity: reply.vec3(),
      asleep: reply.boolean(),
    };
  }
  /** A copy: to move the body, use `setPose`. */
  get position(): Vec3 {
    return this.state.position;
  }
  get rotation(): Quat {
    return this.state.rotation;
  }
  get velocity(): Vec3 {
    return this.state.velocity;
  }
  get angularVelocity(): Vec3 {
    return this.state.angularVelocity;
  }
  get asleep(): boolean {
    return this.state.asleep;
  }

  get mass(): number {
    return this.#known.mass;
  }
  /** In the body's own frame. */
  get centreOfMass(): Readonly<Vec3> {
    return this.#known.centreOfMass;
  }
  /** In the body's own frame; zero for none. */
  get grain(): Readonly<Vec3> {
    return this.#known.grain;
  }
  get motion(): 'dynamic' | 'fixed' | 'kinematic' {
    return this.#known.motion;
  }
  get filter(): Readonly<Required<FilterOptions>> {
    return this.#known.filter;
  }
  get material(): Readonly<Material> {
    return this.#known.material;
  }
  /** If not, `mesh()` gives its shape's triangles. */
  get hasMesh(): boolean {
    return this.#known.hasMesh;
  }

  /** Equal for bodies whose `mesh()` is the same, so that they can be instanced. A dent or a hole changes it. */
  get meshId(): number {
    return this.#call('body.mesh_id').number();
  }
  shape(): ShapeData {
    return this.#call('body.shape').json();
  }
  /** What to draw, in the body's own frame. Each call makes a copy. */
  mesh(): MeshData {
    return readMesh(this.#call('body.mesh'));
  }

  /** Gives an object the body's pose, interpolated to the time of the last `update`. */
  copyPoseTo(target: PoseTarget): void {
    const reply = this.#call('body.pose');
    const [position, rotation] = [reply.vec3(), reply.quat()];
    target.position.set(position.x, position.y, position.z);
    target.quaternion.set(rotation.x, rotation.y, rotation.z, rotation.w);
  }

  setPose(position: Vec3Like, rotation: QuatLike = this.rotation): void {
    this.#call('body.set_pose', ...components(position, 'position'), ...components(rotation, 'rotation', 4));
  }
  setVelocity(velocity: Vec3Like, angularVelocity: Vec3Like = this.angularVelocity): void {
    this.#call('body.set_velocity', ...components(velocity, 'velocity'), ...components(angularVelocity, 'angularVelocity'));
  }
  /** Gives a kinematic body the velocities that bring it there in the next step. It then stops. */
  setKinematicTarget(position: Vec3Like, rotation: QuatLike = this.rotation): void {
    this.#call('body.set_target', ...components(position, 'position'), ...components(rotation, 'rotation', 4));
  }
  /** It keeps its bonds and joints, and its velocities unless it becomes fixed. */
  setMotionType(motion: 'dynamic' | 'fixed' | 'kinematic'): void {
    if (!motions.includes(motion)) throw new SpallError(`motion must be ${motions.join(', ')}, not ${String(motion)}`);
    this.#call('body.set_motion', motions.indexOf(motion));
    this.forget();
  }
  /** What is left out stays. */
  setFilter({ group = this.filter.group, mask = this.filter.mask }: FilterOptions): void {
    this.#call('body.set_filter', group >>> 0, mask >>> 0);
    this.forget();
  }
  setLocks({ x = false, y = false, z = false }: RotationLocks): void {
    this.#call('body.set_locks', Number(x), Number(y), Number(z));
  }
  /** Like `putToSleep`, it acts on all that bonds and joints tie to the body too. */
  wake(): void {
    this.#call('body.set_asleep', 0);
  }
  putToSleep(): void {
    this.#call('body.set_asleep', 1);
  }

  /** As of the end of the last step. For the CPU back end. */
  contacts(): BodyContact[] {
    const reply = this.#call('body.contacts');
    return reply.list(() => ({ other: this.bodyOf(reply.number()), point: reply.vec3(), normal: reply.vec3(), force: reply.vec3() }));
  }
  /** For a sensor: what was in it at the end of the last step. */
  bodiesInside(): Body[] {
    return this.#call('body.inside').numbers().map(this.bodyOf);
  }

  /** N·s, at a point in the world or else at the centre of mass. */
  applyImpulse(impulse: Vec3Like, point?: Vec3Like): void {
    this.#call('body.impulse', ...components(impulse, 'impulse'), ...optionalPoint(point));
  }
  /** Acts during the next step. */
  applyForce(force: Vec3Like, point?: Vec3Like): void {
    this.#call('body.force', ...components(force, 'force'), ...optionalPoint(point));
  }
  applyTorque(torque: Vec3Like): void {
    this.#call('body.torque', ...components(torque, 'torque'));
  }
  /** An impulse that also damages a destructible body or an instance with an integrity graph, even a fixed one. */
  applyImpact(impulse: Vec3Like, point: Vec3Like): void {
    this.world.edit('body.impact', this.id, ...components(impulse, 'impulse'), ...components(point, 'point'));
  }

  /** Breaks every bond that holds it. */
  breakBonds(): void {
    this.#call('body.break_bonds');
  }
  /** It takes its bonds and joints with it. */
  remove(): void {
    this.world.edit('body.remove', this.id);
  }

  /** @internal After a rewind, its id may belong to another body. A hole may give it a mesh. */
  forget(): void {
    this.#info = undefined;
  }

  get #known(): BodyInfo {
    if (this.#info) return this.#info;
    const reply = this.#call('body.info');
    return (this.#info = {
      mass: reply.number(),
      centreOfMass: reply.vec3(),
      grain: reply.vec3(),
      motion: motions[reply.number()],
      hasMesh: reply.boolean(),
      filter: { group: reply.number(), mask: reply.number() },
      material: materialFrom(reply.text()),
    });
  }

  #call(command: string, ...numbers: number[]): Reply {
    return this.world.call(command, this.id, ...numbers);
  }
}

function optionalPoint(point?: Vec3Like): number[] {
  return point ? [1, ...components(point, 'point')] : [0];
}

let lastMaterial: { text: string; value: Material } | undefined;

/** Neighbouring bodies are nearly always of one material. */
function materialFrom(text: string): Material {
  if (lastMaterial?.text !== text) lastMaterial = { text, value: withCamelKeys(JSON.parse(text) as object) };
  return lastMaterial.value;
}
