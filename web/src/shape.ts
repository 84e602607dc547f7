import type { PoseOptions, Vec3Like } from './math.js';

/** A box gives its full widths. A capsule lies along y, and its length runs between the centres of its ends. */
export type ConvexShape<V = Vec3Like> =
  | { box: V }
  | { sphere: number }
  | { capsule: { radius: number; length: number } }
  | { hull: readonly V[] };

/** A `mesh` or a `plane` is for fixed bodies only. */
export type Shape<V = Vec3Like> =
  | ConvexShape<V>
  | { compound: readonly (ConvexShape<V> & PoseOptions)[] }
  | { mesh: { positions: readonly V[]; triangles: readonly (readonly number[])[] } }
  | { plane: true };

/** A shape as Spall gives it back. */
export type ShapeData = Shape<[number, number, number]>;

/** Two bodies collide if each one's `mask` shares a bit with the other's `group`. The ground's group is bit 31. */
export interface FilterOptions {
  group?: number;
  mask?: number;
}

/** Points one by one, or a flat list of their coordinates. */
export type Points = readonly Vec3Like[] | ArrayLike<number>;

/** @internal */
export function pointList(points: Points): readonly Vec3Like[] {
  if (typeof points?.[0] !== 'number') return points as readonly Vec3Like[];
  const flat = Array.from(points as ArrayLike<number>);
  return Array.from({ length: Math.ceil(flat.length / 3) }, (_, i) => flat.slice(3 * i, 3 * i + 3));
}
