// The generated materials, after the native viewer's. faces.ts gives them their attributes.
import {
  Fn, abs, attribute, cameraPosition, clamp, cross, dFdx, dFdy, dot, float, floor, fract, fwidth, length, max, min, mix, normalView,
  normalWorld, normalize, positionGeometry, positionView, positionWorld, saturate, select, sign, smoothstep, step, texture, uv, vec2, vec3,
} from 'three/tsl';
import { Color, MeshStandardNodeMaterial, type Node } from 'three/webgpu';
import shared from '../../src/looks/palettes.json' with { type: 'json' };
import type { PatternName } from './bake-patterns.js';
import type { Patterns } from './patterns.js';

type Float = Node<'float'>;

// src/looks/palettes.h describes the members.
const palettes = {
  ...shared,
  /** A fresh face of anything but wood, glass and ice. */
  broken: { ...shared.stone, dark: [0.4, 0.4, 0.4], light: [0.65, 0.65, 0.65], stainAmount: 0, roughness: 0.9, width: 0.45, relief: 1.4, variation: 0 },
};

const rgb = ([red, green, blue]: number[]): Node<'vec3'> => vec3(red, green, blue);

export type LookName = keyof typeof palettes;

export const isClear = (look: LookName): boolean => palettes[look].style === 'glass';

export const opacityOf = (look: LookName): number => palettes[look].opacity;

export function meanColour(look: LookName): Color {
  return new Color().fromArray(palettes[look].dark).lerp(new Color().fromArray(palettes[look].light), 0.5);
}

const scatter = (cell: Node<'vec2'>, seed: Float): Node<'vec3'> =>
  fract(vec3(dot(cell, vec2(0.7549, 0.5698)), dot(cell, vec2(0.3183, 0.8713)), dot(cell, vec2(0.6180, 0.2361))).add(seed).fract().add(1).pow2().mul(vec3(37.1, 53.7, 71.3)));

/** How much of a pixel lies within `halfWidth` of a line that is `gap` away. */
const lineCover = Fn(([gap, halfWidth, footprint]: [Float, Float, Float]) => {
  const blur = max(footprint.mul(0.5), halfWidth.mul(0.25));
  const within = (place: Float): Float => clamp(place, halfWidth.negate(), halfWidth);
  return within(gap.add(blur)).sub(within(gap.sub(blur))).div(blur.mul(2));
});

/** Tilts the normal by a slope along the face's own u and v. */
function tilted(slope: Node<'vec2'>): Node<'vec3'> {
  const [dx, dy, uvDx, uvDy] = [dFdx(positionView), dFdy(positionView), dFdx(uv()), dFdy(uv())];
  const towardsU = dx.mul(uvDy.y).sub(dy.mul(uvDx.y)).mul(sign(uvDx.x.mul(uvDy.y).sub(uvDx.y.mul(uvDy.x))));
  const along = towardsU.div(max(length(towardsU), 1e-18));
  return normalize(normalView.sub(along.mul(slope.x)).sub(cross(normalView, along).mul(slope.y)));
}

