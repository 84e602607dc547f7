import type { Body } from './body.js';
import { SpallError } from './error.js';
import type { Handles } from './handles.js';
import type { Joint } from './joint.js';
import type { MaterialKind } from './material.js';
import type { Vec3 } from './math.js';
import type { Reply } from './reply.js';
import type { Vehicle } from './vehicle.js';

/** Enough for a sound and a puff of dust. */
export interface EventPlace {
  point: Vec3;
  material: MaterialKind;
  /** Metres. */
  size: number;
}

/** A bond or a joint broke. For a joint with an anchor, `point` is the position of `a`, and the rest is zero. */
export interface BreakEvent extends EventPlace {
  a: Body;
  /** Null for a joint to the world itself. */
  b: Body | null;
  normal: Vec3;
  /** What it carried as it broke, in newtons. */
  force: number;
  /** If it came from `addJoint`. */
  joint?: Joint;
}

/** Two bodies met. The material and the size are the smaller one's. */
export interface ContactEvent extends EventPlace {
  a: Body;
  b: Body;
  normal: Vec3;
  /** Of approach, in m/s. */
  speed: number;
  impulse: number;
}

/** Some pieces, of which `body` is one, are no longer bonded to the rest. */
export interface SplitEvent extends EventPlace {
  body: Body;
  pieces: number;
  /** All of them. */
  bodies: Body[];
  mass: number;
}

/** A destructible body was replaced by its pieces. */
export interface FractureEvent extends EventPlace {
  body: Body;
  pieces: Body[];
  energy: number;
}

/** A brittle piece was crushed through. It has been removed, and is now either `pieces` or dust. */
export interface CrushEvent extends EventPlace {
  body: Body;
  /** Empty if it went to dust. Otherwise a `fracture` event has named them too. */
  pieces: Body[];
  mass: number;
}

/** A ductile destructible body absorbed a hit, and its mesh has changed. `size` is the dent's depth. */
export interface DentEvent extends EventPlace {
  body: Body;
  direction: Vec3;
  energy: number;
}

/** A round cut a hole or a crater, and the body's mesh has changed. `size` is its width. */
export interface HoleEvent extends EventPlace {
  body: Body;
}

/** A part of a vehicle was dented, lost its latch, came off or shattered. */
export interface VehicleEvent {
  kind: 'dent' | 'unlatch' | 'detach' | 'shatter';
  vehicle: Vehicle;
  /** An index into `vehicle.state.parts`. */
  part: number;
  point: Vec3;
  energy: number;
}

/** A vehicle's bodywork met a body or another vehicle. There is one for each step that the blow lasts. */
export interface VehicleHitEvent {
  vehicle: Vehicle;
  body?: Body;
  other?: Vehicle;
  point: Vec3;
  /** Towards `vehicle`. */
  normal: Vec3;
  speed: number;
  impulse: number;
}

/** A dynamic or kinematic body entered or left a sensor. One that is removed leaves it. */
export interface SensorEvent {
  sensor: Body;
  body: Body;
  entered: boolean;
}

/** Each step reports what happened in it, and through your calls since the step before. */
export interface WorldEvents {
  add: Body;
  break: BreakEvent;
  contact: ContactEvent;
  split: SplitEvent;
  fracture: FractureEvent;
  crush: CrushEvent;
  dent: DentEvent;
  hole: HoleEvent;
  vehicle: VehicleEvent;
  vehicleHit: VehicleHitEvent;
  sensor: SensorEvent;
  /** Its motion went wrong, and it was put back at rest. */
  fail: Body;
  remove: Body;
  /** After all other events, with the number of steps so far. */
  step: number;
}

type Name = keyof WorldEvents;
type Readers = { [N in Name]: (reply: Reply, handles: Handles) => WorldEvents[N] | undefined };

const vehicleEventKinds = ['dent', 'unlatch', 'detach', 'shatter'] as const;
const place = (reply: Reply): EventPlace => ({ point: reply.vec3(), material: reply.kind(), size: reply.number() });
const body = (reply: Reply, handles: Handles) => handles.body(reply.number());

