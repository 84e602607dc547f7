// Places bodies by matrices, as instances or as bones. Both renderers can do that with any material, untouched.
import {
  type BufferGeometry, DataTexture, DetachedBindMode, FloatType, InstancedBufferAttribute, type InstancedBufferGeometry, InstancedMesh, type Material, Matrix4,
  type Mesh, Quaternion, RGBAFormat, Skeleton, SkinnedMesh, Vector3,
} from 'three';
import { type Placer, fitLength, poseLength } from './placer.js';

const blank: Material[] = [];
const matrix = new Matrix4();
const position = new Vector3();
const rotation = new Quaternion();
const scale = new Vector3();
const offset = new Vector3();

/** The result lasts until the next call. */
function bodyMatrix(poses: Float32Array, fits: Float32Array, body: number): Matrix4 {
  if (!poses[body * poseLength + 3]) return matrix.makeScale(0, 0, 0);
  rotation.fromArray(poses, body * poseLength + 4);
  offset.fromArray(fits, body * fitLength + 4).applyQuaternion(rotation);
  return matrix.compose(position.fromArray(poses, body * poseLength).add(offset), rotation, scale.fromArray(fits, body * fitLength));
}

function areEqual(a: Float32Array, b: Float32Array): boolean {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return i === a.length && i === b.length;
}

/** A bone for each body, with no object behind it. */
class BodySkeleton extends Skeleton {
  override update(): void {}

  reserve(bodies: number): Float32Array {
    if (!this.boneTexture || this.boneMatrices!.length < 16 * bodies) {
      const side = 4 * Math.max(Math.ceil(Math.sqrt(bodies) / 2), 1);
      this.boneTexture?.dispose();
      this.boneMatrices = new Float32Array(4 * side * side);
      this.boneTexture = new DataTexture(this.boneMatrices, side, side, RGBAFormat, FloatType);
    }
    this.boneTexture.needsUpdate = true;
    return this.boneMatrices!;
  }
}

export class MatrixPlacer implements Placer {
  readonly #skeleton = new BodySkeleton();
  readonly #poses: () => Float32Array;
  #lastPoses: Float32Array = new Float32Array();

  constructor(poses: () => Float32Array) {
    this.#poses = poses;
  }

  instanced(geometry: InstancedBufferGeometry): Mesh {
    return new InstancedMesh(geometry, blank, geometry.getAttribute('bodyIndex').count);
  }

  merged(geometry: BufferGeometry): Mesh {
    return Object.assign(new SkinnedMesh(geometry, blank), { skeleton: this.#skeleton, bindMode: DetachedBindMode });
  }

  adapt(material: Material): Material {
    return material;
  }

  update(meshes: readonly Mesh[], fits: Float32Array, hasChanged: boolean): void {
    const poses = this.#poses();
    if (!hasChanged && areEqual(poses, this.#lastPoses)) return;
    this.#lastPoses = poses;
    if (meshes.some((mesh) => mesh instanceof SkinnedMesh)) {
      const bones = this.#skeleton.reserve(fits.length / fitLength);
      const count = Math.min(fits.length / fitLength, poses.length / poseLength);
      for (let body = 0; body < count; body++) bodyMatrix(poses, fits, body).toArray(bones, 16 * body);
    }
    for (const mesh of meshes) {
      if (!(mesh instanceof InstancedMesh)) continue;
      const geometry = mesh.geometry as InstancedBufferGeometry;
      const bodies = geometry.getAttribute('bodyIndex').array;
      if (mesh.instanceMatrix.count < bodies.length) {
        mesh.instanceMatrix.dispose();
        mesh.instanceMatrix = new InstancedBufferAttribute(new Float32Array(16 * bodies.length), 16);
      }
      mesh.count = geometry.instanceCount;
      for (let i = 0; i < mesh.count; i++) mesh.setMatrixAt(i, bodyMatrix(poses, fits, bodies[i]));
      mesh.instanceMatrix.needsUpdate = true;
    }
  }

  dispose(): void {
    this.#skeleton.dispose();
  }
}
