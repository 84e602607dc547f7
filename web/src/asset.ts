import { explainDefinition, withCamelKeys } from './definition.js';
import { engine, toBytes } from './engine.js';
import { SpallError } from './error.js';
import type { Material, MaterialLike } from './material.js';
import type { Pose, QuatLike, Vec3, Vec3Like } from './math.js';
import { type MeshData, type ModelInput, modelInputs, readMesh } from './mesh.js';
import { Resource } from './resource.js';
import type { ShapeData } from './shape.js';
import { warn } from './warnings.js';

/** A rigid lump of one material. Its pose places its shape and its mesh in the asset. */
export interface Piece extends Pose {
  name: string;
  mass: number;
  fixed: boolean;
  material: Material;
  /** What collides: one convex hull or a few. */
  shape(): ShapeData;
  /** What to draw. Each call makes a copy. */
  mesh(): MeshData;
}

/** Joins two pieces, given by their indices, across a patch. */
export interface Bond {
  a: number;
  b: number;
  area: number;
  centroid: Vec3;
  normal: Vec3;
}

/** Pieces and the bonds between them. Any number of worlds can place it, and they outlive its `dispose`. */
export class Asset extends Resource {
  #pieces?: Piece[];
  #bonds?: Bond[];

  /** @internal */
  constructor(
    handle: number,
    /** What it took to make a solid of the mesh, such as "capped 3 holes". Usually empty. */
    readonly repairs = '',
    /** The options that had no effect on the cut, and what the file lacked. They went to the console too. */
    readonly warnings: readonly string[] = [],
  ) {
    super(handle, 'asset');
  }

  /** Reads what `toGlb` or `spall fracture` wrote, with no cutting. */
  static fromGlb(bytes: ArrayBufferLike | ArrayBufferView): Asset {
    const reply = engine().call('asset.decode', [], [toBytes(bytes, 'a GLB')]);
    return announced(new Asset(reply.number(), '', reply.warnings()));
  }

  get pieces(): readonly Piece[] {
    if (this.#pieces) return this.#pieces;
    const reply = engine().call('asset.pieces', [this.handle]);
    const { names, materials: given } = reply.json<{ names: string[]; materials: object[] }>();
    const materials = given.map(withCamelKeys<Material>);
    return (this.#pieces = names.map((name, index) => ({
      name,
      position: reply.vec3(),
      rotation: reply.quat(),
      mass: reply.number(),
      fixed: reply.boolean(),
      material: materials[reply.number()],
      shape: () => engine().call('asset.shape', [this.handle, index]).json<ShapeData>(),
      mesh: () => readMesh(engine().call('asset.mesh', [this.handle, index])),
    })));
  }

  get bonds(): readonly Bond[] {
    if (this.#bonds) return this.#bonds;
    const reply = engine().call('asset.bonds', [this.handle]);
    return (this.#bonds = reply.list(() => ({
      a: reply.number(),
      b: reply.number(),
      area: reply.number(),
      centroid: reply.vec3(),
      normal: reply.vec3(),
    })));
  }

  /** Plain glTF that also holds the hulls, bonds and materials. */
  toGlb(): Uint8Array<ArrayBuffer> {
    return engine().call('asset.encode', [this.handle]).array(Uint8Array);
  }
}

/** @internal */
export function handleOf(asset: Asset): number {
  if (!(asset instanceof Asset)) throw new SpallError('expected an Asset, as from fracture() or Builder.build()');
  return asset.handle;
}

/** @internal Puts its warnings on the console. */
export function announced(asset: Asset): Asset {
  for (const warning of asset.warnings) warn(warning);
  return asset;
}

/** @internal A copy in another `material`, or `fixed` by the pieces that are lowest after the `rotation`. */
export function adapted(asset: Asset, options: { material?: MaterialLike; fixed?: boolean; rotation: QuatLike }): Asset {
  return new Asset(engine().define('asset.adapt', [handleOf(asset)], options).number(), asset.repairs, asset.warnings);
}

export type Pattern = 'uniform' | 'radial' | 'directional' | 'shatter' | 'slice-grid' | 'poisson' | 'splinter' | 'bricks' | 'planks';
/** What a mesh's surface is taken to enclose. */
export type Fill = 'automatic' | 'solid' | 'shell';

/** Points are in the mesh's own coordinates. */
export interface FractureOptions {
  /** Counts cells; 100 by default. Nearly every cell yields a piece, and some yield several. */
  pieces?: number;
  material?: MaterialLike;
  pattern?: Pattern;
  seed?: number;
  /** Where the pattern centres. */
  impact?: Vec3Like;
  direction?: Vec3Like;
  grain?: Vec3Like;
  /** Your own cell centres, in place of `pattern` and `pieces`. */
  seeds?: readonly Vec3Like[];
  /** One flat cut, in place of any seeds. */
  slice?: { point: Vec3Like; normal: Vec3Like };
  /** Groups pieces into chunks with weaker seams between them. */
  hierarchy?: { depth?: number; branching?: number; smallestChunk?: number; seamStrength?: number };
  fill?: Fill;
  /** Of sheets and shells, in metres. */
  thickness?: number;
  interior?: { colour?: readonly number[]; roughness?: number; metallic?: number };
  /** The greatest height of the bumps on fresh faces. */
  roughness?: number;
  maxHulls?: number;
  /** Rescales the mesh's longest side to this many metres. */
  size?: number;
  /** Fixes the pieces whose centres lie below this height. */
  fixedBelow?: number;
}

/** Cuts a model into bonded pieces. Each is placed, unrotated, at its centre of mass. */
export function fracture(model: ModelInput, options: FractureOptions = {}): Asset {
  return announced(fractureQuietly(model, options));
}

/** @internal */
export function fractureQuietly(model: ModelInput, options: FractureOptions): Asset {
  const reply = engine().define('asset.fracture', [], options, modelInputs(model));
  return new Asset(reply.number(), reply.text(), reply.warnings().map(explainDefinition));
}

/** Reads a GLB, or a glTF that refers to no other file, as one mesh. `asset` is there if it was fractured. */
export function decodeGltf(bytes: ArrayBufferLike | ArrayBufferView): { mesh: MeshData; asset?: Asset } {
  const reply = engine().call('model.decode', [], [toBytes(bytes, 'a glTF file')]);
  const asset = reply.number();
  for (const warning of reply.warnings()) warn(warning);
  return { mesh: readMesh(reply), asset: asset === 0 ? undefined : new Asset(asset) };
}

export interface StructureOptions {
  barn: { length?: number; width?: number; height?: number; glassGroundOnly?: boolean };
  'water-tower': { height?: number; tankRadius?: number; tankHeight?: number; fill?: number };
  'brick-wall': { length?: number; height?: number };
  chimney: { courses?: number; bricksPerSide?: number };
}

/** A ready-made structure at real sizes and strengths, on fixed footings at y = 0. */
export function structure<Kind extends keyof StructureOptions>(kind: Kind, options?: StructureOptions[Kind]): Asset {
  return new Asset(engine().define('asset.structure', [], [{ ...options, kind }]).number());
}
