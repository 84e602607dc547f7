// Draws numbered bodies in as few calls as their materials allow.
import { Box3, type BufferGeometry, Group, type Material, Sphere, Vector3, type Vector3Like } from 'three';
import { type Batch, InstanceBatch, MergedBatch, type Part, layoutOf, partsOf } from './batches.js';
import { type Placer, fitLength } from './placer.js';

/** What to draw for a body, in the body's own frame. A three.js `Mesh` will do. */
export interface Model {
  geometry: BufferGeometry;
  material: Material | Material[];
}

export interface Fit {
  scale: Vector3Like;
  centreOfMass: Vector3Like;
}

export class BodiesGroup extends Group {
  readonly #batches = new Map<string, Batch>();
  readonly #members = new Map<number, { batches: Batch[]; fit: Fit }>();
  #fits = new Float32Array(64 * fitLength);
  #hasChanged = true;

  addBody(index: number, { geometry, material }: Model, fit: Fit, isInstance: boolean): void {
    const batches = partsOf(geometry, material).map((part) => {
      const batch = this.#batchFor(part, isInstance);
      batch.add(index, part);
      return batch;
    });
    this.#members.set(index, { batches, fit });
    if (this.#fits.length <= index * fitLength) {
      const larger = new Float32Array(2 * index * fitLength);
      larger.set(this.#fits);
      this.#fits = larger;
    }
    this.shrinkBody(index, 1);
  }

  removeBody(index: number): void {
    for (const batch of this.#members.get(index)?.batches ?? []) batch.remove(index);
    this.#members.delete(index);
    this.#hasChanged = true;
  }

  /** To a share of its size, about its centre of mass. */
  shrinkBody(index: number, share: number): void {
    const fit = this.#members.get(index)?.fit;
    if (!fit) return;
    const vector = new Vector3();
    vector.copy(fit.scale).multiplyScalar(share).toArray(this.#fits, index * fitLength);
    vector.copy(fit.centreOfMass).multiplyScalar(-share).toArray(this.#fits, index * fitLength + 4);
    this.#hasChanged = true;
  }

  /** Has the batches for such a model drawn from now on, even while they are empty. */
  keepBatches({ geometry, material }: Model, isInstance: boolean): void {
    for (const part of partsOf(geometry, material)) this.#batchFor(part, isInstance).isKept = true;
    this.#hasChanged = true;
  }

  update(placer: Placer, look: { overrideMaterial: Material | null; castShadow: boolean; receiveShadow: boolean }): void {
    for (const [key, batch] of this.#batches) {
      if (batch.isEmpty && !batch.isKept) {
        batch.dispose();
        this.#batches.delete(key);
        continue;
      }
      batch.flush(placer);
      const mesh = batch.mesh!;
      if (!mesh.parent) {
        // three.js cannot know where the vertices end up.
        const unplaced = { frustumCulled: false, boundingSphere: new Sphere(new Vector3(), 0), boundingBox: new Box3(), raycast: () => undefined };
        this.add(Object.assign(mesh, unplaced));
      }
      const { material } = batch.sample;
      mesh.material = placer.adapt(look.overrideMaterial ?? material);
      mesh.castShadow = look.castShadow && !(material.transparent && !material.depthWrite);
      mesh.receiveShadow = look.receiveShadow;
    }
    placer.update([...this.#batches.values()].map((batch) => batch.mesh!), this.#fits, this.#hasChanged);
    this.#hasChanged = false;
  }

  override dispose(): void {
    for (const batch of this.#batches.values()) batch.dispose();
    this.#batches.clear();
    this.#members.clear();
  }

  #batchFor(part: Part, isInstance: boolean): Batch {
    const key = `${part.material.id} ${isInstance ? [part.geometry.id, part.start, part.count].join() : layoutOf(part.geometry)}`;
    if (!this.#batches.has(key)) this.#batches.set(key, isInstance ? new InstanceBatch(part) : new MergedBatch(part));
    return this.#batches.get(key)!;
  }
}
