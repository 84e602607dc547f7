// One draw call for many bodies: copies of one geometry as instances, and different geometries in one buffer.
import {
  BufferAttribute, BufferGeometry, InstancedBufferAttribute, InstancedBufferGeometry, InterleavedBuffer,
  InterleavedBufferAttribute, type Material, type Mesh,
} from 'three';
import type { Placer } from './placer.js';

/** The triangles of a geometry that have one material. */
export interface Part {
  geometry: BufferGeometry;
  start: number;
  count: number;
  material: Material;
}

export function partsOf(geometry: BufferGeometry, material: Material | Material[]): Part[] {
  const { start, count } = geometry.drawRange;
  const end = Math.min(start + count, (geometry.index ?? geometry.getAttribute('position')).count);
  const groups = Array.isArray(material) ? geometry.groups : [{ start, count, materialIndex: 0 }];
  return groups.flatMap((group) => {
    const own = Array.isArray(material) ? material[group.materialIndex ?? 0] : material;
    const first = Math.max(group.start, start);
    const length = Math.min(group.start + group.count, end) - first;
    return own && length >= 3 ? [{ geometry, start: first, count: length - (length % 3), material: own }] : [];
  });
}

export abstract class Batch {
  mesh?: Mesh;
  /** Keeps it, and so its shaders, while it is empty. */
  isKept = false;
  readonly sample: Part;

  constructor(sample: Part) {
    this.sample = sample;
  }

  abstract get isEmpty(): boolean;
  abstract add(body: number, part: Part): void;
  abstract remove(body: number): void;
  /** Brings `mesh` up to date. */
  abstract flush(placer: Placer): void;

  dispose(): void {
    this.mesh?.removeFromParent().geometry.dispose();
    this.mesh?.dispose();
  }

  /** The mesh stays when it needs more room, since a renderer frees shaders with their last mesh. */
  protected use(geometry: BufferGeometry, makeMesh: () => Mesh): void {
    this.mesh?.geometry.dispose();
    this.mesh ??= makeMesh();
    this.mesh.geometry = geometry;
  }
}

export class InstanceBatch extends Batch {
  readonly #bodies = new Set<number>();
  #hasChanged = false;

  get isEmpty(): boolean {
    return this.#bodies.size === 0;
  }

  add(body: number): void {
    this.#bodies.add(body);
    this.#hasChanged = true;
  }

  remove(body: number): void {
    this.#hasChanged = this.#bodies.delete(body) || this.#hasChanged;
  }

