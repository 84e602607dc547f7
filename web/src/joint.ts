import type { Body } from './body.js';
import type { Weld } from './builder.js';
import { SpallError } from './error.js';
import type { MaterialLike } from './material.js';
import type { Vec3, Vec3Like } from './math.js';
import type { Owner } from './owner.js';
import type { Reply } from './reply.js';

/** Holds two bodies rigidly, across the face that they share or else between their centres. */
export interface WeldJointOptions extends Weld {
  kind?: 'weld';
  /** N, sideways at the moving body's centre of mass, at which it bends for good. Another way to give `yieldTorque`. */
  yieldForce?: number;
  /** Real strengths, such as those of 'mortar', in place of the numbers. With neither, it never breaks. */
  material?: MaterialLike;
}

/** Drives a hinge (rad/s, N·m) or a slider (m/s, N). */
export interface Motor {
  /** With a `target` it is the greatest speed, and may be left out. */
  speed?: number;
  maxForce: number;
  /** An angle or a travel to drive to and hold. */
  target?: number;
}

export interface AnchoredJointOptions {
  kind: 'fixed' | 'ball' | 'hinge' | 'slider' | 'distance' | 'spring';
  /** In world coordinates. */
  anchor: Vec3Like;
  /** The far end of a distance joint or a spring. */
  anchorB?: Vec3Like;
  axis?: Vec3Like;
  /** A hinge's angle, a ball joint's twist about `axis`, a slider's travel or a distance joint's length. */
  lower?: number;
  upper?: number;
  /** For a ball joint: the radians by which `axis` may tilt, in any direction. */
  swing?: number;
  motor?: Motor;
  restLength?: number;
  stiffness?: number;
  damping?: number;
  breakForce?: number;
  breakTorque?: number;
}

export type JointOptions = WeldJointOptions | AnchoredJointOptions;

/** What a joint exerts on its first body, in world axes. */
export interface Load {
  force: Vec3;
  /** About `point`. */
  torque: Vec3;
  point: Vec3;
  /** Load over capacity: it breaks or yields at 1. */
  utilisation: number;
  /** Lasting bend, in radians. */
  bend: number;
  broken: boolean;
}

/** @internal */
export function readLoad(reply: Reply): Load {
  return { force: reply.vec3(), torque: reply.vec3(), point: reply.vec3(), utilisation: reply.number(), bend: reply.number(), broken: reply.boolean() };
}

export class Joint {
  userData: unknown;

  /** @internal */
  constructor(
    readonly world: Owner,
    /** Positive for a weld, which is a bond to the engine, and negative for any other joint. */
    readonly id: number,
    readonly a: Body,
    /** Null for the world itself. */
    readonly b: Body | null,
    private readonly onRemove: () => void,
  ) {}

  get load(): Load {
    return readLoad(this.world.call('joint.load', this.id));
  }
  /** How much it carries, in newtons. `load` has the direction. */
  get force(): number {
    const { x, y, z } = this.load.force;
    return Math.hypot(x, y, z);
  }
  get broken(): boolean {
    return this.load.broken;
  }

  setMotor({ speed, maxForce, target }: Motor): void {
    if (speed === undefined && target === undefined) throw new SpallError('a motor needs a speed or a target');
    this.world.call('joint.set_motor', this.id, speed ?? 0, maxForce, Number(target !== undefined), target ?? 0);
  }

  /** Does nothing if it is gone already. */
  remove(): void {
    this.world.call('joint.remove', this.id);
    this.onRemove();
  }
}
