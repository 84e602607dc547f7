// Places bodies in the vertex shader, straight from the GPU solver's pose buffer. Only WebGPURenderer loads this file.
import type { BufferGeometry, Material } from 'three';
import { Fn, attribute, normalLocal, positionLocal, storage, tangentLocal, uint } from 'three/tsl';
import { Mesh, type Node, type NodeBuilder, StorageBufferAttribute } from 'three/webgpu';
import { type Placer, fitLength, poseLength } from './placer.js';
import { turned } from './turn-node.js';

/** The one part of three.js's internals that Spall leans on: where a back end keeps an attribute's buffer. */
export interface BufferOwner {
  get(attribute: object): { buffer?: Pick<GPUBuffer, 'destroy'> };
}

type PlacedMaterial = Material & { positionNode?: Node<'vec3'> | null };

const nothing = (): undefined => undefined;

// Below the ids of real materials.
let standInId = -1;

export class BufferPlacer implements Placer {
  readonly #backend: BufferOwner;
  readonly #solverBuffer: () => GPUBuffer;
  readonly #poses = storage(new StorageBufferAttribute(poseLength / 4, 4), 'vec4').toReadOnly();
  readonly #fits = storage(new StorageBufferAttribute(fitLength / 4, 4), 'vec4').toReadOnly();
  readonly #placing = this.#makePlacing();
  /** Each follows one of the user's materials, which may be in use elsewhere and so cannot be given a position node. */
  readonly #standIns = new WeakMap<PlacedMaterial, { standIn: Material; own: Node<'vec3'> | null; positionNode: Node<'vec3'> }>();

  constructor(backend: BufferOwner, solverBuffer: () => GPUBuffer) {
    this.#backend = backend;
    this.#solverBuffer = solverBuffer;
  }

  instanced(geometry: BufferGeometry): Mesh {
    return new Mesh(geometry, []);
  }

  merged(geometry: BufferGeometry): Mesh {
    return new Mesh(geometry, []);
  }

  adapt(material: PlacedMaterial): Material {
    const own = material.positionNode ?? null;
    let entry = this.#standIns.get(material);
    if (entry?.own !== own) {
      const standIn = entry?.standIn ?? (Object.create(Object.getPrototypeOf(material) as object, { id: { value: standInId-- } }) as Material);
      this.#standIns.set(material, (entry = { standIn, own, positionNode: own ? this.#makePlacing(own) : this.#placing }));
      // The material now has a list of listeners for the stand-in to share, so that disposing of it frees both.
      material.addEventListener('dispose', nothing);
    }
    return Object.assign(entry.standIn, material, { positionNode: entry.positionNode });
  }

  update(_meshes: readonly Mesh[], fits: Float32Array, hasChanged: boolean): void {
    const buffer = this.#solverBuffer();
    if (this.#backend.get(this.#poses.value).buffer !== buffer) {
      this.#giveBack();
      this.#poses.value = new StorageBufferAttribute(poseLength / 4, 4);
      this.#backend.get(this.#poses.value).buffer = buffer;
    }
    if (this.#fits.value.array !== fits) {
      this.#fits.value.dispose();
      this.#fits.value = new StorageBufferAttribute(fits, 4);
    }
    this.#fits.value.needsUpdate = hasChanged;
  }

  dispose(): void {
    this.#giveBack();
    this.#fits.value.dispose();
  }

  /** three.js destroys the buffer of an attribute that it lets go, and this one is the solver's. */
  #giveBack(): void {
    this.#backend.get(this.#poses.value).buffer = { destroy: nothing };
    this.#poses.value.dispose();
  }

  #makePlacing(own: Node<'vec3'> | null = null): Node<'vec3'> {
    return Fn((builder: NodeBuilder) => {
      const first = uint(attribute<'float'>('bodyIndex', 'float')).mul(2).toVar();
      const centre = this.#poses.element(first).toVar();
      const rotation = this.#poses.element(first.add(1)).toVar();
      const scale = this.#fits.element(first).xyz.toVar();
      const local = (own ?? positionLocal).mul(scale).add(this.#fits.element(first.add(1)).xyz).toVar();
      if (builder.geometry?.hasAttribute('normal')) normalLocal.assign(turned(normalLocal.div(scale).normalize(), rotation));
      if (builder.geometry?.hasAttribute('tangent')) tangentLocal.assign(turned(tangentLocal.mul(scale), rotation));
      return centre.xyz.add(turned(local.mul(centre.w), rotation));
    })();
  }
}