  flush(placer: Placer): void {
    const count = this.#bodies.size;
    if (!this.mesh || this.mesh.geometry.getAttribute('bodyIndex').count < count) {
      const geometry = new InstancedBufferGeometry().copy(this.sample.geometry as InstancedBufferGeometry);
      geometry.setDrawRange(this.sample.start, this.sample.count);
      geometry.setAttribute('bodyIndex', new InstancedBufferAttribute(new Float32Array(Math.max(32, Math.ceil(1.5 * count))), 1));
      this.use(geometry, () => placer.instanced(geometry));
    } else if (!this.#hasChanged) return;
    const geometry = this.mesh!.geometry as InstancedBufferGeometry;
    const indices = geometry.getAttribute('bodyIndex');
    indices.array.set([...this.#bodies]);
    indices.needsUpdate = true;
    geometry.instanceCount = count;
    this.#hasChanged = false;
  }
}

/** After a vertex's own attributes come four bone numbers, of which the first is its body, and their weights. */
const boneFloats = 8;

function attributesOf(geometry: BufferGeometry): [string, number][] {
  const own = Object.entries(geometry.attributes).filter(([name]) => !/^(skinIndex|skinWeight|bodyIndex)$/.test(name));
  return own.map(([name, { itemSize }]): [string, number] => [name, itemSize]).sort();
}

/** Geometries can share a MergedBatch if this is the same. */
export const layoutOf = (geometry: BufferGeometry): string => attributesOf(geometry).join();

interface Packed {
  vertices: Float32Array;
  indices: Uint32Array;
  /** Its place in the batch's index buffer, once it has one. */
  firstIndex?: number;
}

/** Additions are appended and removals are blanked, until the buffers are full and are built anew. */
export class MergedBatch extends Batch {
  readonly #attributes: [string, number][];
  readonly #stride: number;
  readonly #members = new Map<number, Packed[]>();
  readonly #waiting = new Set<Packed>();
  #vertices = new InterleavedBuffer(new Float32Array(), 1);
  #indices = new BufferAttribute(new Uint32Array(), 1);
  #usedFloats = 0;
  #usedIndices = 0;

  constructor(sample: Part) {
    super(sample);
    this.#attributes = attributesOf(sample.geometry);
    this.#stride = this.#attributes.reduce((sum, [, size]) => sum + size, boneFloats);
  }

  get isEmpty(): boolean {
    return this.#members.size === 0;
  }

  add(body: number, part: Part): void {
    const packed = this.#pack(body, part);
    this.#members.set(body, [...(this.#members.get(body) ?? []), packed]);
    this.#waiting.add(packed);
  }

  remove(body: number): void {
    for (const packed of this.#members.get(body) ?? []) {
      if (this.#waiting.delete(packed)) continue;
      this.#indices.array.fill(0, packed.firstIndex, packed.firstIndex! + packed.indices.length);
      this.#indices.addUpdateRange(packed.firstIndex!, packed.indices.length);
      this.#indices.needsUpdate = true;
    }
    this.#members.delete(body);
  }

  flush(placer: Placer): void {
    if (this.mesh && this.#waiting.size === 0) return;
    const [floats, indices] = this.#roomWanted();
    if (!this.mesh || this.#usedFloats + floats > this.#vertices.array.length || this.#usedIndices + indices > this.#indices.count) {
      this.#startAgain(placer);
    }
    const [firstFloat, firstIndex] = [this.#usedFloats, this.#usedIndices];
    for (const packed of this.#waiting) {
      const firstVertex = this.#usedFloats / this.#stride;
      packed.firstIndex = this.#usedIndices;
      this.#vertices.array.set(packed.vertices, this.#usedFloats);
      for (const index of packed.indices) this.#indices.array[this.#usedIndices++] = firstVertex + index;
      this.#usedFloats += packed.vertices.length;
    }
    this.#waiting.clear();
    this.#vertices.addUpdateRange(firstFloat, this.#usedFloats - firstFloat);
    this.#indices.addUpdateRange(firstIndex, this.#usedIndices - firstIndex);
    this.#vertices.needsUpdate = this.#indices.needsUpdate = true;
    // An empty batch draws one blank triangle, since some drivers compile a shader only as it first draws.
    this.mesh!.geometry.setDrawRange(0, Math.max(this.#usedIndices, 3));
  }

  #roomWanted(): [floats: number, indices: number] {
    const waiting = [...this.#waiting];
    return [waiting.reduce((sum, each) => sum + each.vertices.length, 0), waiting.reduce((sum, each) => sum + each.indices.length, 0)];
  }

  #startAgain(placer: Placer): void {
    for (const packed of [...this.#members.values()].flat()) this.#waiting.add(packed);
    const [floats, indices] = this.#roomWanted();
    this.#vertices = new InterleavedBuffer(new Float32Array(this.#stride * Math.ceil((1.5 * floats) / this.#stride + 256)), this.#stride);
    this.#indices = new BufferAttribute(new Uint32Array(Math.ceil(1.5 * indices + 768)), 1);
    this.#usedFloats = this.#usedIndices = 0;

    const geometry = new BufferGeometry().setIndex(this.#indices);
    let offset = 0;
    for (const [name, size] of [...this.#attributes, ['skinIndex', 4], ['skinWeight', 4]] as const) {
      geometry.setAttribute(name, new InterleavedBufferAttribute(this.#vertices, size, offset));
      offset += size;
    }
    geometry.setAttribute('bodyIndex', new InterleavedBufferAttribute(this.#vertices, 1, this.#stride - boneFloats));
    this.use(geometry, () => placer.merged(geometry));
  }

  #pack(body: number, { geometry, start, count }: Part): Packed {
    const numbers = new Map<number, number>();
    const indices = new Uint32Array(count).map((_, i) => {
      const source = geometry.index ? geometry.index.getX(start + i) : start + i;
      if (!numbers.has(source)) numbers.set(source, numbers.size);
      return numbers.get(source)!;
    });
    const vertices = new Float32Array(numbers.size * this.#stride);
    const attributes = this.#attributes.map(([name]) => geometry.getAttribute(name));
    let at = 0;
    for (const source of numbers.keys()) {
      for (const attribute of attributes) {
        for (let i = 0; i < attribute.itemSize; i++) vertices[at++] = attribute.getComponent(source, i);
      }
      vertices[at] = body;
      vertices[at + 4] = 1;
      at += boneFloats;
    }
    return { vertices, indices };
  }
}
