// Plays vertex animation textures under WebGPURenderer, which alone loads this file.
import type { DataTexture, Material } from 'three';
import { Fn, attribute, float, int, ivec2, mix, normalLocal, positionLocal, tangentLocal, textureLoad, uniform } from 'three/tsl';
import type { Node, NodeBuilder } from 'three/webgpu';
import { turned } from './turn-node.js';
import type { VatInputs } from './vat-shader.js';

export function addVatNodes(material: Material & { positionNode?: Node<'vec3'> | null }, inputs: VatInputs): void {
  const own = material.positionNode;
  material.positionNode = Fn((builder: NodeBuilder) => {
    const frames = uniform(inputs.frames);
    const texel = (map: DataTexture, frame: Node<'float'>): Node<'vec4'> => {
      const index = int(frame).mul(int(inputs.pieceCount)).add(int(attribute<'float'>('vatPiece', 'float'))).toVar();
      const width = int(map.image.width);
      return textureLoad(map, ivec2(index.mod(width), index.div(width))).toVar();
    };
    const rotation = mix(texel(inputs.rotation, frames.x), texel(inputs.rotation, frames.y), frames.z).normalize().toVar();
    const [first, before, after] = [float(0), frames.x, frames.y].map((frame) => texel(inputs.position, frame));
    if (builder.geometry?.hasAttribute('normal')) normalLocal.assign(turned(normalLocal, rotation));
    if (builder.geometry?.hasAttribute('tangent')) tangentLocal.assign(turned(tangentLocal, rotation));
    return mix(before.xyz, after.xyz, frames.z).add(turned((own ?? positionLocal).sub(first.xyz), rotation).mul(before.w));
  })();
}
