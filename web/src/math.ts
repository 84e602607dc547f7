import { SpallError } from './error.js';

/** SI units, y up, right-handed. */
export interface Vec3 {
  x: number;
  y: number;
  z: number;
}
export interface Quat extends Vec3 {
  w: number;
}
export interface Pose {
  position: Vec3;
  rotation: Quat;
}

/** A three.js `Vector3` will do, or `[x, y, z]`. */
export type Vec3Like = Readonly<Vec3> | readonly number[];
/** A three.js `Quaternion` will do, or `[x, y, z, w]`. */
export type QuatLike = Readonly<Quat> | readonly number[];

export interface PoseOptions {
  position?: Vec3Like;
  rotation?: QuatLike;
}

/** @internal */
export function isVector(value: object): value is Vec3 | Quat {
  return 'x' in value && 'y' in value && 'z' in value;
}

/** @internal */
export function components(value: Vec3Like | QuatLike, name: string, count = 3): number[] {
  let list: readonly unknown[] = [];
  if (Array.isArray(value)) list = value;
  else if (value && typeof value === 'object' && isVector(value)) {
    list = count === 4 ? [value.x, value.y, value.z, (value as Quat).w] : [value.x, value.y, value.z];
  }
  if (list.length !== count || !list.every(Number.isFinite)) {
    throw new SpallError(`${name} must be ${count} finite numbers, as an array or as { x, y, z${count === 4 ? ', w' : ''} }`);
  }
  return list as number[];
}
