import { type Asset, handleOf } from './asset.js';
import type { BackendOptions, WebGpuBuffer, WebGpuDevice } from './backend.js';
import type { Body, BodyOptions, DestructibleOptions } from './body.js';
import { withWeld } from './builder.js';
import type { BuildingOptions, DamageOptions, PlacedBuilding } from './building.js';
import { Character, type CharacterOptions } from './character.js';
import { Clock } from './clock.js';
import { explainDefinition, withCamelKeys } from './definition.js';
import { type Input, engine, toBytes } from './engine.js';
import { SpallError } from './error.js';
import { type BreakEvent, type ContactEvent, type CrushEvent, type FractureEvent, Listeners, type WorldEvents } from './events.js';
import type { GpuWorld } from './gpu-world.js';
import { Handles } from './handles.js';
import { init } from './init.js';
import { Instance, type InstanceOptions } from './instance.js';
import type { Joint, JointOptions } from './joint.js';
import { type PoseOptions, type Vec3, type Vec3Like, components } from './math.js';
import { type MeshInput, meshInputs, modelInputs } from './mesh.js';
import { type OpenedWorld, openWorld } from './open-world.js';
import type { Reply } from './reply.js';
import { Resource } from './resource.js';
import { type Report, type Scene, type SceneOptions, fileInputs, sceneText } from './scene.js';
import { type Points, type Shape, pointList } from './shape.js';
import type { Vehicle, VehicleOptions } from './vehicle.js';
import { Warnings } from './warnings.js';
import type {
  BudgetOptions, CastHit, CastOptions, DebrisOptions, DebugOptions, ExplosionOptions, Penetration, ProjectileOptions, QuakeOptions, RayHit, RayOptions,
  ShotOptions, ShotResult, StepReport, WorldOptions, WorldStats,
} from './world-types.js';

declare module './owner.js' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface Owner extends World {}
}

/** A world's whole state at one step, in the engine's memory. */
export class Snapshot extends Resource {
  /** @internal */
  constructor(
    handle: number,
    readonly world: World,
  ) {
    super(handle, 'snapshot');
  }
}

export class World extends Resource {
  /** The most steps that one `update` takes. Time beyond them is dropped, so a slow frame does not cause a slower one. */
  maxStepsPerUpdate = 4;
  readonly dt: number;
  /** How many threads the CPU back end uses. */
  readonly threads: number;
  /** Why 'auto' took the CPU, if it did. */
  readonly fallbackReason?: string;
  readonly #handles: Handles = new Handles(this);
  readonly #instances = new Map<number, Instance>();
  readonly #listeners = new Listeners();
  readonly #warnings = new Warnings();
  readonly #clock = new Clock();
  readonly #gpu?: GpuWorld;
  #revision = 0;
  #readbackInterval: number;
  #stepping = false;

  private constructor(
    opened: OpenedWorld,
    /** The one that it was created with. */
    readonly renderer?: object,
  ) {
    super(opened.handle, 'world');
    this.#gpu = opened.gpu;
    this.#readbackInterval = opened.readbackInterval;
    this.threads = opened.threads;
    this.fallbackReason = opened.fallbackReason;
    this.#warnings.add(opened.warnings);
    this.dt = this.call('world.dt').number();
  }

  static async create(options: WorldOptions = {}): Promise<World> {
    const { backend, renderer, device, readbackInterval, threads, follower, ...settings } = options;
    await init();
    const scene = engine().define('scene.settings', [], settings).number();
    const opened = await openWorld(scene, { backend, renderer, device, readbackInterval, threads, follower });
    return new World({ ...opened, warnings: opened.warnings.map(explainDefinition) }, renderer);
  }

  /** The scene's events act as the world steps. */
  static async fromScene(scene: Scene, options: BackendOptions & SceneOptions = {}): Promise<World> {
    await init();
    const text = sceneText(scene);
    const files = await fileInputs(engine().call('scene.files', [], [text]).json<string[]>(), options);
    const reply = engine().call('scene.read', [], [text, ...files]);
    const ofFiles = reply.warnings();
    const opened = await openWorld(reply.number(), options);
    return new World({ ...opened, warnings: [...ofFiles, ...opened.warnings] }, options.renderer);
  }

  /** A world in which the asset, turned if need be, stands on the ground as the instance "model". See `aim`. */
  static async fromAsset(asset: Asset, options: BackendOptions = {}): Promise<World> {
    const scene = engine().call('scene.standing', [handleOf(asset)]).number();
    return new World(await openWorld(scene, options), options.renderer);
  }

