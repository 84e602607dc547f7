// The generated textures that materials, ground and sky are made from.
import { DataTexture, LinearFilter, LinearMipmapLinearFilter, RepeatWrapping } from 'three/webgpu';
import type { PatternName } from './bake-patterns.js';

export type Patterns = Record<PatternName, DataTexture>;

export async function makePatterns(size: number, anisotropy: number): Promise<Patterns> {
  const worker = new Worker(new URL('./bake-patterns.ts', import.meta.url), { type: 'module' });
  const baked = await new Promise<[PatternName, Uint8ClampedArray][]>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<[PatternName, Uint8ClampedArray][]>) => resolve(data);
    worker.onerror = () => reject(new Error('The textures could not be made.'));
    worker.postMessage(size);
  }).finally(() => worker.terminate());

  const sampling = { wrapS: RepeatWrapping, wrapT: RepeatWrapping, magFilter: LinearFilter, minFilter: LinearMipmapLinearFilter, anisotropy };
  const textures = baked.map(([name, texels]) => {
    const texture = new DataTexture(new Uint8Array(texels.buffer), size, size);
    return [name, Object.assign(texture, sampling, { generateMipmaps: true, needsUpdate: true })];
  });
  return Object.fromEntries(textures) as Patterns;
}
