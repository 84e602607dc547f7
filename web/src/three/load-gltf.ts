// Reads a glTF file with three.js, and the pieces in it with the engine.
import type { Object3D } from 'three';
import { messageOf } from '../error.js';
import { readBytes } from '../host.js';
import { Asset, SpallError, init } from '../index.js';
import { type GltfLoader, plainLoader } from './gltf-loader.js';
import { hideInvisibleNodes } from './node-visibility.js';
import { isCompressed, plainGlb } from './plain-glb.js';

export type GltfSource = string | URL | ArrayBuffer | Uint8Array;

/** What three.js says of a decoder that it lacks, and the call that gives it one. */
const decoders = [
  [/No DRACOLoader/, 'Draco', 'setDRACOLoader'],
  [/setMeshoptDecoder/, 'meshopt', 'setMeshoptDecoder'],
  [/setKTX2Loader/, 'KTX2', 'setKTX2Loader'],
] as const;

/** `asset` is there if the file is fractured. */
export async function loadGltf(source: GltfSource, given?: GltfLoader): Promise<{ scene: Object3D; asset?: Asset }> {
  if (given !== undefined && typeof given?.parseAsync !== 'function') throw new SpallError('loader must be a GLTFLoader');
  const isAddress = typeof source === 'string' || source instanceof URL;
  const [loader, bytes] = await Promise.all([given ?? plainLoader(), isAddress ? readBytes(source) : source, init()]);
  const folder = isAddress ? String(source).replace(/[^/?]*(\?.*)?$/, '') : '';
  const { scene, userData, parser } = await loader.parseAsync(new Uint8Array(bytes).buffer, folder).catch((cause: unknown) => {
    const lacking = decoders.find(([complaint]) => complaint.test(messageOf(cause)));
    const reason = lacking ? `it uses ${lacking[1]}, so give \`loader\` a GLTFLoader on which you have called ${lacking[2]}` : messageOf(cause);
    throw new SpallError(`cannot load ${isAddress ? String(source) : 'the glTF file'}: ${reason}`, 'bad-input', { cause });
  });
  hideInvisibleNodes(scene);
  return { scene, asset: userData.spall ? Asset.fromGlb(isCompressed(parser) ? await plainGlb(parser) : bytes) : undefined };
}
