// What moves the vertices of a batch to their bodies' poses.
import type { BufferGeometry, InstancedBufferGeometry, Material, Mesh } from 'three';

/** Floats for each body in an array of poses: its centre of mass, 1 if it is there, and a quaternion. */
export const poseLength = 8;
/** Floats for each body in an array of fits: a scale and an offset, each padded to four. They act before its pose. */
export const fitLength = 8;

/** Every geometry has a `bodyIndex` attribute, for each instance or for each vertex. */
export interface Placer {
  instanced(geometry: InstancedBufferGeometry): Mesh;
  merged(geometry: BufferGeometry): Mesh;
  /** What its meshes must wear to look like `material` as it is now. */
  adapt(material: Material): Material;
  /** `meshes` are all that it has made and that are still in use. */
  update(meshes: readonly Mesh[], fits: Float32Array, hasChanged: boolean): void;
  dispose(): void;
}
