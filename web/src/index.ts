export { Asset, decodeGltf, fracture, structure } from './asset.js';
export type { Bond, Fill, FractureOptions, Pattern, Piece, StructureOptions } from './asset.js';
export { gpuLimits } from './backend.js';
export type { BackendOptions, WebGpuBuffer, WebGpuDevice } from './backend.js';
export { Body } from './body.js';
export type { BodyContact, BodyOptions, BodyState, DestructibleOptions, FlawOptions, PoseTarget, RotationLocks } from './body.js';
export { Builder } from './builder.js';
export type { PieceOptions, SpanOptions, BondOptions, Weld } from './builder.js';
export { Building } from './building.js';
export type {
  BuildingMaterial, BuildingOptions, BuildingPartOptions, BuildingRecipe, BuildingReport, DamageOptions, PartState, PlacedBuilding,
  PlacedBuildingReport, Release,
} from './building.js';
export { Character } from './character.js';
export type { CharacterOptions, CharacterState } from './character.js';
export { SpallError } from './error.js';
export type { ErrorKind } from './error.js';
export type {
  BreakEvent, ContactEvent, CrushEvent, DentEvent, EventPlace, FractureEvent, HoleEvent, SensorEvent, SplitEvent, VehicleEvent, VehicleHitEvent,
  WorldEvents,
} from './events.js';
export { fractureAsync } from './fracture-async.js';
export { init } from './init.js';
export type { InitOptions } from './init.js';
export { Instance } from './instance.js';
export type { InstanceOptions } from './instance.js';
export { IntegrityGraph } from './integrity.js';
export type { IntegrityDamage, IntegrityOptions } from './integrity.js';
export { Joint } from './joint.js';
export type { JointOptions, Load, Motor, AnchoredJointOptions, WeldJointOptions } from './joint.js';
export type { Material, MaterialKind, MaterialLike, MaterialName } from './material.js';
export type { Pose, PoseOptions, Quat, QuatLike, Vec3, Vec3Like } from './math.js';
export type { MeshData, MeshGroup, MeshInput, ModelInput, Surface, SurfaceImage } from './mesh.js';
export { Receiver, Sender } from './network.js';
export type { ReceiverOptions, SenderOptions } from './network.js';
export { memoryUsage } from './resource.js';
export type { BodyReport, InstanceReport, LoadReport, Report, Scene, SceneOptions, VehicleReport } from './scene.js';
export type { ConvexShape, FilterOptions, Points, Shape, ShapeData } from './shape.js';
export { Mixer } from './sound.js';
export type { SoundListener, Strike } from './sound.js';
export { StressSolver } from './stress.js';
export type { IslandMotion, PieceForce, StressIsland, StressOptions, StressStep } from './stress.js';
export { Vehicle } from './vehicle.js';
export type { VehicleControls, VehicleOptions, VehiclePartState, VehicleSkin, VehicleState } from './vehicle.js';
export { Snapshot, World } from './world.js';
export type {
  BudgetOptions, CastHit, CastOptions, DebrisOptions, DebugOptions, ExplosionOptions, Passage, Penetration, ProjectileOptions, QuakeOptions, RayHit,
  RayOptions, ShotOptions, ShotResult, StepReport, WorldOptions, WorldSettings, WorldStats,
} from './world-types.js';
