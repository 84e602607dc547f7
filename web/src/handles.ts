import { Body } from './body.js';
import { SpallError } from './error.js';
import { Joint } from './joint.js';
import type { Owner } from './owner.js';
import type { Reply } from './reply.js';
import { Vehicle } from './vehicle.js';

/** Gives one object for each of a world's ids, so that callers can compare them and keep data on them. */
export class Handles {
  readonly #bodies = new Map<number, Body>();
  readonly #joints = new Map<number, Joint>();
  readonly #vehicles = new Map<number, Vehicle>();

  constructor(private readonly world: Owner) {}

  body(id: number): Body {
    let body = this.#bodies.get(id);
    if (!body) this.#bodies.set(id, (body = new Body(this.world, id, (other) => this.body(other))));
    return body;
  }
  bodies(reply: Reply): Body[] {
    return reply.list(() => this.body(reply.number()));
  }
  idOf(body: Body): number {
    if (!(body instanceof Body) || body.world !== this.world) throw new SpallError('expected a body of this world');
    return body.id;
  }

  vehicle(id: number): Vehicle {
    let vehicle = this.#vehicles.get(id);
    if (!vehicle) this.#vehicles.set(id, (vehicle = new Vehicle(this.world, id, (body) => this.body(body), () => this.#vehicles.delete(id))));
    return vehicle;
  }

  joint(id: number): Joint | undefined {
    return this.#joints.get(id);
  }
  addJoint(id: number, a: Body, b: Body | null): Joint {
    const joint = new Joint(this.world, id, a, b, () => this.#joints.delete(id));
    this.#joints.set(id, joint);
    return joint;
  }

  dropBodies(ids: readonly number[]): void {
    if (ids.length === 0) return;
    for (const id of ids) this.#bodies.delete(id);
    const gone = new Set<number | undefined>(ids);
    for (const [id, { a, b }] of this.#joints) {
      if (gone.has(a.id) || gone.has(b?.id)) this.#joints.delete(id);
    }
  }

  /** For when the whole state has been replaced. */
  review(): void {
    const gone: number[] = [];
    for (const body of this.#bodies.values()) {
      body.forget();
      if (!body.exists) gone.push(body.id);
    }
    this.dropBodies(gone);
  }
}
