// Reads the files that a visitor drops on the page. Nothing is fetched for them.
import { DRACOLoader, DRACO_GLTF_CONFIG } from 'three/addons/loaders/DRACOLoader.js';
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { MTLLoader } from 'three/addons/loaders/MTLLoader.js';
import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';
import { PLYLoader } from 'three/addons/loaders/PLYLoader.js';
import { STLLoader } from 'three/addons/loaders/STLLoader.js';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { type BufferGeometry, LoadingManager, type Material, Mesh, MeshPhongMaterial, MeshStandardMaterial, type Object3D } from 'three/webgpu';

const largestFile = 256 * 2 ** 20;

export interface ModelFile {
  name: string;
  object: Object3D;
  /** Files that it names, and that did not come with it. */
  missing: string[];
  /** Its bytes, if Spall has cut it already. */
  fractured?: ArrayBuffer;
}

type Reader = (file: File, manager: LoadingManager, files: readonly File[]) => Promise<Object3D>;

const extension = (file: File): string => file.name.split('.').pop()!.toLowerCase();
const baseName = (path: string): string => path.split(/[\\/]/).pop()!.toLowerCase();

function bare(geometry: BufferGeometry): Mesh {
  const vertexColors = geometry.hasAttribute('color');
  return new Mesh(geometry, new MeshStandardMaterial({ vertexColors, userData: { isUnpainted: !vertexColors } }));
}

/** OBJ and FBX files bring Phong materials, which the sky would not light. */
function relight(object: Object3D): void {
  const made = new Map<Material, Material>();
  const lit = (material: Material): Material => {
    if (!(material instanceof MeshPhongMaterial)) return material;
    const { name, color, map, normalMap, vertexColors, opacity, transparent, side } = material;
    if (!made.has(material)) made.set(material, new MeshStandardMaterial({ name, color, map, normalMap, vertexColors, opacity, transparent, side, roughness: 0.7 }));
    return made.get(material)!;
  };
  object.traverse((child) => {
    if (child instanceof Mesh) child.material = Array.isArray(child.material) ? child.material.map(lit) : lit(child.material as Material);
  });
}

const readGltf: Reader = async (file, manager) => {
  const draco = new DRACOLoader().setDecoderPath(DRACO_GLTF_CONFIG);
  const loader = new GLTFLoader(manager).setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
  const gltf = await loader.parseAsync(await file.arrayBuffer(), '').finally(() => draco.dispose());
  return Object.assign(gltf.scene, { userData: { isFractured: 'spall' in gltf.userData } });
};

const readObj: Reader = async (file, manager, files) => {
  const library = (await Promise.all(files.filter((each) => extension(each) === 'mtl').map((each) => each.text()))).join('\n');
  const object = new OBJLoader(manager).setMaterials(new MTLLoader(manager).parse(library, '')).parse(await file.text());
  if (library) return object;
  object.traverse((child) => child instanceof Mesh && (child.material = bare(child.geometry as BufferGeometry).material));
  return object;
};

const readers = new Map<string, Reader>([
  ['glb', readGltf],
  ['gltf', readGltf],
  ['obj', readObj],
  ['fbx', async (file, manager) => new FBXLoader(manager).parse(await file.arrayBuffer(), '')],
  ['stl', async (file) => bare(new STLLoader().parse(await file.arrayBuffer()))],
  ['ply', async (file) => bare(new PLYLoader().parse(await file.arrayBuffer()))],
]);

/** Reads the first model among `files`. The rest may be its buffers, materials and images. */
export async function readModel(files: readonly File[]): Promise<ModelFile> {
  const file = files.find((each) => readers.has(extension(each)));
  if (!file) throw new Error(`${files[0]?.name ?? 'That'} is not a model. Drop a glTF, GLB, OBJ, STL, PLY or FBX file.`);
  const tooLarge = files.find((each) => each.size > largestFile);
  if (tooLarge) throw new Error(`${tooLarge.name} is over the limit of 256 MiB.`);

  const addresses = new Map(files.map((each) => [baseName(each.name), URL.createObjectURL(each)]));
  const missing = new Set<string>();
  let loading = Promise.resolve();
  const manager = new LoadingManager().setURLModifier((url) => {
    if (url.startsWith('data:') || url.startsWith(`blob:${location.origin}/`)) return url;
    const name = baseName(url.replace(/(%[\da-f]{2})+/gi, (escaped) => new URLSearchParams(`_=${escaped}`).get('_')!));
    if (!addresses.has(name)) missing.add(name);
    return addresses.get(name) ?? 'data:,';
  });
  manager.onStart = () => (loading = new Promise((resolve) => (manager.onLoad = resolve)));
  try {
    const object = await readers.get(extension(file))!(file, manager, files);
    await loading;
    relight(object);
    return { name: file.name, object, missing: [...missing], fractured: object.userData.isFractured ? await file.arrayBuffer() : undefined };
  } catch (cause) {
    const reason = missing.size > 0 ? `it needs ${[...missing].join(', ')}. Drop them in together.` : (cause as Error).message;
    throw new Error(`${file.name} could not be read: ${reason}`, { cause });
  } finally {
    for (const address of addresses.values()) URL.revokeObjectURL(address);
  }
}
