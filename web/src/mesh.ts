import { type Input, engine, toBytes } from './engine.js';
import { SpallError } from './error.js';
import type { MaterialKind } from './material.js';
import type { Reply } from './reply.js';

/** A run of indices that share a material, as in a three.js geometry. */
export interface MeshGroup {
  start: number;
  count: number;
  materialIndex?: number;
}

/** Triangles, anticlockwise from outside. Each attribute is a flat list. */
export interface MeshInput {
  positions: ArrayLike<number>;
  /** Without them, each three vertices are a triangle. */
  indices?: ArrayLike<number>;
  normals?: ArrayLike<number>;
  uvs?: ArrayLike<number>;
  secondUvs?: ArrayLike<number>;
  /** Four numbers for each vertex. */
  tangents?: ArrayLike<number>;
  /** Three or four numbers for each vertex. */
  colours?: ArrayLike<number>;
  /** Pieces keep each triangle's `materialIndex`. It is 0 for a triangle in no group. */
  groups?: readonly MeshGroup[];
}

/** An image file, still encoded. */
export interface SurfaceImage {
  mimeType: string;
  bytes: Uint8Array<ArrayBuffer>;
}

/** A render material in glTF's metallic-roughness model. */
export interface Surface {
  name: string;
  /** Linear, with alpha. */
  baseColour: [number, number, number, number];
  metallic: number;
  roughness: number;
  doubleSided: boolean;
  /** A generated texture, such as brickwork, tinted to `baseColour`. The mesh's uvs are then in metres. */
  pattern?: MaterialKind;
  baseColourImage?: SurfaceImage;
  normalImage?: SurfaceImage;
  metallicRoughnessImage?: SurfaceImage;
}

export interface MeshData extends MeshInput {
  positions: Float32Array<ArrayBuffer>;
  indices: Uint32Array<ArrayBuffer>;
  normals?: Float32Array<ArrayBuffer>;
  uvs?: Float32Array<ArrayBuffer>;
  secondUvs?: Float32Array<ArrayBuffer>;
  tangents?: Float32Array<ArrayBuffer>;
  /** Four numbers for each vertex. */
  colours?: Float32Array<ArrayBuffer>;
  /** They cover all indices. `interior` marks faces made by a cut, and `detail` those that bound no volume. */
  groups: (Required<MeshGroup> & { interior: boolean; detail: boolean })[];
  /** By `materialIndex`, which may lie past its end. The pieces of one model share this array. */
  surfaces: readonly Surface[];
}

const attributes = ['normals', 'uvs', 'secondUvs', 'tangents', 'colours'] as const;
const images = ['baseColourImage', 'normalImage', 'metallicRoughnessImage'] as const;

function numberList(list: ArrayLike<number> | undefined, name: string): ArrayLike<number> {
  if (list === undefined) return [];
  if (typeof list?.length !== 'number' || (list.length > 0 && typeof list[0] !== 'number')) {
    throw new SpallError(`the mesh's ${name} must be a flat list of numbers`);
  }
  return list;
}

/** @internal The inputs that `read_mesh` in web/bindings/meshes.h takes. */
export function meshInputs(mesh: MeshInput): Input[] {
  if (!mesh?.positions) throw new SpallError('a mesh needs positions');
  const groups = (mesh.groups ?? []).flatMap(({ start, count, materialIndex }) => [start, count, materialIndex ?? 0]);
  return [
    new Float64Array(numberList(mesh.positions, 'positions')),
    new Float64Array(numberList(mesh.indices, 'indices')),
    new Float64Array(groups),
    ...attributes.map((name) => new Float32Array(numberList(mesh[name], name))),
  ];
}

/** A mesh, or the bytes of a GLB or of a glTF that refers to no other file. */
export type ModelInput = MeshInput | ArrayBufferLike | ArrayBufferView;

/** @internal The inputs that `read_model` takes. */
export function modelInputs(model: ModelInput): Input[] {
  if (model && typeof model === 'object' && 'byteLength' in model) return ['file', toBytes(model, 'a model')];
  return ['mesh', ...meshInputs(model)];
}

const appearances = new Map<number, WeakRef<Surface[]>>();
const unusedAppearances = new FinalizationRegistry((key: number) => {
  if (!appearances.get(key)?.deref()) appearances.delete(key);
});

function surfacesOf(key: number): Surface[] {
  const known = key === 0 ? [] : appearances.get(key)?.deref();
  if (known) return known;
  const reply = engine().call('appearance', [key]);
  const given = reply.json<{ surfaces: Surface[]; mimeTypes: string[] }>();
  const files = given.mimeTypes.map((mimeType, index) => ({ mimeType, bytes: reply.array(Uint8Array, index) }));
  for (const surface of given.surfaces) {
    for (const name of images) surface[name] = files[reply.number()];
  }
  appearances.set(key, new WeakRef(given.surfaces));
  unusedAppearances.register(given.surfaces, key);
  return given.surfaces;
}

/** @internal */
export function readMesh(reply: Reply): MeshData {
  const appearance = reply.number();
  const mesh: MeshData = {
    positions: reply.array(Float32Array, 0),
    indices: reply.array(Uint32Array, 1),
    groups: reply.list(() => ({
      start: reply.number(),
      count: reply.number(),
      materialIndex: reply.number(),
      interior: reply.boolean(),
      detail: reply.boolean(),
    })),
    surfaces: [],
  };
  attributes.forEach((name, index) => {
    const values = reply.array(Float32Array, 2 + index);
    if (values.length > 0) mesh[name] = values;
  });
  mesh.surfaces = surfacesOf(appearance);
  return mesh;
}
