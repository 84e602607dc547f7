import { Box3, BoxGeometry, type BufferGeometry, Group, type Material, Matrix4, Object3D, SphereGeometry, Vector3 } from 'three';
import { Body, Instance, type MaterialKind, type MeshData, SpallError, type World } from '../index.js';
import { BodiesGroup, type Model } from './bodies-group.js';
import type { BufferOwner } from './buffer-placer.js';
import { toGeometry } from './geometry.js';
import { type Finish, StockMaterials } from './materials.js';
import { MatrixPlacer } from './matrix-placer.js';
import type { Placer } from './placer.js';
import { VehicleSkins } from './vehicle-skins.js';

export interface WorldViewOptions {
  /** For outer faces: one for everything, or one for each kind of material, such as `{ brick, wood }`. */
  material?: Material | Partial<Record<MaterialKind, Material>>;
  /** For faces made by a cut. */
  interiorMaterial?: Material;
  /** Asked once for each body, and again if it is dented or holed. `null` hides it, and `undefined` leaves it to the view. */
  model?: (body: Body) => Model | null | undefined;
}

/** Bodies that have three.js objects of their own. */
export const drawnElsewhere = new WeakSet<Body>();

const unitBox = new BoxGeometry();
const unitSphere = new SphereGeometry(1, 24, 16);
const unscaled = new Vector3(1, 1, 1);
/** From this many bodies on, a geometry gets a draw call of its own. */
const leastInstances = 8;

interface Drawing {
  model: Model;
  scale: Vector3;
}

/** The renderer's back end, if it can bind the solver's buffer in a vertex shader. */
function sharedBackend({ renderer, device }: World): BufferOwner | undefined {
  const backend = (renderer as { backend?: BufferOwner & { device?: unknown } } | undefined)?.backend;
  const limits = device?.limits as { maxStorageBuffersInVertexStage?: number } | undefined;
  return device && backend?.device === device && (limits?.maxStorageBuffersInVertexStage ?? 2) >= 2 ? backend : undefined;
}

/** Draws all of a world's bodies and vehicles, with about one call for each material. It keeps itself up to date. */
export class WorldView extends Group {
  readonly world: World;
  /** Whether poses go from the solver to the vertex shader without leaving the GPU. */
  readonly sharesBuffer: boolean;
  /** With `sharesBuffer` it has code to load, and draws no bodies until then. */
  readonly ready: Promise<void>;
  /** Takes the place of every body's material. Its shader may read the attribute `bodyIndex`. */
  overrideMaterial: Material | null = null;

  readonly #options: WorldViewOptions;
  readonly #bodies = new BodiesGroup();
  readonly #stock = new StockMaterials();
  readonly #skins: VehicleSkins;
  readonly #drawn = new Map<Body, { meshId: number; bounds: Box3 }>();
  readonly #finishes = new WeakMap<Body, Finish>();
  readonly #instanced = new WeakSet<BufferGeometry>([unitBox, unitSphere]);
  readonly #stops: (() => void)[];
  #placer?: Placer;
  #revision = NaN;
  #hasStepped = true;
  #fading: Body[] = [];
  #isDisposed = false;

