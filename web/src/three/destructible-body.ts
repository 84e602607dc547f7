import { Box3, Group, type Material, Matrix4, Mesh, Object3D, Quaternion, Vector3, type Vector3Like } from 'three';
import {
  type Asset, type Body, type DestructibleOptions, type Fill, type FractureOptions, IntegrityGraph, type IntegrityOptions, type MaterialLike,
  type MeshData, type Pattern, type ShapeData, SpallError, type Vec3Like, type World, fracture, fractureAsync, init,
} from '../index.js';
import { adapted, fractureQuietly } from '../asset.js';
import { components } from '../math.js';
import { warn } from '../warnings.js';
import type { Model } from './bodies-group.js';
import { type ReadMesh, readObject, rigidFrame, toGeometry } from './geometry.js';
import type { GltfLoader } from './gltf-loader.js';
import { type GltfSource, loadGltf } from './load-gltf.js';
import { StockMaterials } from './materials.js';
import { type WorldView, drawnElsewhere } from './world-view.js';

export interface DestructibleBodyOptions {
  /** By default `radial` about the impact, or `uniform` if it is cut ahead of one. */
  pattern?: Pattern;
  /** Counts cells; 100 by default. A world that cuts on impact makes fewer after a gentle hit. */
  fragmentCount?: number;
  /** What it is made of; stone by default. */
  material?: MaterialLike;
  /** For faces made by a cut. By default it suits `material`. */
  interiorMaterial?: Material;
  seed?: number;
  fill?: Fill;
  thickness?: number;
  /** Simulates it. Without one, the fragments are yours to move. */
  world?: World;
  /** Draws its fragments in the view's batches, and makes no mesh for each. It implies the view's world. */
  view?: WorldView;
  /** It stays where it is until it breaks. If it is cut ahead, its lowest fragments stay for good. */
  fixed?: boolean;
  /** How many times over a world can cut it on impact. */
  depth?: DestructibleOptions['depth'];
  /** The rule by which hits wear its bonds without a world. In a world, it takes the place of true loads. */
  integrity?: IntegrityOptions;
  /** Pieces that were cut earlier from the same mesh, at the same scale. */
  asset?: Asset;
}

/** In world coordinates. */
export interface Impact {
  point: Vec3Like;
  /** The strength of the blow, as an impulse in N·s. */
  force: number;
  /** By default, towards the object's middle. */
  direction?: Vec3Like;
}

/** Its origin is its centre of mass. */
export interface Fragment extends Mesh {
  mass: number;
  /** One convex hull or a few, in the fragment's frame. */
  shape(): ShapeData;
  /** In a world. */
  body?: Body;
}

const optionNames = ['pattern', 'fragmentCount', 'material', 'interiorMaterial', 'seed', 'fill', 'thickness', 'world', 'view', 'fixed', 'depth', 'integrity', 'asset'];

const vector = (value: Vec3Like, name: string): Vector3 => new Vector3().fromArray(components(value, name));
const poseOf = (frame: Matrix4) => ({ position: new Vector3().setFromMatrixPosition(frame), rotation: new Quaternion().setFromRotationMatrix(frame) });

const scratch = new Object3D();

function frameOf(body: Body): Matrix4 {
  body.copyPoseTo(scratch);
  scratch.updateMatrix();
  return scratch.matrix.clone();
}

/** Whether its pieces move as one until a bond breaks. */
function isRigidWhole({ pieces, bonds }: Asset): boolean {
  const leaders = pieces.map((_, i) => i);
  const leader = (i: number): number => {
    while (leaders[i] !== i) i = leaders[i] = leaders[leaders[i]];
    return i;
  };
  for (const { a, b } of bonds) leaders[leader(a)] = leader(b);
  return pieces.every((piece, i) => leader(i) === leader(0) && piece.material.yieldStrength === undefined);
}

