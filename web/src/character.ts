import type { Body } from './body.js';
import type { Handles } from './handles.js';
import { type Vec3, type Vec3Like, components } from './math.js';
import type { Owner } from './owner.js';
import type { Reply } from './reply.js';
import { Resource } from './resource.js';
import type { FilterOptions } from './shape.js';

/** By default a person: 1.8 m and 80 kg. Up is +y. */
export interface CharacterOptions extends FilterOptions {
  /** Of its feet. */
  position?: Vec3Like;
  radius?: number;
  height?: number;
  mass?: number;
  /** It steps up and down this far, and pushes what is higher. */
  stepHeight?: number;
  /** In radians. It slides down what is steeper. */
  maxSlope?: number;
  /** The most that it pushes with, in newtons. */
  strength?: number;
  networkId?: number;
  /** Takes up the body of a character that had these options, as after `resume`, in place of adding one. */
  body?: Body;
}

export interface CharacterState {
  /** Of its feet. */
  position: Vec3;
  velocity: Vec3;
  onGround: boolean;
  /** Null in the air, and on a vehicle. */
  ground: Body | null;
  groundNormal: Vec3;
  /** Above 0 in the move in which it lands. */
  landingSpeed: number;
  /** What squeezes it from opposite sides, in newtons. */
  crushingForce: number;
}

/** An upright capsule that walks by casts, and otherwise is an ordinary body of its own mass. */
export class Character extends Resource {
  /** Its position is the middle of the capsule. */
  readonly body: Body;

  /** @internal */
  constructor(
    readonly world: Owner,
    reply: Reply,
    private readonly handles: Handles,
  ) {
    super(reply.number(), 'character');
    this.body = handles.body(reply.number());
  }

  /** Call it once before each step. `velocity` is relative to its ground, and `jump` the speed at which it leaves that. */
  move(velocity: Vec3Like = [0, 0, 0], jump = 0): CharacterState {
    const reply = this.world.call('character.move', this.handle, ...components(velocity, 'velocity'), jump);
    const ground = reply.number();
    return {
      position: reply.vec3(),
      velocity: reply.vec3(),
      onGround: reply.boolean(),
      ground: ground === 0 ? null : this.handles.body(ground),
      groundNormal: reply.vec3(),
      landingSpeed: reply.number(),
      crushingForce: reply.number(),
    };
  }

  /** Removes its body, and disposes of it. */
  remove(): void {
    this.body.remove();
    this.dispose();
  }
}