function dress(material: MeshStandardNodeMaterial, name: LookName, patterns: Patterns): void {
  const { dark, light, stain: stainColour, stainAmount, roughness, pattern, width, relief, variation, style, metallic } = palettes[name];
  const [courses, edges, marks, tint] = ['courses', 'edges', 'marks', 'tint'].map((each) => attribute<'vec4'>(each, 'vec4'));
  const [seed, isCoursed, hasJoints, isEndGrain] = [marks.x.round().div(997), marks.y, marks.z, marks.w];
  const footprint = max(fwidth(uv().x), fwidth(uv().y)).max(1e-6);

  // One brick, tile or board. Each course is shifted by half a unit from the last.
  const inUnits = courses.xy.div(courses.zw);
  const place = inUnits.add(vec2(fract(floor(inUnits.y).mul(0.5)).mul(isCoursed), 0));
  const cell = floor(place).mul(isCoursed.round());
  const offset = place.sub(cell).sub(0.5).mul(courses.zw);
  const extent = courses.zw.mul(0.5);
  const margin = extent.sub(abs(offset));
  const nearestEdge = min(margin.x, margin.y);
  const random = scatter(cell, seed);

  const plain = uv().div(width);
  const texel = texture(patterns[pattern as PatternName], plain.add(random.xy)).grad(dFdx(plain), dFdy(plain));
  const tone = random.sub(0.5).mul(variation);
  const stain = saturate(texel.g.mul(stainAmount).mul(tone.y.mul(2).add(1)));
  const mean = vec3(meanColour(name).r, meanColour(name).g, meanColour(name).b);
  const ratio = tint.rgb.div(mean);
  let albedo: Node<'vec3'> = mix(rgb(dark), rgb(light), texel.r).mul(tone.z.add(1)).mul(vec3(-0.1, 0.25, 0.3).mul(tone.x).add(1));
  albedo = mix(albedo.mul(ratio), rgb(stainColour).mul(ratio.sqrt()), stain);

  // Edges are rounded by shading, unless they are narrower than a pixel and would sparkle.
  const rounding = saturate(abs(edges.xy).sub(edges.zw).div(0.012).add(1)).mul(sign(edges.xy)).mul(saturate(float(0.018).div(footprint)));
  let slope: Node<'vec2'> = texel.ba.sub(0.5).mul(relief).sub(isClear(name) ? vec2(0) : rounding);
  const joint = (gap: Float, halfWidth: Float | number): Float => lineCover(gap, halfWidth, footprint).mul(hasJoints);

  if (style === 'brick') {
    const ragged = texel.r.mul(0.003).add(extent.y.mul(0.02)).add(0.004);
    albedo = mix(albedo, vec3(0.47, 0.43, 0.36).mul(texel.r.mul(0.6).add(0.7)), max(joint(margin.x, ragged), joint(margin.y, ragged)));
  } else if (style === 'timber') {
    albedo = mix(albedo.mul(joint(mix(margin.y, nearestEdge, isCoursed), 0.006).mul(-0.7).add(1)), tint.rgb.mul(2.4), isEndGrain.mul(0.6));
  } else if (style === 'tile') {
    slope = slope.sub(offset.div(extent).mul(vec2(0.3, 0.08)).mul(hasJoints));
    // Each tile lies in the shadow of the one above it.
    const lap = smoothstep(0.3, 1, offset.y.div(extent.y)).mul(saturate(float(0.1).div(footprint))).mul(hasJoints);
    albedo = albedo.mul(lap.mul(-0.45).add(1)).mul(joint(nearestEdge, 0.008).mul(-0.7).add(1));
  } else if (style === 'plate') {
    // A row of rivets runs inside each edge of a plate.
    const alongEdge = select(margin.x.lessThan(margin.y), offset.y, offset.x);
    const rivet = joint(length(vec2(fract(alongEdge.div(0.1)).sub(0.5).mul(0.1), nearestEdge.sub(0.05))), 0.017);
    albedo = mix(albedo, rgb(stainColour), max(rivet.mul(0.6), smoothstep(0, 0.1, nearestEdge).oneMinus().mul(texel.r).mul(hasJoints).mul(0.6)));
  }

  material.colorNode = albedo;
  material.normalNode = tilted(slope);
  material.roughnessNode = mix(roughness, 0.9, stain);
  material.metalnessNode = stain.oneMinus().mul(metallic);
  if (!isClear(name)) return;
  const glancing = saturate(dot(normalWorld, normalize(cameraPosition.sub(positionWorld)))).oneMinus().pow4();
  Object.assign(material, { transparent: true, depthWrite: false, opacityNode: mix(tint.a, 1, glancing.mul(step(0.01, tint.a)).mul(0.7)) });
}

export class Looks {
  readonly #made = new Map<LookName, MeshStandardNodeMaterial>();
  readonly #patterns: Patterns;
  readonly #skyShare: Float;

  constructor(patterns: Patterns, skyShare: Float) {
    this.#patterns = patterns;
    this.#skyShare = skyShare;
  }

  material(name: LookName): MeshStandardNodeMaterial {
    if (!this.#made.has(name)) {
      const material = new MeshStandardNodeMaterial({ name, aoNode: this.#skyShare });
      dress(material, name, this.#patterns);
      this.#made.set(name, material);
    }
    return this.#made.get(name)!;
  }

  /** For the fresh faces of a model that keeps its own materials. It needs none of the attributes. */
  plainInside(name: LookName): MeshStandardNodeMaterial {
    const { r, g, b } = meanColour(name).multiplyScalar(1.1);
    const texel = texture(this.#patterns.stone, positionGeometry.xy.add(positionGeometry.zz.mul(vec2(0.8, -0.6))).div(0.45));
    return new MeshStandardNodeMaterial({ colorNode: vec3(r, g, b).mul(texel.r.mul(0.6).add(0.7)), roughness: 0.9, aoNode: this.#skyShare });
  }
}
