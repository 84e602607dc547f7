// Loads and plays what `spall run --vat` writes. It needs no engine.
import {
  Box3, BufferAttribute, DataTexture, FloatType, Group, type Material, Mesh, MeshDepthMaterial, MeshDistanceMaterial, type Object3D, RGBAFormat, Sphere,
  Texture, Vector3,
} from 'three';
import { SpallError, messageOf } from '../error.js';
import { readBytes } from '../host.js';
import { type GltfLoader, plainLoader } from './gltf-loader.js';
import { type VatInputs, addVatShader } from './vat-shader.js';

export interface VertexAnimationOptions {
  /** The renderer that will draw it. Without one, that is taken to be a `WebGLRenderer`. */
  renderer?: object;
  /** A `GLTFLoader`, if the mesh has been compressed or has KTX2 textures. */
  loader?: GltfLoader;
}

interface Description {
  version: number;
  mesh: string;
  position: string;
  rotation: string;
  piece_count: number;
  frame_count: number;
  frame_rate: number;
  bounds: { min: number[]; max: number[] };
  names: string[];
}

async function readTexture(bytes: Uint8Array<ArrayBuffer>, texels: number): Promise<DataTexture> {
  const { EXRLoader } = await import('three/addons/loaders/EXRLoader.js');
  const { data, width, height } = new EXRLoader().setDataType(FloatType).parse(bytes.buffer) as { data: Float32Array; width: number; height: number };
  if (!(data.length >= 4 * texels)) throw new Error('a texture is too small for its pieces and frames');
  // The loader gives the last row first.
  const rows = new Float32Array(data.length);
  for (let row = 0; row < height; row++) rows.set(data.subarray(4 * width * row, 4 * width * (row + 1)), 4 * width * (height - 1 - row));
  return Object.assign(new DataTexture(rows, width, height, RGBAFormat, FloatType), { needsUpdate: true });
}

/** A baked shot that plays in the vertex shader, with one draw call for each material. */
export class VertexAnimation extends Group {
  /** In seconds. */
  readonly duration: number;
  readonly frameRate: number;
  /** Of the pieces, in the order of their texels. */
  readonly names: readonly string[];
  /** Holds a `Points` for each of "breaks", "hits" and "dust" that the shot has. It is not drawn. */
  readonly points: Object3D;
  readonly #inputs: VatInputs;
  readonly #lastFrame: number;
  readonly #addShader: typeof addVatShader;
  readonly #adapted = new WeakSet<Material>();
  readonly #owned = new Set<{ dispose(): void }>();
  #time = 0;

  /** `folder` is a URL, or in Node a path. */
  static async load(folder: string | URL, { renderer, loader }: VertexAnimationOptions = {}): Promise<VertexAnimation> {
    const withSlash = String(folder).replace(/\/?$/, '/');
    const read = (name: string) => readBytes(folder instanceof URL ? new URL(name, withSlash) : withSlash + name);
    try {
      const about = JSON.parse(new TextDecoder().decode(await read('vat.json'))) as Description;
      if (about.version !== 1) throw new Error(`vat.json has version ${about.version}, and this release reads version 1`);
      const [gltf, position, rotation] = await Promise.all([
        read(about.mesh).then(async ({ buffer }) => (loader ?? (await plainLoader())).parseAsync(buffer, '')),
        ...[about.position, about.rotation].map(async (name) => readTexture(await read(name), about.piece_count * about.frame_count)),
      ]);
      const addShader = renderer && 'isWebGPURenderer' in renderer ? (await import('./vat-nodes.js')).addVatNodes : addVatShader;
      return new VertexAnimation(about, gltf.scenes, { position, rotation, pieceCount: about.piece_count, frames: new Vector3() }, addShader);
    } catch (cause) {
      throw cause instanceof SpallError ? cause : new SpallError(`cannot load ${String(folder)}: ${messageOf(cause)}`, 'bad-input', { cause });
    }
  }

  private constructor(about: Description, [scene, points]: Object3D[], inputs: VatInputs, addShader: typeof addVatShader) {
    super();
    this.frameRate = about.frame_rate;
    this.#lastFrame = about.frame_count - 1;
    this.duration = this.#lastFrame / this.frameRate;
    this.names = about.names;
    this.points = points ?? new Group();
    this.#inputs = inputs;
    this.#addShader = addShader;
    const shadows = { customDepthMaterial: this.adapt(new MeshDepthMaterial()), customDistanceMaterial: this.adapt(new MeshDistanceMaterial()) };
    const own = (...things: { dispose(): void }[]): void => things.forEach((thing) => this.#owned.add(thing));
    own(inputs.position, inputs.rotation, shadows.customDepthMaterial, shadows.customDistanceMaterial);

    const bounds = new Box3(new Vector3().fromArray(about.bounds.min), new Vector3().fromArray(about.bounds.max));
    for (const mesh of scene.getObjectsByProperty('isMesh', true) as Mesh[]) {
      const { geometry } = mesh, material = mesh.material as Material, numbers = geometry.getAttribute('uv2');
      geometry.setAttribute('vatPiece', new BufferAttribute(Float32Array.from({ length: numbers.count }, (_, i) => numbers.getX(i)), 1)).deleteAttribute('uv2');
      // Culling must allow for wherever the pieces go.
      geometry.boundingBox = bounds;
      geometry.boundingSphere = bounds.getBoundingSphere(new Sphere());
      own(geometry, this.adapt(material), ...Object.values(material).filter((value): value is Texture => value instanceof Texture));
      this.add(Object.assign(mesh, shadows, { castShadow: true, receiveShadow: true }));
    }
  }

  /** The moment that is drawn, in seconds. Beyond either end, that end shows. */
  get time(): number {
    return this.#time;
  }

  set time(seconds: number) {
    if (typeof seconds !== 'number' || Number.isNaN(seconds)) throw new SpallError('time must be a number of seconds');
    this.#time = seconds;
    const frame = Math.min(Math.max(seconds * this.frameRate, 0), this.#lastFrame);
    // A time that is meant to be a frame's may fall just short of it.
    const before = Math.floor(frame + 1e-6);
    this.#inputs.frames.set(before, Math.min(before + 1, this.#lastFrame), Math.max(frame - before, 0));
  }

  /** Changes a material of your own so that it plays this animation, on any of its meshes. Returns it. */
  adapt<T extends Material>(material: T): T {
    if (!this.#adapted.has(material)) this.#addShader(material, this.#inputs);
    this.#adapted.add(material);
    material.needsUpdate = true;
    return material;
  }

  /** Frees all that it loaded, and leaves your own materials. */
  override dispose(): void {
    for (const thing of this.#owned) thing.dispose();
    this.removeFromParent();
    super.dispose();
  }
}
