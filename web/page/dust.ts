// Dust and chips, raised by a world's events. They meet the ground alone.
import type { MaterialKind } from 'spall';
import { attribute, cameraPosition, distance, dot, positionWorld, rotate, saturate, smoothstep, texture, uv, vec2, vec3 } from 'three/tsl';
import {
  Color, Euler, Group, InstancedBufferAttribute, InstancedBufferGeometry, InstancedMesh, MathUtils, Matrix4, Mesh,
  OctahedronGeometry, PlaneGeometry, Quaternion, SpriteNodeMaterial, type Texture, Vector3, type Vector3Like,
} from 'three/webgpu';
import palettes from '../../src/looks/palettes.json' with { type: 'json' };
import { meanColour } from './looks.js';
import { MattMaterial } from './matt.js';

const mostPuffs = 900;
const mostChips = 3000;
/** A great collapse is sampled, so that it does not push out its own dust within a frame. */
const mostBurstsInFrame = 80;

export interface Burst {
  point: Vector3Like;
  material: MaterialKind;
  size: number;
  /** About 1 for a crack or a fall of a few metres, and up to 4 for a cannonball. */
  violence: number;
  /** The mean number of puffs, if the material is as dusty as stone. */
  puffs: number;
}

interface Particle { position: Vector3; velocity: Vector3; age: number; lifetime: number }
interface Puff extends Particle { colour: number[]; radius: number; thickness: number; seed: number }
interface Chip extends Particle { colour: Color; size: Vector3; angles: Vector3; spin: Vector3 }

const { randFloat } = MathUtils;
const anyWay = (length: number): Vector3 => new Vector3().randomDirection().multiplyScalar(length);

function puffMaterial(cloud: Texture): SpriteNodeMaterial {
  const place = attribute<'vec4'>('place', 'vec4');
  const tint = attribute<'vec4'>('tint', 'vec4');
  const swirl = attribute<'vec2'>('swirl', 'vec2');
  const across = uv().mul(2).sub(1);
  const noise = texture(cloud, rotate(across, swirl.x).mul(0.2).add(vec2(7, 13).mul(swirl.y)));
  const middle = saturate(dot(across, across).oneMinus());
  const density = middle.mul(smoothstep(0.8, 1.95, middle.mul(0.7).add(noise.r.mul(1.3)).add(noise.g.mul(0.5))));
  const sunlit = dot(across, vec2(-0.14, 0.16)).add(noise.g.mul(0.3)).add(0.32);
  // A puff thins out where it meets the ground, and before it can fill the view.
  const thinning = saturate(positionWorld.y.add(across.y.mul(place.w)).div(place.w.mul(0.3)))
    .mul(smoothstep(1, 4, distance(place.xyz, cameraPosition).div(place.w)));

  const material = new SpriteNodeMaterial({ depthWrite: false, fog: false });
  material.positionNode = place.xyz;
  material.scaleNode = vec2(place.w.mul(2));
  material.colorNode = tint.rgb.mul(vec3(2.75, 2.35, 1.85).mul(sunlit).add(0.52));
  material.opacityNode = density.mul(tint.a).mul(thinning);
  return material;
}

export class Dust extends Group {
  #puffs: Puff[] = [];
  #chips: Chip[] = [];
  #bursts: Burst[] = [];
  readonly #clouds = new InstancedBufferGeometry().copy(new PlaneGeometry() as unknown as InstancedBufferGeometry);
  readonly #shards = new InstancedMesh(new OctahedronGeometry(), new MattMaterial(), mostChips);

