// What a World's methods take and give.
import type { BackendOptions } from './backend.js';
import type { Body } from './body.js';
import type { MaterialLike } from './material.js';
import type { Vec3, Vec3Like } from './math.js';
import type { Vehicle } from './vehicle.js';

export interface WorldSettings {
  gravity?: Vec3Like;
  /** The length of a step; 1/60 s by default. */
  dt?: number;
  sleep?: boolean;
  /** A fixed plane at y = 0, which is there by default. */
  ground?: boolean;
  groundMaterial?: MaterialLike;
  /** Multiplies the solver's substeps and its budgets of work. */
  effort?: number;
  /** Past this many balls, the oldest is removed. */
  maxProjectiles?: number;
  /** Pieces that have come away stay for good, unless they get a lifetime in seconds, a least size or a budget. */
  debris?: DebrisOptions;
  budget?: BudgetOptions;
}
export interface DebrisOptions {
  lifetime?: number;
  fade?: number;
  smallest?: number;
  budget?: number;
}
/** Holds each step of a CPU world to an amount of work, as `StepReport.work` counts it. */
export interface BudgetOptions {
  work?: number;
  /** What may be done to debris. The last two apply up to `largestRetired`, 0.5 m by default. */
  freeze?: boolean;
  retire?: boolean;
  oneWay?: boolean;
  largestRetired?: number;
  /** What looks smallest from here is given up first. */
  focus?: Vec3Like;
}
export type WorldOptions = WorldSettings & BackendOptions;

/** By default, an iron ball of radius 0.12 m. */
export interface ProjectileOptions {
  from: Vec3Like;
  velocity?: Vec3Like;
  radius?: number;
  material?: MaterialLike;
}

export interface ExplosionOptions {
  position: Vec3Like;
  /** Kilograms of TNT, in place of `impulse` and `radius`. Its wave arrives in the steps that follow. */
  tnt?: number;
  /** N·s, summed over all directions. */
  impulse?: number;
  radius?: number;
  /** Whether a body shelters what lies behind it. */
  shielding?: boolean;
  mask?: number;
}

/** By default, a rifle round: 4 g and 5.6 mm, at 900 m/s. */
export interface ShotOptions {
  from: Vec3Like;
  velocity?: Vec3Like;
  mass?: number;
  calibre?: number;
  /** The radius of its ogive, in calibres: 3 by default, and 0.5 for a ball. */
  nose?: number;
  range?: number;
  mask?: number;
}

/** A round's way through one body, or through a window or a panel of a vehicle. If `exitSpeed` is 0, `exit` is where it came to rest. */
export interface Passage {
  body?: Body;
  vehicle?: Vehicle;
  entry: Vec3;
  exit: Vec3;
  entrySpeed: number;
  exitSpeed: number;
}

export interface ShotResult {
  passages: Passage[];
  /** What is left after the last. Zero if it was stopped. */
  velocity: Vec3;
}

/** A made-up quake of `peakG`, or a record, which `peakG` then scales. */
export interface QuakeOptions {
  /** The greatest acceleration, in g. */
  peakG?: number;
  duration?: number;
  seed?: number;
  /** The line along which a made-up quake shakes; by default, every level direction. */
  direction?: Vec3Like;
  /** Rows of a time in seconds, and the acceleration along x, y and z. */
  samples?: readonly (readonly [number, number, number, number])[];
  /** Of the samples; m/s² by default. */
  unit?: 'g' | 'm/s2' | 'cm/s2';
}

export interface RayOptions {
  maxDistance?: number;
  mask?: number;
  /** Sweeps a sphere in place of a ray. */
  radius?: number;
}

export interface RayHit {
  body: Body;
  point: Vec3;
  normal: Vec3;
  distance: number;
}

/** What a cast gives, or a ray that asks for vehicles. */
export interface CastHit extends Omit<RayHit, 'body'> {
  body?: Body;
  /** In place of `body`. */
  vehicle?: Vehicle;
}

export interface CastOptions {
  direction: Vec3Like;
  maxDistance?: number;
  mask?: number;
  vehicles?: boolean;
  /** It passes through this body, and through all that this body does not collide with. */
  self?: Body;
}

/** Where a shape lies deepest in a body. Moving it by `depth` along `normal` frees that point. */
export interface Penetration {
  body: Body;
  point: Vec3;
  normal: Vec3;
  depth: number;
}

export interface DebugOptions {
  shapes?: boolean;
  bonds?: boolean;
  loads?: boolean;
  metresPerNewton?: number;
  /** Only the bodies that reach into this box are drawn. */
  region?: { min: Vec3Like; max: Vec3Like };
}

export interface WorldStats {
  steps: number;
  /** The ground does not count. */
  bodies: number;
  awakeBodies: number;
  /** Broken ones too. */
  bonds: number;
  brokenBonds: number;
  contacts: number;
}

/** No bond breaks on a load that has not converged. A budget that runs out leaves contacts and bonds too soft, or a hit unfollowed. */
export interface StepReport {
  converged: boolean;
  loadSolves: number;
  unconvergedLoadSolves: number;
  /** The parts that the step was cut into, to follow fast hits. */
  slices: number;
  /** Of the most finely stepped contact island, summed over the slices. */
  substeps: number;
  /** The budgets that ran out. `effort` raises them. */
  outOfSubsteps: boolean;
  outOfSlices: boolean;
  /** The budget kept something rigid that might have broken. */
  cracksWaited: boolean;
  /** On the CPU, in sweeps over one contact. It is the same on every machine. */
  work: number;
}
