// Keeps a mesh in step with each part of each vehicle.
import { Box3, type BufferAttribute, type BufferGeometry, Group, type Material, Mesh } from 'three';
import type { MeshData, Vehicle } from '../index.js';
import { toGeometry } from './geometry.js';

/** Copies a dented skin into its geometry, if that has room for exactly its vertices. */
function reshape(geometry: BufferGeometry, { positions, normals, indices }: MeshData): boolean {
  const { position, normal } = geometry.attributes as Record<string, BufferAttribute>;
  if (!normals || position.array.length !== positions.length || geometry.index?.count !== indices.length) return false;
  position.copyArray(positions).needsUpdate = normal.copyArray(normals).needsUpdate = true;
  geometry.boundingBox = geometry.boundingSphere = null;
  return true;
}

export class VehicleSkins extends Group {
  readonly #skins = new Map<string, { mesh: Mesh; meshId: number }>();
  readonly #materialsFor: (mesh: MeshData) => Material[];

  constructor(materialsFor: (mesh: MeshData) => Material[]) {
    super();
    this.#materialsFor = materialsFor;
  }

  follow(vehicles: readonly Vehicle[], { castShadow, receiveShadow }: { castShadow: boolean; receiveShadow: boolean }): void {
    const skins = new Map(vehicles.flatMap((vehicle) => vehicle.skins().map((skin) => [`${vehicle.id} ${skin.part}`, skin])));
    for (const key of this.#skins.keys()) if (!skins.has(key)) this.#drop(key);
    for (const [key, skin] of skins) {
      const { mesh = new Mesh(), meshId } = this.#skins.get(key) ?? {};
      const shape = meshId === skin.meshId ? undefined : skin.mesh();
      if (shape && (!mesh.parent || !reshape(mesh.geometry, shape))) {
        mesh.geometry.dispose();
        this.add(Object.assign(mesh, { geometry: toGeometry(shape), material: this.#materialsFor(shape) }));
      }
      const { x, y, z, w } = skin.rotation;
      mesh.position.copy(skin.position);
      mesh.quaternion.set(x, y, z, w);
      this.#skins.set(key, { mesh: Object.assign(mesh, { castShadow, receiveShadow }), meshId: skin.meshId });
    }
  }

  bounds(): Box3 {
    const all = new Box3();
    for (const { mesh } of this.#skins.values()) {
      mesh.updateMatrix();
      all.union(new Box3().setFromBufferAttribute(mesh.geometry.attributes.position as BufferAttribute).applyMatrix4(mesh.matrix));
    }
    return all;
  }

  override dispose(): void {
    for (const key of this.#skins.keys()) this.#drop(key);
  }

  #drop(key: string): void {
    const { mesh } = this.#skins.get(key)!;
    mesh.removeFromParent().geometry.dispose();
    mesh.dispose();
    this.#skins.delete(key);
  }
}
