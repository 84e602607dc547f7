// Meshes, from three.js to Spall and back.
import {
  BufferAttribute, BufferGeometry, type InstancedMesh, type Material, Matrix3, Matrix4, type Mesh, type Object3D, Quaternion, Vector3,
} from 'three';
import { type MeshData, type MeshGroup, type MeshInput, SpallError } from '../index.js';
import { partsOf } from './batches.js';

/** Each attribute's name in Spall and in three.js, and its value where a mesh lacks it. */
const attributes = [
  ['normals', 'normal', [0, 0, 0]],
  ['uvs', 'uv', [0, 0]],
  ['secondUvs', 'uv1', [0, 0]],
  ['tangents', 'tangent', [1, 0, 0, 1]],
  ['colours', 'color', [1, 1, 1, 1]],
] as const;

/** Group i of the geometry has material i, and is `mesh.groups[i]`. */
export function toGeometry(mesh: MeshData): BufferGeometry {
  let geometry = new BufferGeometry().setIndex(new BufferAttribute(mesh.indices, 1));
  geometry.setAttribute('position', new BufferAttribute(mesh.positions, 3));
  for (const [key, name, { length }] of attributes) {
    if (mesh[key]) geometry.setAttribute(name, new BufferAttribute(mesh[key], length));
  }
  mesh.groups.forEach(({ start, count }, i) => geometry.addGroup(start, count, i));
  if (!mesh.normals) (geometry = geometry.toNonIndexed()).computeVertexNormals();
  return geometry;
}

/** An object's place in the world, without its scale. */
export function rigidFrame(object: Object3D): Matrix4 {
  const [position, rotation] = [new Vector3(), new Quaternion()];
  object.updateWorldMatrix(true, false);
  object.matrixWorld.decompose(position, rotation, new Vector3());
  return new Matrix4().compose(position, rotation.normalize(), new Vector3(1, 1, 1));
}

/** Each visible mesh under `object`, and each instance of one, with its way into the object's rigid frame. */
function placedMeshes(object: Object3D): [Mesh, Matrix4][] {
  const intoFrame = rigidFrame(object).invert();
  const found: [Mesh, Matrix4][] = [];
  object.updateMatrixWorld(true);
  const visit = (child: Object3D): void => {
    const mesh = child as InstancedMesh;
    if ('isBatchedMesh' in child) throw new SpallError('a BatchedMesh cannot be cut: give its geometries as ordinary meshes');
    for (let i = 0; mesh.isMesh && mesh.geometry.hasAttribute('position') && i < (mesh.isInstancedMesh ? mesh.count : 1); i++) {
      const instance = new Matrix4();
      if (mesh.isInstancedMesh) mesh.getMatrixAt(i, instance);
      found.push([mesh, instance.premultiply(mesh.matrixWorld).premultiply(intoFrame)]);
    }
    child.children.filter((each) => each.visible).forEach(visit);
  };
  visit(object);
  return found;
}

export interface ReadMesh {
  mesh: Omit<MeshInput, 'groups'> & { positions: number[]; indices: number[]; groups: Required<MeshGroup>[] };
  /** By `materialIndex`. */
  materials: Material[];
}

/**
 * All the meshes of an object as one, for `fracture` or `addDestructible`. It is measured from the object's own
 * position and rotation. Scale, skinning and morphs are applied.
 */
export function readObject(object: Object3D): ReadMesh {
  if (!object?.isObject3D) throw new SpallError('expected a three.js Mesh, or an Object3D with meshes in it');
  const sources = placedMeshes(object);
  const { mesh, materials }: ReadMesh = { mesh: { positions: [], indices: [], groups: [] }, materials: [] };
  const wanted = attributes.filter(([, name]) => sources.some(([source]) => source.geometry.hasAttribute(name)));
  const lists = wanted.map(([key]): number[] => (mesh[key] = []));
  const vector = new Vector3();

  for (const [source, matrix] of sources) {
    const first = mesh.positions.length / 3;
    const { count } = source.geometry.getAttribute('position');
    const isMirrored = matrix.determinant() < 0;
    const posed = new BufferGeometry().setIndex(source.geometry.index).setAttribute('position', new BufferAttribute(new Float32Array(3 * count), 3));
    for (let i = 0; i < count; i++) {
      posed.getAttribute('position').setXYZ(i, ...source.getVertexPosition(i, vector).toArray());
      mesh.positions.push(...vector.applyMatrix4(matrix));
    }
    // A skin's stored normals are those of its rest pose.
    if ('isSkinnedMesh' in source || !source.geometry.hasAttribute('normal')) posed.computeVertexNormals();

    wanted.forEach(([, name, usual], k) => {
      const attribute = posed.attributes[name] ?? source.geometry.attributes[name];
      const turn = name === 'normal' ? new Matrix3().getNormalMatrix(matrix) : name === 'tangent' && new Matrix3().setFromMatrix4(matrix);
      for (let i = 0; i < count; i++) {
        const value = usual.map((each: number, c) => (attribute && c < attribute.itemSize ? attribute.getComponent(i, c) : each));
        if (turn) vector.fromArray(value).applyMatrix3(turn).normalize().toArray(value);
        if (name === 'tangent' && isMirrored) value[3] *= -1;
        lists[k].push(...value);
      }
    });

    for (const { geometry, start, count: corners, material } of partsOf(source.geometry, source.material)) {
      if (!materials.includes(material)) materials.push(material);
      mesh.groups.push({ start: mesh.indices.length, count: corners, materialIndex: materials.indexOf(material) });
      for (let i = 0; i < corners; i++) {
        const corner = start + (isMirrored ? i + 2 - 2 * (i % 3) : i);
        mesh.indices.push(first + (geometry.index?.getX(corner) ?? corner));
      }
    }
  }
  if (mesh.indices.length === 0) throw new SpallError(`${object.name ? `"${object.name}"` : 'the object'} has no triangles`);
  return { mesh, materials };
}