  constructor(cloud: Texture) {
    super();
    for (const [name, size] of [['place', 4], ['tint', 4], ['swirl', 2]] as const) {
      this.#clouds.setAttribute(name, new InstancedBufferAttribute(new Float32Array(size * mostPuffs), size));
    }
    this.#shards.setColorAt(0, new Color());
    this.#shards.receiveShadow = true;
    this.add(this.#shards, Object.assign(new Mesh(this.#clouds, puffMaterial(cloud)), { renderOrder: 2 }));
    for (const child of this.children) child.frustumCulled = false;
  }

  get particles(): number {
    return this.#puffs.length + this.#chips.length;
  }

  raise(burst: Burst): void {
    this.#bursts.push(burst);
  }

  settle(): void {
    this.#puffs = [];
    this.#chips = [];
    this.#bursts = [];
  }

  advance(dt: number, gravity: number, eye: Vector3): void {
    const every = Math.ceil(this.#bursts.length / mostBurstsInFrame);
    for (const burst of this.#bursts.splice(0).filter((_, i) => i % every === 0)) this.#scatter(burst);
    const lives = (particle: Particle): boolean => (particle.age += dt) < particle.lifetime;
    this.#puffs = this.#puffs.slice(-mostPuffs).filter(lives);
    this.#chips = this.#chips.slice(-mostChips).filter(lives);
    this.#drift(dt, eye);
    this.#tumble(dt, gravity);
  }

  #scatter({ point, material, size, violence, puffs }: Burst): void {
    const kind = palettes[material];
    const speed = 6 * Math.sqrt(size * violence);
    for (let i = 0; i < Math.min(Math.floor(3 * violence), kind.chips); i++) {
      this.#chips.push({
        position: anyWay(0.4 * size).add(point),
        velocity: anyWay(1).add({ x: 0, y: 0.35, z: 0 }).multiplyScalar(speed * randFloat(0.2, 1)),
        age: 0,
        lifetime: randFloat(5, 9),
        colour: meanColour(material).multiplyScalar(randFloat(0.85, 1.45)),
        size: new Vector3().fromArray(kind.chipShape).multiplyScalar(Math.min(size, 0.3) * (0.04 + 0.16 * Math.random() ** 2)),
        angles: anyWay(3),
        spin: anyWay(18),
      });
    }
    for (let due = puffs * kind.dustiness; due > Math.random(); due--) {
      const radius = Math.min(size * randFloat(2.5, 6), 2.2);
      this.#puffs.push({
        position: anyWay(0.5 * size).add(point),
        velocity: anyWay(0.7 * speed),
        age: 0,
        lifetime: randFloat(1.5, 3) * MathUtils.clamp(Math.sqrt(radius) * 1.3, 0.4, 1.6),
        colour: kind.dust,
        radius,
        thickness: randFloat(0.25, 0.5),
        seed: Math.random(),
      });
    }
  }

  #drift(dt: number, eye: Vector3): void {
    const { place, tint, swirl } = this.#clouds.attributes;
    const breeze = new Vector3();
    const furthestFirst = [...this.#puffs].sort((a, b) => b.position.distanceToSquared(eye) - a.position.distanceToSquared(eye));
    furthestFirst.forEach(({ position, velocity, age, lifetime, colour, radius, thickness, seed }, i) => {
      const grown = radius * (0.3 + 0.7 * Math.sqrt(age / lifetime));
      velocity.lerp(breeze.set(0.2, 0.12, -0.05).multiplyScalar(radius), Math.min(2.2 * dt, 1));
      position.addScaledVector(velocity, dt).setY(Math.max(position.y, 0.3 * grown));
      place.setXYZW(i, position.x, position.y, position.z, grown);
      tint.setXYZW(i, colour[0], colour[1], colour[2], thickness * Math.min(age * 14, 1) * (1 - age / lifetime) ** 2);
      swirl.setXY(i, 2 * Math.PI * seed + age * (seed - 0.5), seed);
    });
    this.#clouds.instanceCount = this.#puffs.length;
    for (const changed of [place, tint, swirl]) changed.needsUpdate = this.#puffs.length > 0;
  }

  #tumble(dt: number, gravity: number): void {
    const [matrix, rotation, turn, scale] = [new Matrix4(), new Quaternion(), new Euler(), new Vector3()];
    this.#chips.forEach(({ position, velocity, age, lifetime, colour, size, angles, spin }, i) => {
      velocity.y -= gravity * dt;
      if (position.addScaledVector(velocity, dt).y < 0.5 * size.y) {
        position.y = 0.5 * size.y;
        velocity.multiply({ x: 0.5, y: -0.3, z: 0.5 });
        spin.multiplyScalar(0.5);
      }
      rotation.setFromEuler(turn.setFromVector3(angles.addScaledVector(spin, dt)));
      scale.copy(size).multiplyScalar(Math.min(lifetime - age, 1));
      this.#shards.setMatrixAt(i, matrix.compose(position, rotation, scale));
      this.#shards.setColorAt(i, colour);
    });
    this.#shards.count = this.#chips.length;
    this.#shards.instanceMatrix.needsUpdate = this.#shards.instanceColor!.needsUpdate = this.#chips.length > 0;
  }
}