  get backend(): 'cpu' | 'gpu' {
    return this.#gpu ? 'gpu' : 'cpu';
  }
  /** The GPU back end's device. */
  get device(): WebGpuDevice | undefined {
    return this.#gpu?.link.device;
  }
  /** Changes whenever bodies or vehicles may have come, gone or changed their meshes. */
  get revision(): number {
    return this.#revision;
  }
  /** The options, scene keys and events so far that had no effect, and why. Each went to the console once. */
  get warnings(): string[] {
    return [...this.#warnings.said];
  }
  get gravity(): Vec3 {
    return this.call('world.gravity').vec3();
  }
  set gravity(gravity: Vec3Like) {
    this.call('world.set_gravity', ...components(gravity, 'gravity'));
  }
  /** These three can change between any two steps. */
  setBudget(options: BudgetOptions): void {
    this.#define('world.set_budget', options);
  }
  setDebris(options: DebrisOptions): void {
    this.#define('world.set_debris', options);
  }
  setEffort(effort: number): void {
    this.call('world.set_effort', effort);
  }
  get ground(): Body | null {
    const id = this.call('world.ground').number();
    return id === 0 ? null : this.#handles.body(id);
  }

  addBody(options: Shape & BodyOptions): Body {
    return this.#handles.body(this.#define('world.add_body', options).number());
  }
  /** `size` gives its full widths. */
  addBox({ size = [1, 1, 1], ...rest }: BodyOptions & { size?: Vec3Like } = {}): Body {
    return this.addBody({ box: size, ...rest });
  }
  addSphere({ radius = 0.5, ...rest }: BodyOptions & { radius?: number } = {}): Body {
    return this.addBody({ sphere: radius, ...rest });
  }
  addCapsule({ radius = 0.25, length = 1, ...rest }: BodyOptions & { radius?: number; length?: number } = {}): Body {
    return this.addBody({ capsule: { radius, length }, ...rest });
  }
  /** The convex hull of some points, such as a geometry's `attributes.position.array`. */
  addHull({ points, ...rest }: BodyOptions & { points: Points }): Body {
    return this.addBody({ hull: pointList(points), ...rest });
  }
  /** One body with the mesh's shape and mass, until a hit exceeds its strength and cuts it. */
  addDestructible(options: { mesh: MeshInput } & Omit<BodyOptions, 'destructible' | 'mass'> & DestructibleOptions): Body {
    const { mesh, pattern, maxPieces, depth, smallestPiece, flaws, temperature, fill, thickness, ...body } = options;
    const destructible = { pattern, maxPieces, depth, smallestPiece, flaws, temperature, fill, thickness };
    return this.#handles.body(this.#define('world.add_destructible', { ...body, destructible }, [], meshInputs(mesh)).number());
  }

  add(asset: Asset, options: InstanceOptions = {}): Instance {
    return this.#instanceOf(this.#define('world.add_instance', options, [handleOf(asset)]).number(), true);
  }

  /** Without a `kind`, it is a weld. A null `b` is the world itself. */
  addJoint(a: Body, b: Body | null, options: JointOptions = {}): Joint {
    const ids = [this.handle, this.#handles.idOf(a), b ? this.#handles.idOf(b) : 0];
    const reply =
      options.kind === undefined || options.kind === 'weld'
        ? engine().define('world.add_weld', ids, { ...withWeld(options), kind: undefined })
        : engine().define('world.add_joint', ids, options);
    this.#warnings.add(reply.warnings().map(explainDefinition));
    return this.#handles.addJoint(reply.number(), a, b ?? null);
  }

  /** Bonds every two of these bodies that share a face, as strongly as the weaker one. Returns how many bonds it made. */
  autoBond(bodies: readonly Body[]): number {
    const ids = Float64Array.from(bodies, (body) => this.#handles.idOf(body));
    return engine().call('world.auto_bond', [this.handle], [ids]).number();
  }

  /** With `trueLoads`, its parts are bonded pieces and the solver decides what falls. */
  addBuilding(options: BuildingOptions & { name?: string; trueLoads?: boolean } = {}): PlacedBuilding {
    const name = options.name ?? this.#unusedName('building');
    this.#define('world.add_building', [{ ...options, name }]);
    return { name, report: () => this.#reportOf(name), remove: () => this.#removeNamed(name) };
  }

  /** For the CPU back end. */
  addVehicle(options: VehicleOptions = {}): Vehicle {
    const name = options.name ?? this.#unusedName('vehicle');
    const { model, skin } = options;
    const isOwn = typeof model === 'object';
    // The engine takes a design and a skin for files, by these names.
    const item = { ...options, name, model: isOwn ? 'model.json' : model, skin: skin && 'skin' };
    const inputs = [isOwn ? sceneText(model) : '', ...(skin ? modelInputs(skin) : [])];
    return this.#handles.vehicle(this.#define('world.add_vehicle', [item], [], inputs).number());
  }

  /** For the CPU back end. */
  addCharacter({ body, ...options }: CharacterOptions = {}): Character {
    return new Character(this, this.#define('world.add_character', options, [body ? this.#handles.idOf(body) : 0]), this.#handles);
  }

  /** The cannon. */
  fire(options: ProjectileOptions): Body {
    return this.#handles.body(this.#define('world.fire', options).number());
  }
  /** In a world from `fromAsset`: a shot that suits the model, and reaches it after `flight` seconds. */
  aim(options: { flight?: number; direction?: Vec3Like; target?: Vec3Like } = {}): Required<ProjectileOptions> {
    const reply = engine().define('world.aim', [this.handle], options);
    return { from: reply.vec3(), velocity: reply.vec3(), radius: reply.number(), material: withCamelKeys(reply.json<object>()) };
  }
  explode(options: ExplosionOptions): void {
    this.#define('world.explode', options);
  }
  /** Sends a round through all that lies on its line, at once. Its holes show after the next step. */
  shoot(options: ShotOptions): ShotResult {
    const reply = this.#define('world.shoot', options);
    const velocity = reply.vec3();
    const passages = reply.list(() => {
      const [body, vehicle] = [reply.number(), reply.number()];
      const struck = body === 0 ? { vehicle: this.#handles.vehicle(vehicle) } : { body: this.#handles.body(body) };
      // Its hole has taken some of its mass.
      struck.body?.forget();
      return { ...struck, entry: reply.vec3(), exit: reply.vec3(), entrySpeed: reply.number(), exitSpeed: reply.number() };
    });
    return { passages, velocity };
  }
  /** Shakes the ground and all fixed bodies. Positions stay relative to the ground, which has moved by `groundOffset`. */
  shake(options: QuakeOptions): void {
    this.#define('world.shake', options);
  }
  get groundOffset(): Vec3 {
    return this.call('world.ground_offset').vec3();
  }
  /** Applies the exact damage rule to the world's buildings. */
  applyDamage(options: DamageOptions): void {
    this.#define('world.damage', options);
  }

  /** Advances by `dt`, and then calls the listeners. A GPU world takes at most 8 steps before you `await world.sync()`. */
  step(): void {
    if (this.#gpu?.isBackedUp(this)) throw new SpallError('the GPU is 8 steps behind: await world.sync(), or use update()', 'failed');
    this.#advance(false);
  }

  /** Takes as many steps as fit into the seconds that have passed, and returns their number. Poses are interpolated. */
  update(elapsed: number): number {
    const steps = Math.min(this.#clock.advance(elapsed, this.dt), this.maxStepsPerUpdate);
    let taken = 0;
    for (; taken < steps && !this.#gpu?.isBackedUp(this); ++taken) {
      this.#advance(taken === steps - 1);
      if (this.disposed) return taken + 1;
    }
    this.call('world.blend', this.#clock.unspent / this.dt);
    return taken;
  }

  /** On the GPU, poses and loads come back every this many steps, a little late; at 0, only on `sync`. */
  get readbackInterval(): number {
    return this.#readbackInterval;
  }
  set readbackInterval(steps: number) {
    this.call('gpu.read_interval', steps);
    this.#readbackInterval = steps;
  }

  /** Waits until what can be read is as of the last step, which on the CPU it always is. */
  async sync(): Promise<void> {
    await this.#gpu?.sync(this);
  }

  /** Returns a function that stops the listening. */
  on<Name extends keyof WorldEvents>(name: Name, listener: (event: WorldEvents[Name]) => void): () => void {
    return this.#listeners.add(name, listener);
  }
  onBreak(listener: (event: BreakEvent) => void): () => void {
    return this.on('break', listener);
  }
  onContact(listener: (event: ContactEvent) => void): () => void {
    return this.on('contact', listener);
  }
  onFracture(listener: (event: FractureEvent) => void): () => void {
    return this.on('fracture', listener);
  }
  onCrush(listener: (event: CrushEvent) => void): () => void {
    return this.on('crush', listener);
  }

  raycast(from: Vec3Like, direction: Vec3Like, options?: RayOptions): RayHit | null;
  raycast(from: Vec3Like, direction: Vec3Like, options: RayOptions & { vehicles: boolean }): CastHit | null;
  raycast(from: Vec3Like, direction: Vec3Like, options: RayOptions & { vehicles?: boolean } = {}): CastHit | null {
    const { maxDistance = Infinity, mask = ~0, radius = 0, vehicles = false } = options;
    const ray = [...components(from, 'from'), ...components(direction, 'direction')];
    return this.#hitIn(this.call('world.raycast', ...ray, maxDistance, mask >>> 0, Number(vehicles), radius));
  }
  /** The first touch of a shape that moves along a line. What it overlaps from the start stops it only if it moves further in. */
  cast({ self, ...options }: Shape & PoseOptions & CastOptions): CastHit | null {
    return this.#hitIn(engine().define('world.cast', [this.handle, self ? this.#handles.idOf(self) : 0], options));
  }
  /** As `overlap`, with each body's depth and normal. */
  penetrations(options: Shape & PoseOptions & { mask?: number }): Penetration[] {
    const reply = engine().define('world.penetrations', [this.handle], options);
    return reply.list(() => ({ body: this.#handles.body(reply.number()), point: reply.vec3(), normal: reply.vec3(), depth: reply.number() }));
  }
  /** Three numbers for each end of each line, as three.js `LineSegments` takes them. */
  debugLines(options: DebugOptions = {}): { positions: Float32Array<ArrayBuffer>; colours: Float32Array<ArrayBuffer> } {
    const { shapes = true, bonds = false, loads = false, metresPerNewton = 1e-5, region } = options;
    const box = region ? [...components(region.min, 'min'), ...components(region.max, 'max')] : [-1, -1, -1, 1, 1, 1].map((side) => side * Infinity);
    const reply = this.call('world.debug_lines', Number(shapes), Number(bonds), Number(loads), metresPerNewton, ...box);
    return { positions: reply.array(Float32Array), colours: reply.array(Float32Array, 1) };
  }
  overlap(options: Shape & PoseOptions & { mask?: number }): Body[] {
    return this.#handles.bodies(engine().define('world.overlap', [this.handle], options));
  }

  /** All but the ground, by rising index. */
  bodies(): Body[] {
    return this.#handles.bodies(this.call('world.bodies'));
  }
  /** What the last step may have moved, or your calls before it placed. Read it in a `step` listener to see each step's. */
  movedBodies(): Body[] {
    return this.#handles.bodies(this.call('world.moved'));
  }
  vehicles(): Vehicle[] {
    return this.call('world.vehicles').numbers().map((id) => this.#handles.vehicle(id));
  }
  /** The body that the scene gave this name. */
  body(name: string): Body {
    return this.#handles.body(this.#named('world.named_body', name).number());
  }
  /** The model or structure that the scene gave this name. */
  instance(name: string): Instance {
    return this.#instanceOf(this.#named('world.named_instance', name).number());
  }
  /** The vehicle that the scene gave this name. */
  vehicle(name: string): Vehicle {
    return this.#handles.vehicle(this.#named('world.named_vehicle', name).number());
  }

  /**
   * Eight numbers at each `Body.index`: the centre of mass, 1 or else 0 where there is no body, and the rotation.
   * They are interpolated to the time of the last `update`.
   */
  poses(): Float32Array<ArrayBuffer> {
    return this.call('world.poses').array(Float32Array);
  }
  /** The solver's own buffer, laid out as `poses()`; null on the CPU. Adding bodies can replace it, so ask each frame. */
  gpuPoses(): { buffer: WebGpuBuffer; count: number } | null {
    return this.#gpu?.poses(this) ?? null;
  }
  /** At each `Body.index`, the highest load over capacity among the body's bonds. */
  peakUtilisations(): Float32Array<ArrayBuffer> {
    return this.call('world.peak_utilisations').array(Float32Array);
  }
  /** Debris near the end of its lifetime. */
  fading(): { body: Body; opacity: number }[] {
    const reply = this.call('world.fading');
    return reply.list(() => ({ body: this.#handles.body(reply.number()), opacity: reply.number() }));
  }

  stats(): WorldStats {
    const reply = this.call('world.stats');
    const [steps, bodies, awakeBodies, bonds, brokenBonds, contacts] = Array.from({ length: 6 }, () => reply.number());
    return { steps, bodies, awakeBodies, bonds, brokenBonds, contacts };
  }
  /** How the last step's solves went. An `update` may take several: read it in a `step` listener to see each. */
  stepReport(): StepReport {
    const reply = this.call('world.step_report');
    const converged = reply.boolean();
    const [loadSolves, unconvergedLoadSolves, slices, substeps] = Array.from({ length: 4 }, () => reply.number());
    const [outOfSubsteps, outOfSlices, cracksWaited] = [reply.boolean(), reply.boolean(), reply.boolean()];
    return { converged, loadSolves, unconvergedLoadSolves, slices, substeps, outOfSubsteps, outOfSlices, cracksWaited, work: reply.number() };
  }
  report(): Report {
    return this.call('world.report').json();
  }

  /** For the CPU back end. */
  snapshot(): Snapshot {
    return new Snapshot(this.call('world.snapshot').number(), this);
  }
  restore(snapshot: Snapshot): void {
    if (!(snapshot instanceof Snapshot) || snapshot.world !== this) throw new SpallError('expected a snapshot of this world');
    this.edit('world.restore', snapshot.handle);
    this.#handles.review();
  }
  /** The whole state as bytes, which the native engine reads too. For the CPU back end. */
  save(): Uint8Array<ArrayBuffer> {
    return this.call('world.save').array(Uint8Array);
  }
  /** The world must be of the same scene. It goes on exactly as the saved one would have, if the same solver wrote the save. */
  resume(save: ArrayBufferLike | ArrayBufferView): 'exact' | 'approximate' {
    const reply = engine().call('world.resume', [this.handle], [toBytes(save, 'a save')]);
    const isExact = reply.boolean();
    this.#warnings.add(reply.warnings());
    ++this.#revision;
    this.#handles.review();
    return isExact ? 'exact' : 'approximate';
  }

  /** What broke in the last step, for a `follower`. Empty if nothing did. */
  breakLog(): Uint8Array<ArrayBuffer> {
    return this.call('world.break_log').array(Uint8Array);
  }
  /** Breaks the same things here. Apply each log once, in order, to a world that was filled in the same order. */
  applyBreakLog(log: ArrayBufferLike | ArrayBufferView): void {
    ++this.#revision;
    engine().call('world.apply_break_log', [this.handle], [toBytes(log, 'a break log')]);
  }

  override dispose(): void {
    super.dispose();
    this.#listeners.clear();
    this.#handles.review();
    this.#gpu?.link.close();
  }

  /** @internal */
  call(command: string, ...numbers: number[]): Reply {
    return engine().call(command, [this.handle, ...numbers]);
  }
  /** @internal */
  edit(command: string, ...numbers: number[]): Reply {
    ++this.#revision;
    return this.call(command, ...numbers);
  }
  /** @internal */
  noteEdit(): void {
    ++this.#revision;
  }

  /** A new one may have the id of one that a rewind took away. */
  #instanceOf(id: number, isNew = false): Instance {
    let instance = isNew ? undefined : this.#instances.get(id);
    if (!instance) this.#instances.set(id, (instance = new Instance(this, id, this.#handles, () => this.#instances.delete(id))));
    return instance;
  }
  #hitIn(reply: Reply): CastHit | null {
    const [body, vehicle] = [reply.number(), reply.number()];
    if (body === 0 && vehicle === 0) return null;
    const struck = body === 0 ? { vehicle: this.#handles.vehicle(vehicle) } : { body: this.#handles.body(body) };
    return { ...struck, point: reply.vec3(), normal: reply.vec3(), distance: reply.number() };
  }
  #reportOf<T>(name: string): T {
    return this.#named('world.named_report', name).json();
  }
  #removeNamed(name: string): void {
    ++this.#revision;
    this.#named('world.named_remove', name);
  }
  #named(command: string, name: string): Reply {
    return engine().call(command, [this.handle], [String(name)]);
  }
  #unusedName(stem: string): string {
    return this.#named('world.unused_name', stem).text();
  }
  #define(command: string, options: object, numbers: number[] = [], inputs?: Input[]): Reply {
    ++this.#revision;
    const reply = engine().define(command, [this.handle, ...numbers], options, inputs);
    this.#warnings.add(reply.warnings().map(explainDefinition));
    return reply;
  }

  #advance(interpolate: boolean): void {
    if (this.#stepping) throw new SpallError('a listener cannot step its world');
    const reply = this.call('world.step', this.#listeners.wanted, Number(interpolate));
    this.#warnings.add(reply.warnings());
    if (reply.boolean()) ++this.#revision;
    this.#stepping = true;
    try {
      this.#listeners.dispatch(reply, this.#handles);
    } finally {
      this.#stepping = false;
    }
  }
}
