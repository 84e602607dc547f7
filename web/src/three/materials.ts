// Chooses a three.js material for each group of a mesh's faces.
import { DoubleSide, FrontSide, type Material, MeshStandardMaterial, RepeatWrapping, SRGBColorSpace, Texture } from 'three';
import type { MaterialKind, MeshData, Surface, SurfaceImage } from '../index.js';

export interface Finish {
  /** For outer faces: one for all, or a list by `materialIndex`. */
  material?: Material | readonly Material[];
  /** For faces made by a cut. */
  interiorMaterial?: Material;
}

const colours: Record<MaterialKind, number> = {
  stone: 0xa39e94,
  concrete: 0xa6a5a0,
  brick: 0x9c5540,
  mortar: 0xb7b1a5,
  wood: 0x8f6c4a,
  metal: 0x6f7a7e,
  glass: 0x9fd0c9,
  ceramic: 0xdddbd5,
  tile: 0x954f36,
  ice: 0xcfe3ee,
};

const imageSlots = [
  ['baseColourImage', ['map']],
  ['normalImage', ['normalMap']],
  ['metallicRoughnessImage', ['roughnessMap', 'metalnessMap']],
] as const;

/** The materials that Spall makes for what has been given none. */
export class StockMaterials {
  readonly #made = new Map<object | string, MeshStandardMaterial>();
  readonly #textures = new Map<SurfaceImage, Promise<Texture>>();

  forGroups({ groups, surfaces, colours: painted }: MeshData, kind: MaterialKind, { material, interiorMaterial }: Finish): Material[] {
    return groups.map(({ materialIndex, interior }) => {
      const given = interior ? interiorMaterial : Array.isArray(material) ? (material[materialIndex] as Material) : (material as Material);
      const surface = surfaces[materialIndex] as Surface | undefined;
      return given ?? (surface && kind !== 'glass' ? this.#forSurface(surface, !!painted && !interior) : this.forKind(kind));
    });
  }

  forKind(kind: MaterialKind): Material {
    return this.#kept(kind, () => {
      const clear = kind === 'glass' || kind === 'ice' ? { transparent: true, depthWrite: false, opacity: kind === 'ice' ? 0.7 : 0.35, roughness: 0.1 } : {};
      return new MeshStandardMaterial({ name: kind, color: colours[kind], roughness: kind === 'metal' ? 0.5 : 0.9, ...clear });
    });
  }

  dispose(): void {
    for (const material of this.#made.values()) material.dispose();
    for (const texture of this.#textures.values()) texture.then((each) => each.dispose(), () => undefined);
    this.#made.clear();
    this.#textures.clear();
  }

  #kept(key: object | string, make: () => MeshStandardMaterial): MeshStandardMaterial {
    if (!this.#made.has(key)) this.#made.set(key, make());
    return this.#made.get(key)!;
  }

  #forSurface(surface: Surface, vertexColors: boolean): Material {
    return this.#kept(surface, () => {
      const { name, metallic: metalness, roughness, baseColour, doubleSided } = surface;
      const blending = { opacity: baseColour[3], transparent: baseColour[3] < 1, depthWrite: baseColour[3] === 1 };
      const material = new MeshStandardMaterial({ name, metalness, roughness, vertexColors, side: doubleSided ? DoubleSide : FrontSide, ...blending });
      material.color.fromArray(baseColour);
      for (const [source, slots] of 'createImageBitmap' in globalThis ? imageSlots : []) {
        const image = surface[source];
        if (!image) continue;
        this.#texture(image, source === 'baseColourImage').then(
          (texture) => Object.assign(material, Object.fromEntries(slots.map((slot) => [slot, texture])), { needsUpdate: true }),
          () => console.warn(`Spall: an image of the material "${name}" could not be decoded.`),
        );
      }
      return material;
    });
  }

  #texture(image: SurfaceImage, isColour: boolean): Promise<Texture> {
    if (!this.#textures.has(image)) {
      const decoded = createImageBitmap(new Blob([image.bytes], { type: image.mimeType }), { premultiplyAlpha: 'none', colorSpaceConversion: 'none' });
      const settings = { flipY: false, wrapS: RepeatWrapping, wrapT: RepeatWrapping, needsUpdate: true, ...(isColour && { colorSpace: SRGBColorSpace }) };
      this.#textures.set(image, decoded.then((bitmap) => Object.assign(new Texture(bitmap), settings)));
    }
    return this.#textures.get(image)!;
  }
}
