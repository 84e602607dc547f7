import { type Asset, handleOf } from './asset.js';
import { engine, toBytes } from './engine.js';
import { type Load, readLoad } from './joint.js';
import { type Pose, type PoseOptions, type Quat, type QuatLike, type Vec3, type Vec3Like, components } from './math.js';
import type { Reply } from './reply.js';
import { Resource } from './resource.js';

/** Its pose places the asset in your world. */
export interface StressOptions extends PoseOptions {
  gravity?: Vec3Like;
  /** As for an instance. It needs a fixed piece. */
  standingStrength?: boolean | { leastG?: number };
  /** How many bonds a step may solve for, summed over its solves. It makes at least one, and the rest waits. */
  budget?: number;
  /** Multiplies the iterations that one solve of a large island may take. */
  effort?: number;
}

/** Pieces that bonds hold together, for your engine to move as one rigid body. Its pose is that of the asset's frame. */
export interface StressIsland extends Pose {
  /** From 1, and never used again. */
  id: number;
  /** The island that its pieces were in before the step that made it; 0 for the first. */
  parent: number;
  pieces: number[];
  /** It has the fixed pieces and all that they hold, and stays where it is. */
  anchored: boolean;
  /** Of the pieces that are not fixed. */
  mass: number;
  /** Of mass, in the asset's frame. */
  centre: Vec3;
  /** The principal moments, about the axes that `inertiaFrame` gives in the asset's frame. */
  inertia: Vec3;
  inertiaFrame: Quat;
  /** Of the centre of mass. */
  velocity: Vec3;
  angularVelocity: Vec3;
}

/** Where your engine has taken a free island. */
export interface IslandMotion {
  island: number;
  position: Vec3Like;
  rotation: QuatLike;
  velocity: Vec3Like;
  angularVelocity: Vec3Like;
}

/** What a contact or a joint exerts on a piece, in world coordinates: its impulse over the length of your step. */
export interface PieceForce {
  piece: number;
  force: Vec3Like;
  point: Vec3Like;
  /** On top of the force's moment. */
  torque?: Vec3Like;
}

export interface StressStep {
  /** By loads, in the order in which they gave. */
  breaks: { bond: number; load: Load }[];
  /** The ids of the islands that are no more, and those that take their places. */
  removed: number[];
  added: StressIsland[];
  solves: number;
  /** Nothing breaks on these. The next step goes on from where they got. */
  unconvergedSolves: number;
  /** As `budget` counts it. */
  work: number;
  /** How many islands' loads are not final yet. */
  waiting: number;
}

function readIsland(reply: Reply): StressIsland | undefined {
  if (!reply.boolean()) return undefined;
  return {
    id: reply.number(),
    parent: reply.number(),
    pieces: reply.numbers(),
    anchored: reply.boolean(),
    mass: reply.number(),
    centre: reply.vec3(),
    inertia: reply.vec3(),
    inertiaFrame: reply.quat(),
    position: reply.vec3(),
    rotation: reply.quat(),
    velocity: reply.vec3(),
    angularVelocity: reply.vec3(),
  };
}

const readIslands = (reply: Reply): StressIsland[] => reply.list(() => readIsland(reply)!);

const motionRow = ({ island, position, rotation, velocity, angularVelocity }: IslandMotion): number[] => [
  island, ...components(position, 'position'), ...components(rotation, 'rotation', 4),
  ...components(velocity, 'velocity'), ...components(angularVelocity, 'angularVelocity'),
];

const forceRow = ({ piece, force, point, torque = [0, 0, 0] }: PieceForce): number[] => [
  piece, ...components(force, 'force'), ...components(point, 'point'), ...components(torque, 'torque'),
];

/** True loads for another physics engine. Pieces and bonds go by their indices in the asset. */
export class StressSolver extends Resource {
  constructor(asset: Asset, options: StressOptions = {}) {
    super(engine().define('stress.create', [handleOf(asset)], options).number(), 'stress solver');
  }

  /**
   * Call it after each of your engine's steps. An island that `motions` leaves out keeps its last motion, but a force lasts
   * only while it is given. Gravity is not among them.
   */
  step(motions: readonly IslandMotion[] = [], forces: readonly PieceForce[] = []): StressStep {
    const reply = engine().call('stress.step', [this.handle], [new Float64Array(motions.flatMap(motionRow)), new Float64Array(forces.flatMap(forceRow))]);
    return {
      breaks: reply.list(() => ({ bond: reply.number(), load: readLoad(reply) })),
      removed: reply.numbers(),
      added: readIslands(reply),
      solves: reply.number(),
      unconvergedSolves: reply.number(),
      work: reply.number(),
      waiting: reply.number(),
    };
  }

  /** The islands follow in the next step. */
  breakBonds(bonds: readonly number[]): void {
    engine().call('stress.break', [this.handle], [Float64Array.from(bonds)]);
  }
  /** The islands follow in the next step. */
  removePieces(pieces: readonly number[]): void {
    engine().call('stress.remove', [this.handle], [Float64Array.from(pieces)]);
  }
  setGravity(gravity: Vec3Like): void {
    engine().call('stress.gravity', [this.handle, ...components(gravity, 'gravity')]);
  }

  islands(): StressIsland[] {
    return readIslands(engine().call('stress.islands', [this.handle]));
  }
  /** There is none for a piece that was removed. */
  islandOf(piece: number): StressIsland | undefined {
    return readIsland(engine().call('stress.island_of', [this.handle, piece]));
  }
  /** What the bond exerts on its first piece. */
  load(bond: number): Load {
    return readLoad(engine().call('stress.load', [this.handle, bond]));
  }
  /** By bond; 0 for one that is broken. */
  utilisations(): Float32Array<ArrayBuffer> {
    return engine().call('stress.utilisations', [this.handle]).array(Float32Array);
  }

  /** Its damage, loads and islands, without the asset. */
  save(): Uint8Array<ArrayBuffer> {
    return engine().call('stress.save', [this.handle]).array(Uint8Array);
  }
  /** It must have been made from the same asset. */
  resume(save: ArrayBufferLike | ArrayBufferView): void {
    engine().call('stress.resume', [this.handle], [toBytes(save, 'a save')]);
  }
}