function warnOfIdleOptions(options: DestructibleBodyOptions): void {
  const warnOf = (names: (keyof DestructibleBodyOptions)[], why: string): void => {
    for (const name of names) if (options[name] !== undefined) warn(`${name}: has no effect: ${why}`);
  };
  if (options.asset) warnOf(['pattern', 'fragmentCount', 'seed', 'fill', 'thickness', 'depth'], 'the model is already fractured, so it is not cut again');
  else if (!options.world && !options.view) warnOf(['depth'], 'only a world cuts fragments again');
}

/** Makes any mesh, or group of meshes, breakable. It stands in the scene in the mesh's place, and holds the mesh. */
export class DestructibleBody extends Group {
  readonly mesh: Object3D;
  readonly world?: World;
  /** Resolves once the engine has loaded. With a world, it already has. */
  readonly ready: Promise<void>;

  readonly #options: DestructibleBodyOptions;
  readonly #source: ReadMesh;
  readonly #bounds: Box3;
  readonly #stock = new StockMaterials();
  /** Every body of its own in the world, and once it is broken, that body's mesh. */
  readonly #bodies = new Map<Body, Fragment | undefined>();
  readonly #stops: (() => void)[] = [];
  /** The nodes of a fractured GLB, by piece. */
  readonly #nodes: Object3D[] = [];
  /** While it is whole, the body that the mesh follows, and the mesh's matrix in that body's frame. */
  #leader?: { body: Body; offset: Matrix4 };
  #asset?: Asset;
  #graph?: IntegrityGraph;
  #fragments: Fragment[] = [];
  #isBroken = false;
  #isDisposed = false;

