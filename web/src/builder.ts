import { Asset } from './asset.js';
import { Encoded } from './definition.js';
import { engine } from './engine.js';
import { SpallError } from './error.js';
import type { MaterialLike } from './material.js';
import type { PoseOptions, Vec3Like } from './math.js';
import { type FilterOptions, type Points, type Shape, pointList } from './shape.js';

const mostSegments = 10000;

export interface PieceOptions extends FilterOptions {
  material?: MaterialLike;
  fixed?: boolean;
  grain?: Vec3Like;
  /** Such as "post/north-east", which `Instance.bodiesNamed('post')` finds. */
  name?: string;
}

export interface SpanOptions extends PieceOptions {
  width?: number;
  height?: number;
  /** Roughly, where `height` points. */
  up?: Vec3Like;
}

/** Strength in game units, in place of a material's. */
export interface Weld {
  /** N of shear. */
  breakForce?: number;
  /** Whether pull and push count towards `breakForce` too. */
  breakOnPull?: boolean;
  /** N·m of bend or twist. */
  breakTorque?: number;
  /** N·m at which it bends for good. */
  yieldTorque?: number;
  /** Radians of lasting bend at which it tears. */
  breakBend?: number;
}

/** By default, two bonded pieces are one solid, as strong as the weaker of them. */
export interface BondOptions extends Weld {
  /** Such as 'mortar' or 'nails'. */
  material?: MaterialLike;
  /** How far apart, in metres, two faces may be and still touch. */
  tolerance?: number;
}

/** @internal Moves the strength under the key that scene files give it. */
export function withWeld<Options extends Weld>(options: Options): object {
  const { breakForce, breakOnPull, breakTorque, yieldTorque, breakBend, ...rest } = options;
  const weld = { breakForce, breakOnPull, breakTorque, yieldTorque, breakBend };
  return Object.values(weld).some((value) => value !== undefined) ? { ...rest, weld } : rest;
}

/** Builds an asset from timbers, bricks and plates. Pieces are known by their index. `build` reports the first fault. */
export class Builder {
  readonly #steps: object[] = [];
  #pieces = 0;

  /** The index that the next piece will have. */
  get pieceCount(): number {
    return this.#pieces;
  }

  addPiece(options: Shape & PoseOptions & PieceOptions): number {
    this.#record({ piece: options });
    return this.#pieces++;
  }
  addBox({ size, ...rest }: { size: Vec3Like } & PoseOptions & PieceOptions): number {
    return this.addPiece({ box: size, ...rest });
  }
  addHull({ points, ...rest }: { points: Points } & PoseOptions & PieceOptions): number {
    return this.addPiece({ hull: pointList(points), ...rest });
  }

  /** A box from one point to another, with its grain along it. */
  addSpan(from: Vec3Like, to: Vec3Like, options: SpanOptions = {}): number {
    this.#record({ span: { ...options, from, to } });
    return this.#pieces++;
  }
  /** A span in equal segments, bonded end to end, so that it can sag and snap along its length. */
  addMember(from: Vec3Like, to: Vec3Like, segments: number, options: SpanOptions = {}): number[] {
    if (!Number.isInteger(segments) || segments < 1 || segments > mostSegments) {
      throw new SpallError(`segments must be a whole number from 1 to ${mostSegments}, not ${segments}`);
    }
    this.#record({ span: { ...options, from, to, segments } });
    return Array.from({ length: segments }, () => this.#pieces++);
  }

  /** Bonds two pieces across the faces that they share. */
  addBond(a: number, b: number, options: BondOptions = {}): this {
    return this.#record({ bond: { ...withWeld(options), a, b } });
  }
  /** Bonds every two pieces so far that share a face: all of them, those among `these`, or pairs from both lists. */
  autoBond(options: BondOptions & { these?: readonly number[]; those?: readonly number[] } = {}): this {
    return this.#record({ autoBond: withWeld(options) });
  }

  build(): Asset {
    return new Asset(engine().define('asset.build', [], this.#steps).number());
  }

  /** Callers often reuse one vector for many pieces, so each step is written down at once. */
  #record(step: object): this {
    this.#steps.push(new Encoded(step));
    return this;
  }
}
