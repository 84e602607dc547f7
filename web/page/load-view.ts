// Colours each piece by its most loaded bond.
import { attribute, int, ivec2, mix, saturate, textureLoad, varying, vec3 } from 'three/tsl';
import { DataTexture, FloatType, type Node, RedFormat } from 'three/webgpu';
import { MattMaterial } from './matt.js';

const side = 256;
/** Blue at rest, through green and yellow, to red at failure. */
const stops = [vec3(0.03, 0.1, 0.5), vec3(0.02, 0.42, 0.55), vec3(0.12, 0.55, 0.1), vec3(0.85, 0.62, 0.03), vec3(0.8, 0.03, 0.02)];

export class LoadView {
  readonly material = new MattMaterial();
  readonly #loads = new DataTexture(new Float32Array(side * side), side, side, RedFormat, FloatType);

  constructor() {
    const body = int(attribute<'float'>('bodyIndex', 'float'));
    // The scale is the cube root, since most loads are slight.
    const place = varying(textureLoad(this.#loads, ivec2(body.mod(side), body.div(side))).r.clamp(1e-9, 1).pow(1 / 3).mul(4));
    const colour = stops.slice(1).reduce<Node<'vec3'>>((below, stop, i) => mix(below, stop, saturate(place.sub(i))), stops[0]);
    // It glows a little, so that it can be read in shadow.
    Object.assign(this.material, { colorNode: colour.mul(0.75), emissiveNode: colour.mul(0.22) });
    this.#loads.needsUpdate = true;
  }

  /** By `Body.index`. */
  show(utilisations: Float32Array): void {
    this.#loads.image.data!.set(utilisations.subarray(0, side * side));
    this.#loads.needsUpdate = true;
  }
}
