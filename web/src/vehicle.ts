import type { PoseOptions, Vec3, Vec3Like } from './math.js';
import { type MeshData, readMesh } from './mesh.js';
import type { World } from './world.js';

/** Its position is the middle of its footprint, on the ground, and it faces +z. */
export interface VehicleOptions extends PoseOptions {
  model?: 'sedan' | 'pickup';
  velocity?: Vec3Like;
  /** Its key in the world's report. */
  name?: string;
}

export interface VehicleControls {
  /** From -1, full reverse, to 1. */
  throttle?: number;
  /** From 0 to 1. */
  brake?: number;
  /** From -1 to 1. */
  steering?: number;
}

export interface VehicleState {
  position: Vec3;
  velocity: Vec3;
  /** The body's greatest lasting shortening along its length, in metres. */
  crush: number;
}

/** A soft-body car. */
export class Vehicle {
  /** @internal */
  constructor(
    readonly world: World,
    readonly id: number,
  ) {}

  /** The controls hold until the next call. Those left out are 0. */
  drive({ throttle = 0, brake = 0, steering = 0 }: VehicleControls): void {
    this.world.call('vehicle.drive', this.id, throttle, brake, steering);
  }

  get state(): VehicleState {
    return this.world.call('vehicle.state', this.id).json();
  }

  /** Its skin as it is now, in world coordinates. */
  mesh(): MeshData {
    return readMesh(this.world.call('vehicle.mesh', this.id));
  }

  remove(): void {
    this.world.edit('vehicle.remove', this.id);
  }
}
