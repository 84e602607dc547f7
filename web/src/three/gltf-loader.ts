import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { specularGlossiness } from './specular-glossiness.js';

/** A `GLTFLoader`. */
export interface GltfLoader {
  parseAsync(data: ArrayBuffer, path: string): Promise<GLTF>;
}

export async function plainLoader(): Promise<GltfLoader> {
  const { GLTFLoader } = await import('three/addons/loaders/GLTFLoader.js');
  return new GLTFLoader().register(specularGlossiness);
}
