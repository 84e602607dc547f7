// One world on the stage: its picture, its dust and sound, and what a click does to it.
import type { Body, Vehicle, World } from 'spall';
import type { WorldView } from 'spall/three';
import { type Box3, type Material, MathUtils, type Ray, Vector3 } from 'three/webgpu';
import { Chase } from './chase.js';
import { Dresser } from './dresser.js';
import type { Dust } from './dust.js';
import type { Looks } from './looks.js';
import type { Values } from './settings.js';
import type { Speaker } from './speaker.js';
import type { Stage } from './stage.js';
import type { Subject } from './subjects.js';

/** What outlasts a show. */
export interface Theatre {
  stage: Stage;
  looks: Looks;
  dust: Dust;
  speaker: Speaker;
  values: Readonly<Values>;
}

/** The velocity of that speed whose arc passes through `offset`. Out of reach, it is the gentlest throw that does. */
function aimedVelocity(offset: Vector3, speed: number, gravity: number): Vector3 {
  const reach = offset.length() * gravity;
  const middle = Math.max(speed * speed - offset.y * gravity, reach);
  const time = Math.sqrt((2 * offset.lengthSq()) / (middle + Math.sqrt(middle * middle - reach * reach)));
  return offset.clone().divideScalar(time).add({ x: 0, y: (gravity * time) / 2, z: 0 });
}

export class Show {
  readonly world: World;
  readonly view: WorldView;
  readonly bounds: Box3;
  readonly car?: { vehicle: Vehicle; chase: Chase };
  readonly #subject: Subject;
  readonly #theatre: Theatre;
  readonly #size: number;
  readonly #inside?: Material;
  /** Balls that will burst on whatever they touch first. */
  readonly #shells = new Set<Body>();
  #blasts = 0;

  constructor(subject: Subject, theatre: Theatre) {
    const { world, materials, keepsColours = false } = subject;
    this.#subject = subject;
    this.#theatre = theatre;
    this.world = world;
    this.view = new Dresser(world, theatre.looks, keepsColours).view;
    if (materials) {
      const bodies = world.instance('model').bodies();
      this.#inside = theatre.looks.plainInside(bodies[0].material.kind);
      this.view.setMaterial(bodies, materials, this.#inside);
    }
    this.bounds = subject.frame ?? this.view.bounds();
    this.#size = Math.min(this.bounds.min.distanceTo(this.bounds.max), 15);
    const vehicle = world.vehicles().at(0);
    this.car = vehicle && { vehicle, chase: new Chase(vehicle.state) };
    this.#listen();
  }

  click(ray: Ray): void {
    const { values, stage } = this.#theatre;
    const hit = this.world.raycast(ray.origin, ray.direction, { maxDistance: 8 * stage.distance });
    const range = hit?.distance ?? stage.distance;
    const target = ray.at(range, new Vector3());
    if (values.tool === 'blast') {
      if (hit) this.#blast(target.addScaledVector(new Vector3().copy(hit.normal), 0.025 * this.#size));
      return;
    }
    if (values.tool === 'rifle') {
      this.world.shoot({ from: ray.origin, velocity: ray.direction.clone().multiplyScalar(900) });
      return;
    }
    if (values.tool === 'charge') {
      if (!hit) return;
      this.world.explode({ position: target, tnt: values.tnt });
      this.#announceBlast(target, 6 * Math.cbrt(values.tnt));
      return;
    }
    if (values.tool === 'quake') {
      this.world.shake({ peakG: values.quake, seed: ++this.#blasts });
      return;
    }
    const { ball, isBuilding } = this.#subject;
    const radius = ball.radius * values.ballSize;
    // Clear of the lens, so that it does not fill the view, and clear of the ground.
    const from = ray.at(Math.min(8 * radius, 0.5 * range), new Vector3());
    from.y = Math.max(from.y, radius);
    const fired = this.world.fire({ from, radius, material: ball.material, velocity: aimedVelocity(target.sub(from), ball.speed * values.power, values.gravity) });
    if (isBuilding) this.#shells.add(fired);
  }

  dispose(): void {
    this.view.removeFromParent().dispose();
    this.#inside?.dispose();
    this.world.dispose();
  }

  #blast(position: Vector3): void {
    const { values } = this.#theatre;
    const { ball, isBuilding, blastImpulse } = this.#subject;
    const momentum = ball.speed * 7200 * (4 / 3) * Math.PI * ball.radius ** 3;
    if (isBuilding) this.world.applyDamage({ position, radius: 1.5 + 1.5 * values.ballSize, energy: Math.round(1500 * values.power), seed: ++this.#blasts });
    else this.world.explode({ position, impulse: (blastImpulse ?? 7 * momentum) * values.power, radius: 0.6 * this.#size });
    this.#announceBlast(position, this.#size);
  }

  #announceBlast(position: Vector3, size: number): void {
    const { values, dust, speaker } = this.#theatre;
    for (let i = 0; i < 3 && values.dust; i++) dust.raise({ point: position, material: 'stone', size: 0.06 * size, violence: 4, puffs: 1.5 });
    for (const layer of values.sound ? (['knock', 'rubble'] as const) : []) speaker.mixer.play({ layer, size: 0.25 * size, loudness: 1 });
  }

  #listen(): void {
    const { world } = this;
    const { stage, dust, speaker, values } = this.#theatre;
    const most = 0.06 * this.#size;
    world.onBreak(({ point, material, size }) => {
      if (values.dust) dust.raise({ point, material, size: MathUtils.clamp(size, most / 6, most), violence: 1.34, puffs: 0.16 });
    });
    world.onContact(({ a, b, point, material, size, speed }) => {
      const violence = Math.min(speed / 10, 4);
      if (values.dust && speed >= 2) dust.raise({ point, material, size: Math.min(size, most), violence, puffs: Math.min(violence ** 2 / 2, 1.5) });
      for (const shell of [a, b].filter((body) => this.#shells.delete(body))) {
        if (shell.exists) shell.remove();
        this.#blast(new Vector3().copy(point));
      }
    });
    world.onFracture(({ point, material, size }) => {
      for (let i = 0; i < 8 && values.dust; i++) dust.raise({ point, material, size: Math.min(0.15 * size, most), violence: 1.34, puffs: 0.6 });
    });
    world.onCrush(({ pieces, point, material, size }) => {
      // One that was cut again is among the fractures.
      if (pieces.length > 0 || !values.dust) return;
      for (let i = 0; i < 4; i++) dust.raise({ point, material, size: MathUtils.clamp(size / 2, most / 6, most), violence: 1.34, puffs: 1.5 });
    });
    world.on('hole', ({ point, material, size }) => {
      if (values.dust) dust.raise({ point, material, size, violence: 2, puffs: 1.5 });
    });
    const ground = new Vector3();
    world.on('step', () => {
      // The camera stays where it is while the ground shakes.
      const offset = world.groundOffset;
      for (const place of [stage.camera.position, stage.orbit.target]) place.add(ground).sub(offset);
      ground.copy(offset);
      const right = new Vector3().setFromMatrixColumn(stage.camera.matrixWorld, 0);
      if (values.sound) speaker.mixer.hear(world, { position: stage.camera.position, right, focusDistance: stage.distance });
    });
  }
}