  constructor(mesh: Object3D, options: DestructibleBodyOptions = {}) {
    super();
    const unknown = Object.keys(options).find((name) => !optionNames.includes(name));
    if (unknown) throw new SpallError(`there is no option "${unknown}"; there are ${optionNames.join(', ')}`);
    if (Object(options.material).isMaterial) {
      throw new SpallError("material says what it is made of, such as 'glass'; the mesh keeps its own three.js materials");
    }
    const { fragmentCount = 100 } = options;
    if (!Number.isInteger(fragmentCount) || fragmentCount < 1) throw new SpallError(`fragmentCount must be a whole number from 1 up, not ${fragmentCount}`);
    this.#source = readObject(mesh);
    this.#bounds = new Box3().setFromArray(this.#source.mesh.positions);
    this.#options = { ...options, fragmentCount };
    this.mesh = mesh;
    this.world = options.world ?? options.view?.world;
    this.ready = init();

    if (options.asset) {
      mesh.traverse((node) => Number.isInteger(node.userData.piece) && (this.#nodes[node.userData.piece as number] = node));
      this.#useAsset(options.fixed || options.material ? this.#adapted(options.asset, options.material) : options.asset);
    } else if (this.world) {
      const { pattern, material, fill, thickness, fixed, depth, seed } = options;
      const settings = { pattern, material, fill, thickness, fixed, depth, maxPieces: fragmentCount, flaws: { seed } };
      this.#lead([this.world.addDestructible({ mesh: this.#source.mesh, ...poseOf(rigidFrame(mesh)), ...settings })]);
    }
    if (this.world) this.#listen(this.world);
    warnOfIdleOptions(options);

    const standIn = (): void => {
      if (mesh.parent === this) return;
      mesh.parent?.add(this);
      if (this.#isBroken) mesh.removeFromParent();
      else this.add(mesh);
    };
    mesh.addEventListener('added', standIn);
    this.#stops.push(() => mesh.removeEventListener('added', standIn));
    standIn();
  }

  /**
   * Loads a GLB with its materials. If `spall fracture` or `Asset.toGlb` wrote it, nothing is cut. For Draco, meshopt or
   * KTX2, give a `loader` that has the decoders.
   */
  static async load(source: GltfSource, options: DestructibleBodyOptions & { position?: Vec3Like; loader?: GltfLoader } = {}): Promise<DestructibleBody> {
    const { position = [0, 0, 0], loader, ...rest } = options;
    const place = vector(position, 'position');
    const { scene, asset } = await loadGltf(source, loader);
    scene.position.copy(place);
    return new DestructibleBody(scene, { ...rest, asset: asset ?? rest.asset });
  }

  /** Empty while it is whole, and with a `view`. */
  get fragments(): readonly Fragment[] {
    return this.#fragments;
  }
  /** What it consists of in its world. */
  get bodies(): Body[] {
    return [...this.#bodies.keys()].filter((body) => body.exists);
  }
  /** Its pieces and bonds, once it has been cut by `preFracture`, or by an impact without a world. */
  get asset(): Asset | undefined {
    return this.#asset;
  }
  get isBroken(): boolean {
    return this.#isBroken;
  }

  /** Cuts it into bonded pieces ahead of any hit, by default in a worker. `point` and `direction` place the pattern. */
  async preFracture({ worker = true, point, direction }: { worker?: boolean } & Partial<Omit<Impact, 'force'>> = {}): Promise<this> {
    const isWanted = (): boolean => !this.#asset && !this.#isBroken && !this.#isDisposed && this.#leader?.body.exists !== false;
    if (!isWanted()) return this;
    const options = this.#cutting(point && vector(point, 'point'), direction && vector(direction, 'direction'));
    await this.ready;
    const asset = worker ? await fractureAsync(this.#source.mesh, options) : fracture(this.#source.mesh, options);
    if (isWanted()) this.#useAsset(this.#adapted(asset));
    asset.dispose();
    return this;
  }

  /**
   * Strikes it, and returns the fragments that came loose. In a world, bonds give way during the next step instead,
   * so only fragments that were cut by this blow are returned.
   */
  applyImpact({ point, force, direction }: Impact): Fragment[] {
    if (this.#isDisposed) throw new SpallError('the DestructibleBody has been disposed');
    if (!(force >= 0 && force < Infinity)) throw new SpallError(`force must be a finite number from 0 up, not ${force}`);
    const place = vector(point, 'point');
    const along = direction ? vector(direction, 'direction') : this.#bounds.getCenter(new Vector3()).applyMatrix4(this.#frame()).sub(place);
    if (direction && along.length() === 0) throw new SpallError('direction must not be zero');
    if (along.length() === 0) along.set(0, -1, 0);
    return this.world ? this.#strikeInWorld(this.world, place, along.setLength(force)) : this.#strikeAlone(place, along, force);
  }

  /** A renderer calls this before it draws. */
  override updateMatrixWorld(force?: boolean): void {
    if (this.world && !this.world.disposed) this.#followWorld();
    super.updateMatrixWorld(force);
  }

  /** Takes it out of its world and its scene, and frees what it made. The mesh's geometry and materials are left alone. */
  override dispose(): void {
    this.#isDisposed = true;
    for (const stop of this.#stops.splice(0)) stop();
    for (const body of this.bodies) body.remove();
    for (const fragment of this.#fragments) this.#discard(fragment);
    for (const each of [this.#stock, this.#graph, this.#asset === this.#options.asset ? undefined : this.#asset]) each?.dispose();
    this.#bodies.clear();
    this.#leader = undefined;
    this.clear().removeFromParent();
    super.dispose();
  }

  /** Where the mesh is now, or last was. */
  #frame(): Matrix4 {
    if (this.world) this.#followWorld();
    if (!this.#isBroken) return rigidFrame(this.mesh);
    const ghost = new Object3D().copy(this.mesh, false);
    ghost.parent = this;
    return rigidFrame(ghost);
  }

  #cutting(point?: Vector3, direction?: Vector3): FractureOptions {
    const { fragmentCount: pieces = 1, pattern = point ? 'radial' : 'uniform', material, seed, fill, thickness } = this.#options;
    const inwards = this.#frame().invert();
    return {
      pieces, pattern, material, seed, fill, thickness,
      impact: point?.clone().applyMatrix4(inwards),
      direction: direction?.clone().transformDirection(inwards),
    };
  }

  #adapted(asset: Asset, material?: MaterialLike): Asset {
    return adapted(asset, { material, fixed: this.#options.fixed, rotation: poseOf(this.#frame()).rotation });
  }

  #useAsset(asset: Asset): void {
    const frame = this.#frame();
    if (this.#nodes.length > 0 && this.mesh.getWorldScale(new Vector3()).subScalar(1).length() > 1e-6) {
      throw new SpallError('a fractured GLB cannot be scaled, since its hulls and bonds have a size');
    }
    if (this.world) {
      const whole = this.#leader?.body;
      const { position, rotation } = poseOf(frame);
      const { velocity, angularVelocity } = whole ?? { velocity: new Vector3(), angularVelocity: new Vector3() };
      const arm = new Vector3().copy(whole?.centreOfMass ?? new Vector3()).applyQuaternion(rotation);
      const motion = { velocity: arm.cross(angularVelocity).add(velocity), angularVelocity };
      const bodies = this.world.add(asset, { position, rotation, ...motion, integrity: this.#options.integrity }).bodies();
      whole?.remove();
      this.#lead(bodies);
    }
    this.#asset = asset;
    if (this.world && (this.#nodes.length > 0 || !isRigidWhole(asset))) this.#showBodies();
  }

  #lead(bodies: Body[]): void {
    this.#bodies.clear();
    for (const body of bodies) this.#claim(body);
    this.#leader = { body: bodies[0], offset: frameOf(bodies[0]).invert().multiply(this.mesh.matrixWorld) };
  }

  #claim(body: Body): void {
    this.#bodies.set(body, undefined);
    drawnElsewhere.add(body);
  }

  #listen(world: World): void {
    this.#stops.push(
      world.onBreak(({ a, joint }) => !joint && !this.#isBroken && this.#bodies.has(a) && this.#showBodies()),
      world.onFracture(({ body, pieces }) => this.#bodies.has(body) && this.#replace(body, pieces)),
      world.on('dent', ({ body }) => this.#bodies.has(body) && this.#replace(body, [body])),
      world.on('remove', (body) => this.#bodies.has(body) && this.#replace(body, [])),
    );
  }

  #replace(body: Body, successors: Body[]): Fragment[] {
    const fragment = this.#bodies.get(body);
    if (fragment) this.#discard(fragment);
    this.#bodies.delete(body);
    for (const successor of successors) this.#claim(successor);
    return this.#showBodies(this.#isBroken ? successors : undefined);
  }

  #showBodies(bodies = [...this.#bodies.keys()]): Fragment[] {
    const { view, interiorMaterial } = this.#options;
    const isBatched = view && this.#nodes.length === 0;
    const made = bodies.flatMap((body, piece) => {
      if (!body.exists) return [];
      if (isBatched) return (drawnElsewhere.delete(body), view.setMaterial(body, this.#source.materials, interiorMaterial), []);
      const fragment = this.#makeFragment(piece, body, { body });
      this.#bodies.set(body, fragment);
      return [fragment];
    });
    this.#takeMeshAway();
    this.#followWorld();
    return made;
  }

  #takeMeshAway(): void {
    this.#isBroken = true;
    this.#leader = undefined;
    this.remove(this.mesh);
  }

  #makeFragment(piece: number, source: Body | Asset['pieces'][number], extras: object = {}): Fragment {
    const { geometry, material } = piece in this.#nodes ? modelOf(this.#nodes[piece]) : this.#dress(source.mesh(), source);
    const fragment = Object.assign(new Mesh(geometry, material), { mass: source.mass, shape: () => source.shape(), ...extras });
    this.mesh.traverse(({ castShadow, receiveShadow }) => {
      fragment.castShadow ||= castShadow;
      fragment.receiveShadow ||= receiveShadow;
    });
    fragment.layers.mask = this.mesh.layers.mask;
    this.#fragments = [...this.#fragments, fragment];
    this.add(fragment);
    return fragment;
  }

  #dress(mesh: MeshData, { material: { kind } }: Pick<Body, 'material'>): Model {
    const finish = { material: this.#source.materials, interiorMaterial: this.#options.interiorMaterial };
    return { geometry: toGeometry(mesh), material: this.#stock.forGroups(mesh, kind, finish) };
  }

  #discard(fragment: Fragment): void {
    fragment.removeFromParent().geometry.dispose();
    fragment.dispose();
    this.#fragments = this.#fragments.filter((each) => each !== fragment);
  }

  #followWorld(): void {
    this.updateWorldMatrix(true, false);
    const inwards = this.matrixWorld.clone().invert();
    if (this.#leader?.body.exists) place(this.mesh, frameOf(this.#leader.body).multiply(this.#leader.offset).premultiply(inwards));
    for (const fragment of this.#fragments) {
      fragment.visible = fragment.body!.exists;
      if (fragment.visible) place(fragment, frameOf(fragment.body!).premultiply(inwards));
    }
  }

  #strikeInWorld(world: World, point: Vector3, impulse: Vector3): Fragment[] {
    const { bodies } = this;
    const touched = bodies.length > 1 ? world.overlap({ sphere: 0.01 * this.#bounds.min.distanceTo(this.#bounds.max), position: point }) : [];
    const near = touched.filter((body) => this.#bodies.has(body));
    const candidates = near.length > 0 ? near : bodies;
    const struck = candidates[nearest(point, candidates.map((body) => body.position))] as Body | undefined;
    if (!struck) return [];
    const before = new Set(this.#asset ? [] : world.bodies());
    struck.applyImpact(impulse, point);
    return struck.exists ? [] : this.#replace(struck, world.bodies().filter((body) => !before.has(body)));
  }

  #strikeAlone(point: Vector3, direction: Vector3, force: number): Fragment[] {
    if (!this.#asset) {
      // A blow has a point and a direction whether or not the pattern uses them, so there is nothing to warn of.
      const cut = fractureQuietly(this.#source.mesh, this.#cutting(point, direction));
      this.#asset = this.#adapted(cut);
      cut.dispose();
    }
    const { pieces } = this.#asset;
    const frame = this.#frame();
    const centres = pieces.map(({ position }, i) => this.#fragments[i]?.getWorldPosition(new Vector3()) ?? new Vector3().copy(position).applyMatrix4(frame));
    const { brokenBonds, fallen } = (this.#graph ??= new IntegrityGraph(this.#asset, this.#options.integrity)).hit(nearest(point, centres), force);
    if (brokenBonds.length > 0 && !this.#isBroken) {
      frame.premultiply(this.matrixWorld.clone().invert());
      pieces.forEach((piece, i) => {
        const { x, y, z, w } = piece.rotation;
        const pose = new Matrix4().makeRotationFromQuaternion(new Quaternion(x, y, z, w)).setPosition(new Vector3().copy(piece.position));
        place(this.#makeFragment(i, piece), pose.premultiply(frame));
      });
      this.#takeMeshAway();
    }
    return fallen.flat().map((piece) => this.#fragments[piece]);
  }
}

function place(object: Object3D, matrix: Matrix4): void {
  object.matrix.copy(matrix).decompose(object.position, object.quaternion, object.scale);
  object.matrixWorldNeedsUpdate = true;
}

function nearest(point: Vector3, places: readonly Vector3Like[]): number {
  return places.reduce((best, each, i) => (point.distanceToSquared(each) < point.distanceToSquared(places[best]) ? i : best), 0);
}

/** A node of a fractured GLB, which has a mesh for each material, as one mesh. */
function modelOf(node: Object3D): Model {
  const { mesh, materials } = readObject(node);
  const lists = Object.entries(mesh).map(([key, list]) => [key, key === 'groups' ? list : new (key === 'indices' ? Uint32Array : Float32Array)(list as number[])]);
  return { geometry: toGeometry(Object.fromEntries(lists) as MeshData), material: mesh.groups.map((group) => materials[group.materialIndex]) };
}
