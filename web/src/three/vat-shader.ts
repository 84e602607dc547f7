// Plays vertex animation textures under WebGLRenderer. vat-nodes.ts does the same under WebGPURenderer.
import type { DataTexture, Material, Vector3 } from 'three';

export interface VatInputs {
  position: DataTexture;
  rotation: DataTexture;
  pieceCount: number;
  /** The frame before, the frame after, and the share of the way between them. */
  frames: Vector3;
}

const declarations = /* glsl */ `
  attribute float vatPiece;
  uniform highp sampler2D vatPosition, vatRotation;
  uniform int vatPieceCount;
  uniform vec3 vatFrames;

  vec4 vatTexel(highp sampler2D map, float frame) {
    int index = int(frame) * vatPieceCount + int(vatPiece), width = textureSize(map, 0).x;
    return texelFetch(map, ivec2(index % width, index / width), 0);
  }

  vec3 vatTurn(vec3 v) {
    vec4 q = normalize(mix(vatTexel(vatRotation, vatFrames.x), vatTexel(vatRotation, vatFrames.y), vatFrames.z));
    vec3 twice = 2.0 * cross(q.xyz, v);
    return v + q.w * twice + cross(q.xyz, twice);
  }

  vec3 vatPlace(vec3 rest) {
    vec4 before = vatTexel(vatPosition, vatFrames.x), after = vatTexel(vatPosition, vatFrames.y);
    return mix(before.xyz, after.xyz, vatFrames.z) + before.w * vatTurn(rest - vatTexel(vatPosition, 0.0).xyz);
  }
`;

const turnNormal = /* glsl */ `
  objectNormal = vatTurn(objectNormal);
  #ifdef USE_TANGENT
    objectTangent = vatTurn(objectTangent);
  #endif
`;

export function addVatShader(material: Material, { position, rotation, pieceCount, frames }: VatInputs): void {
  const [own, key] = [material.onBeforeCompile.bind(material), material.customProgramCacheKey()];
  material.customProgramCacheKey = () => `${key} vat`;
  material.onBeforeCompile = (shader, renderer) => {
    own(shader, renderer);
    Object.assign(shader.uniforms, {
      vatPosition: { value: position }, vatRotation: { value: rotation }, vatPieceCount: { value: pieceCount }, vatFrames: { value: frames },
    });
    shader.vertexShader = declarations + shader.vertexShader
      .replace('#include <beginnormal_vertex>', `$&${turnNormal}`)
      .replace('#include <begin_vertex>', '$&\ntransformed = vatPlace(transformed);');
  };
}