  constructor(world: World, options: WorldViewOptions = {}) {
    super();
    if (typeof world?.poses !== 'function') throw new SpallError('expected a World; World.create() must be awaited');
    this.world = world;
    this.#options = options;
    this.castShadow = this.receiveShadow = true;
    this.#skins = new VehicleSkins((mesh) => this.#stock.forGroups(mesh, 'metal', {}));
    this.add(this.#bodies, this.#skins);
    this.#stops = [
      world.on('step', () => (this.#hasStepped = true)),
      world.onFracture(({ body, pieces }) => {
        const finish = this.#finishes.get(body);
        if (finish) this.setMaterial(pieces, finish.material, finish.interiorMaterial);
      }),
    ];

    const backend = sharedBackend(world);
    this.sharesBuffer = !!backend;
    if (!backend) this.#placer = new MatrixPlacer(() => world.poses());
    this.ready = backend
      ? import('./buffer-placer.js').then(({ BufferPlacer }) => void (this.#placer = new BufferPlacer(backend, () => world.gpuPoses()!.buffer)))
      : Promise.resolve();
  }

  /** A list of materials goes by the mesh's `materialIndex`. The pieces that these bodies break into inherit them. */
  setMaterial(target: Body | Instance | readonly Body[], material: Finish['material'], interiorMaterial?: Material): void {
    for (const body of target instanceof Instance ? target.bodies() : [target].flat()) {
      if (!(body instanceof Body) || body.world !== this.world) throw new SpallError("expected a body of the view's world");
      this.#finishes.set(body, { material, interiorMaterial });
      this.redraw(body);
    }
  }

  /** Asks `model` about a body again. */
  redraw(body: Body): void {
    this.#forget(body);
    this.#revision = NaN;
  }

  /** Lets the next frame compile the shaders for bodies that are yet to come, so that the first of them causes no stall. */
  prepare(model: Model | { shape: 'box' | 'sphere'; material: Material }): void {
    if ('geometry' in model) this.#bodies.keepBatches(model, this.#instanced.has(model.geometry));
    else this.#bodies.keepBatches({ geometry: model.shape === 'box' ? unitBox : unitSphere, material: model.material }, true);
  }

  /** Around all that it draws, in the world's coordinates. */
  bounds(): Box3 {
    this.#follow();
    const [all, own, pose] = [new Box3(), new Box3(), new Object3D()];
    for (const [body, { bounds }] of this.#drawn) {
      body.copyPoseTo(pose);
      all.union(own.copy(bounds).applyMatrix4(new Matrix4().compose(pose.position, pose.quaternion, unscaled)));
    }
    return all.union(this.#skins.bounds());
  }

  /** A renderer calls this before it draws. */
  override updateMatrixWorld(force?: boolean): void {
    if (this.world.disposed) this.dispose();
    if (!this.#isDisposed) {
      this.#follow();
      if (this.#placer) this.#bodies.update(this.#placer, this);
    }
    super.updateMatrixWorld(force);
  }

  /** Frees what it made. The world and your materials are left alone. */
  override dispose(): void {
    if (this.#isDisposed) return;
    this.#isDisposed = true;
    for (const stop of this.#stops) stop();
    for (const each of [this.#bodies, this.#skins, this.#placer, this.#stock]) each?.dispose();
    this.#drawn.clear();
    super.dispose();
  }

  #follow(): void {
    const isRevised = this.#revision !== this.world.revision;
    if (isRevised) this.#followBodies();
    if (isRevised || this.#hasStepped) {
      this.#skins.follow(this.world.vehicles(), this);
      for (const body of this.#fading) if (this.#drawn.has(body)) this.#bodies.shrinkBody(body.index, 1);
      // Shrinking works with any material, which fading would not.
      this.#fading = this.world.fading().map(({ body, opacity }) => (this.#bodies.shrinkBody(body.index, Math.max(opacity, 1e-3)), body));
    }
    this.#revision = this.world.revision;
    this.#hasStepped = false;
  }

  #forget(body: Body): void {
    if (this.#drawn.delete(body)) this.#bodies.removeBody(body.index);
  }

  #followBodies(): void {
    const present = new Set(this.world.bodies().filter((body) => !drawnElsewhere.has(body)));
    const meshIdOf = (body: Body): number => (body.hasMesh ? body.meshId : 0);
    for (const [body, { meshId }] of this.#drawn) {
      if (!present.has(body) || meshIdOf(body) !== meshId) this.#forget(body);
    }

    const meshes = new Map<number, [MeshData, BufferGeometry]>();
    const arrivals = [...present].filter((body) => !this.#drawn.has(body)).map((body) => [body, this.#drawingOf(body, meshes)] as const);
    const uses = new Map<BufferGeometry, number>();
    for (const [, drawing] of arrivals) {
      if (drawing) uses.set(drawing.model.geometry, (uses.get(drawing.model.geometry) ?? 0) + 1);
    }
    for (const [body, drawing] of arrivals) {
      const bounds = new Box3();
      this.#drawn.set(body, { meshId: meshIdOf(body), bounds });
      if (!drawing) continue;
      const { model, scale } = drawing;
      if (uses.get(model.geometry)! >= leastInstances) this.#instanced.add(model.geometry);
      this.#bodies.addBody(body.index, model, { scale, centreOfMass: body.centreOfMass }, this.#instanced.has(model.geometry));
      if (!model.geometry.boundingBox) model.geometry.computeBoundingBox();
      bounds.copy(model.geometry.boundingBox!).applyMatrix4(new Matrix4().scale(scale));
    }
  }

  #drawingOf(body: Body, meshes: Map<number, [MeshData, BufferGeometry]>): Drawing | undefined {
    const model = this.#finishes.has(body) ? undefined : this.#options.model?.(body);
    if (model !== undefined) return model ? { model, scale: unscaled } : undefined;

    const { kind } = body.material;
    const { material: usual, interiorMaterial: usualInside } = this.#options;
    const {
      material = usual && ('isMaterial' in usual ? usual : usual[kind]),
      interiorMaterial = usualInside,
    } = this.#finishes.get(body) ?? {};
    const shape = body.hasMesh ? undefined : body.shape();
    if (shape && 'plane' in shape) return undefined;
    if (shape && ('box' in shape || 'sphere' in shape)) {
      const own = (Array.isArray(material) ? [...(material as Material[])] : (material as Material | undefined)) ?? this.#stock.forKind(kind);
      return 'box' in shape
        ? { model: { geometry: unitBox, material: own }, scale: new Vector3(...shape.box) }
        : { model: { geometry: unitSphere, material: [own].flat()[0] }, scale: new Vector3().setScalar(shape.sphere) };
    }
    const { meshId } = body;
    if (!meshes.has(meshId)) {
      const mesh = body.mesh();
      meshes.set(meshId, [mesh, toGeometry(mesh)]);
    }
    const [mesh, geometry] = meshes.get(meshId)!;
    return { model: { geometry, material: this.#stock.forGroups(mesh, kind, { material, interiorMaterial }) }, scale: unscaled };
  }
}
