import { engine, toBytes } from './engine.js';
import type { MaterialLike } from './material.js';
import type { PoseOptions, Vec3, Vec3Like } from './math.js';
import { Resource } from './resource.js';

export type PartState = 'intact' | 'cracked' | 'breached' | 'gone';

/** `thresholds` is the damage at which a part is cracked, breached and gone. */
export type BuildingMaterial =
  | MaterialLike
  | { material?: MaterialLike; thresholds?: readonly number[]; colour?: readonly number[] };

export interface BuildingRecipe {
  seed?: number;
  storeys?: number;
  width?: number;
  depth?: number;
  /** The `[x, z]` of each corner, in place of `width` and `depth`. */
  footprint?: readonly (readonly number[])[];
  storeyHeight?: number;
  roof?: 'flat' | 'pitched' | 'hipped';
  walls?: BuildingMaterial;
  floors?: BuildingMaterial;
  roofDeck?: BuildingMaterial;
  furniture?: boolean;
  /** Columns and beams carry it, and its walls only fill them in. */
  frame?: boolean;
}

export interface BuildingPartOptions extends PoseOptions {
  key: string;
  box?: Vec3Like;
  hull?: readonly Vec3Like[];
  material?: BuildingMaterial;
  /** Needs no support. */
  anchor?: boolean;
  indestructible?: boolean;
  restsOn?: readonly string[];
  ties?: readonly string[];
}

/** A recipe, or parts of your own, and where the middle of the footprint stands. */
export type BuildingOptions = (BuildingRecipe | { parts: readonly BuildingPartOptions[] }) &
  PoseOptions & {
    /** Whole degrees about +y, in place of `rotation`. */
    heading?: number;
    maxLateralSteps?: number;
    /** Damage to start with, as a report gives it. */
    damage?: string;
  };

export interface DamageOptions {
  position: Vec3Like;
  /** Metres. Damage falls linearly to nothing there. */
  radius?: number;
  /** The damage at the centre, in the units of the thresholds. */
  energy?: number;
  seed?: number;
}

export interface BuildingReport {
  damage_hash: string;
  /** The whole damage state, in hexadecimal. */
  damage: string;
  parts: Record<string, PartState>;
}

export interface PlacedBuildingReport extends BuildingReport {
  mass: number;
  centre: [number, number, number];
}

/** A building in a world. */
export interface PlacedBuilding {
  /** Its key in the world's report. */
  name: string;
  report(): PlacedBuildingReport;
  remove(): void;
}

/** A part that is gone, and how many steps after the event it lets go. */
export interface Release {
  part: string;
  tick: number;
  /** By the hit itself; otherwise it lost its support. */
  destroyed: boolean;
}

/** A building's exact damage, with no world: the same on every machine, so a server can run it alone. */
export class Building extends Resource {
  /** Each part's envelope is a convex hull, in metres, in the building's frame. */
  readonly parts: readonly { key: string; envelope: Vec3[] }[];

  constructor(options: BuildingOptions = {}) {
    const reply = engine().define('building.create', [], options);
    super(reply.number(), 'building');
    this.parts = reply.json<string[]>().map((key) => ({ key, envelope: reply.list(() => reply.vec3()) }));
  }

  /** The state is final at once. The releases say when to show each part's fall. */
  applyDamage(options: DamageOptions): Release[] {
    const reply = engine().define('building.damage', [this.handle], options);
    return reply.list(() => ({ part: this.parts[reply.number()].key, tick: reply.number(), destroyed: reply.boolean() }));
  }

  report(): BuildingReport {
    return engine().call('building.report', [this.handle]).json();
  }

  /** The damage in a few bytes. */
  save(): Uint8Array<ArrayBuffer> {
    return engine().call('building.save', [this.handle]).array(Uint8Array);
  }

  /** Refuses bytes that are corrupt, or that belong to another building. */
  resume(bytes: ArrayBufferLike | ArrayBufferView): void {
    engine().call('building.resume', [this.handle], [toBytes(bytes, 'saved damage')]);
  }
}
