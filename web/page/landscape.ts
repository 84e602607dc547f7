// The sky, the haze and the ground.
import {
  Fn, abs, cameraPosition, cameraViewMatrix, dot, exp, fog, fwidth, length, luminance, mix, normalWorldGeometry, normalize,
  positionWorld, saturate, smoothstep, texture, vec2, vec3, vec4,
} from 'three/tsl';
import {
  BufferGeometry, DataTexture, DataUtils, EquirectangularReflectionMapping, HalfFloatType, LinearFilter, MathUtils, Mesh,
  type Node, RGBAFormat, RingGeometry, type Scene, Vector3,
} from 'three/webgpu';
import { MattMaterial } from './matt.js';
import type { Patterns } from './patterns.js';

export const towardsSun = new Vector3(-0.52, 0.56, 0.64).normalize();
export const sunlight = new Vector3(2.75, 2.35, 1.85);

function clearSky(direction: Node<'vec3'>): Node<'vec3'> {
  const glow = saturate(dot(direction, vec3(towardsSun)).mul(0.5).add(0.5)).pow4();
  const lowness = saturate(direction.y).oneMinus().pow3().pow2();
  return mix(vec3(0.09, 0.25, 0.72), vec3(0.7, 0.83, 1), lowness).add(vec3(0.3, 0.24, 0.14).mul(glow));
}

const haze = (direction: Node<'vec3'>): Node<'vec3'> => clearSky(vec3(direction.x, 0, direction.z));

function sky({ cloud }: Patterns): Node<'vec3'> {
  const direction = normalize(normalWorldGeometry);
  const overhead = direction.xz.div(abs(direction.y).add(0.14)).mul(0.085);
  const billow = texture(cloud, overhead.mul(3)).sub(0.5);
  const thickness = texture(cloud, overhead).r.add(billow.r.mul(0.3)).add(billow.g.mul(0.12));
  const cloudLight = mix(vec3(1.9, 1.8, 1.68), vec3(0.66, 0.71, 0.82), smoothstep(0.6, 0.95, thickness));
  const cover = smoothstep(0.52, 0.74, thickness).mul(smoothstep(0.01, 0.16, direction.y)).mul(0.9);
  const disc = smoothstep(0.9997, 0.9999, dot(direction, vec3(towardsSun)));
  let light: Node<'vec3'> = mix(clearSky(direction), cloudLight, cover).add(vec3(sunlight).mul(disc.mul(12)));

  const ranges = [
    { scale: 0.45, height: 0.07, colour: vec3(0.36, 0.47, 0.62) },
    { scale: 0.75, height: 0.03, colour: vec3(0.24, 0.34, 0.4) },
  ];
  for (const { scale, height, colour } of ranges) {
    const ridge = texture(cloud, normalize(direction.xz.add(1e-6)).mul(scale), 0).r.mul(height);
    const hill = mix(haze(direction), colour, smoothstep(-0.012, 0.022, direction.y).mul(0.8));
    light = mix(light, hill, saturate(ridge.sub(direction.y).div(fwidth(direction.y)).add(0.5)));
  }
  return light;
}

/** What surfaces reflect and are lit by, apart from the sun: a blue sky over brown earth. */
function surroundings(): DataTexture {
  const [width, height] = [128, 64];
  const texels = new Uint16Array(4 * width * height);
  for (let row = 0; row < height; row++) {
    const up = Math.sin(((row + 0.5) / height - 0.5) * Math.PI);
    const above = new Vector3(0.46, 0.57, 0.8).lerp(new Vector3(0.8, 0.87, 1), (1 - Math.abs(up)) ** 4);
    const light = new Vector3(0.4, 0.34, 0.25).lerp(above, MathUtils.smoothstep(up, -0.03, 0.03));
    const texel = [...light, 1].map((value) => DataUtils.toHalfFloat(value));
    for (let column = 0; column < width; column++) texels.set(texel, 4 * (row * width + column));
  }
  const map = new DataTexture(texels, width, height, RGBAFormat, HalfFloatType, EquirectangularReflectionMapping);
  return Object.assign(map, { magFilter: LinearFilter, minFilter: LinearFilter, needsUpdate: true });
}

/** Rings, each twice as wide as the last, since huge triangles interpolate badly. */
function groundDisc(): BufferGeometry {
  const rings = 13;
  const disc = new RingGeometry(0, rings, 12, rings).rotateX(-Math.PI / 2);
  const positions = disc.getAttribute('position');
  const point = new Vector3();
  for (let i = 0; i < positions.count; i++) {
    point.fromBufferAttribute(positions, i).setLength(2 ** point.length());
    positions.setXYZ(i, point.x, 0, point.z);
  }
  return disc;
}

/** A yard of packed earth about the origin, which gives way to a meadow. `greyness` is for the load view. */
function ground(patterns: Patterns, greyness: Node<'float'>, skyShare: Node<'float'>): Mesh {
  const place = positionWorld.xz;
  const turned = vec2(dot(place, vec2(0.8, 0.6)), dot(place, vec2(-0.6, 0.8)));
  const soil = texture(patterns.soil, place.div(2.1));
  const grass = texture(patterns.grass, turned.div(5.3));
  const patches = texture(patterns.soil, turned.div(17));
  const fields = texture(patterns.cloud, place.div(130));
  const outward = smoothstep(4, 34, length(place));
  const growth = outward.mul(fields.r.mul(0.9).add(0.5)).add(patches.g.mul(0.75)).add(grass.r.mul(0.4)).sub(0.575);
  const grassy = smoothstep(0.3, 0.62, growth);
  const earth = mix(vec3(0.09, 0.072, 0.05), vec3(0.36, 0.3, 0.215), mix(soil.r, patches.r, 0.3));
  const green = mix(vec3(0.05, 0.085, 0.02), vec3(0.16, 0.16, 0.05), saturate(fields.g.add(patches.g).sub(0.5)));
  const albedo = mix(earth.mul(fields.g.mul(0.5).add(0.75)), green.mul(grass.r.add(0.5)), grassy);
  const slope = mix(soil.ba, grass.ba, grassy).sub(0.5).negate();

  const material = new MattMaterial();
  material.colorNode = mix(albedo, vec3(luminance(albedo).mul(0.55)), greyness);
  material.normalNode = normalize(cameraViewMatrix.mul(vec4(slope.x, 0.9, slope.y, 0)).xyz);
  material.aoNode = skyShare;
  return Object.assign(new Mesh(groundDisc(), material), { receiveShadow: true, frustumCulled: false, renderOrder: 1 });
}

export function addLandscape(scene: Scene, patterns: Patterns, greyness: Node<'float'>, skyShare: Node<'float'>): void {
  const sight = positionWorld.sub(cameraPosition);
  scene.backgroundNode = Fn(() => sky(patterns))();
  scene.fogNode = fog(haze(normalize(sight)), exp(length(sight).div(-900)).oneMinus());
  scene.environment = surroundings();
  scene.add(ground(patterns, greyness, skyShare));
}