/** In the order of `put_events` in web/bindings/stepping.cpp. */
const readers: Readers = {
  add: body,
  break(reply, handles) {
    const [joint, a, b] = [handles.joint(reply.number()), reply.number(), reply.number()];
    const rest = { normal: reply.vec3(), force: reply.number(), ...place(reply) };
    if (joint) return { a: joint.a, b: joint.b, joint, ...rest };
    // The engine does not say which bodies a scene's own joint held.
    return a === 0 ? undefined : { a: handles.body(a), b: handles.body(b), ...rest };
  },
  contact: (reply, handles) => ({
    a: body(reply, handles),
    b: body(reply, handles),
    normal: reply.vec3(),
    speed: reply.number(),
    impulse: reply.number(),
    ...place(reply),
  }),
  split: (reply, handles) => ({
    body: body(reply, handles),
    pieces: reply.number(),
    bodies: handles.bodies(reply),
    mass: reply.number(),
    ...place(reply),
  }),
  fracture: (reply, handles) => ({
    body: body(reply, handles),
    pieces: handles.bodies(reply),
    energy: reply.number(),
    ...place(reply),
  }),
  crush: (reply, handles) => ({ body: body(reply, handles), pieces: handles.bodies(reply), mass: reply.number(), ...place(reply) }),
  dent: (reply, handles) => ({ body: body(reply, handles), direction: reply.vec3(), energy: reply.number(), ...place(reply) }),
  hole: (reply, handles) => ({ body: body(reply, handles), ...place(reply) }),
  vehicle: (reply, handles) => ({
    kind: vehicleEventKinds[reply.number()],
    vehicle: handles.vehicle(reply.number()),
    part: reply.number(),
    point: reply.vec3(),
    energy: reply.number(),
  }),
  vehicleHit(reply, handles) {
    const [vehicle, struck, other] = [handles.vehicle(reply.number()), reply.number(), reply.number()];
    const met = struck === 0 ? { other: handles.vehicle(other) } : { body: handles.body(struck) };
    return { vehicle, ...met, point: reply.vec3(), normal: reply.vec3(), speed: reply.number(), impulse: reply.number() };
  },
  sensor: (reply, handles) => ({ sensor: body(reply, handles), body: body(reply, handles), entered: reply.boolean() }),
  fail: body,
  remove: body,
  step: (reply) => reply.number(),
};
const names = Object.keys(readers) as Name[];

/** @internal */
export class Listeners {
  readonly #lists = names.map(() => new Set<(event: never) => void>());

  add<N extends Name>(name: N, listener: (event: WorldEvents[N]) => void): () => void {
    const list = this.#lists[names.indexOf(name)];
    if (!list) throw new SpallError(`there is no event called "${name}"; there are ${names.join(', ')}`);
    if (typeof listener !== 'function') throw new SpallError('a listener must be a function');
    list.add(listener);
    return () => void list.delete(listener);
  }

  clear(): void {
    for (const list of this.#lists) list.clear();
  }

  /** A bit for each kind that someone listens to. The engine writes no others. */
  get wanted(): number {
    return this.#lists.reduce((bits, list, index) => (list.size > 0 ? bits | (1 << index) : bits), 0);
  }

  /** Reads the whole reply before it calls anyone, since a listener may call the engine. */
  dispatch(reply: Reply, handles: Handles): void {
    const events = names.map((name) => reply.list(() => readers[name](reply, handles)));
    // A body that had no mesh gets one with its first hole.
    for (const id of reply.numbers()) handles.body(id).forget();
    handles.dropBodies(reply.numbers());
    for (const event of events[names.indexOf('break')] as (BreakEvent | undefined)[]) {
      if (event?.joint && event.joint.id < 0 && event.a.exists) event.point = event.a.position;
    }
    events.forEach((list, index) => {
      for (const event of list) {
        if (event !== undefined) for (const listener of this.#lists[index]) listener(event as never);
      }
    });
  }
}
