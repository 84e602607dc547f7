import { Asset } from './asset.js';
import type { PlacedBuildingReport } from './building.js';
import type { Input } from './engine.js';
import { SpallError } from './error.js';
import { readBytes } from './host.js';
import { type ModelInput, modelInputs } from './mesh.js';

/** A parsed scene file, the text of one, or the name of a built-in scene such as 'barn'. */
export type Scene = object | string;

export interface SceneOptions {
  /** Gives a model or a vehicle file that the scene names. By default Node reads that path, and a browser fetches that URL. */
  readFile?: (file: string) => ModelInput | Asset | Promise<ModelInput | Asset>;
}

type Triple = [number, number, number];

interface Solves {
  converged: boolean;
  load_solves: number;
  unconverged_load_solves: number;
}

/** The report of the `spall` command, key for key. */
export interface Report {
  version: number;
  steps: number;
  backend: 'cpu' | 'gpu';
  state_hash: string;
  step_ms: { mean: number; p99: number; max: number };
  piece_count: number;
  bond_count: number;
  bonds_broken: number;
  awake_count: number;
  /** How often a body's motion went wrong, so that it was put back at rest. */
  failed_count: number;
  /** Of any piece or vehicle, over the whole run. Only the CPU back end measures it. */
  peak_speed?: number;
  /** The pieces that were crushed through, over the whole run. `dust_mass` is the part that left the world. */
  crushed_count: number;
  crushed_mass: number;
  dust_mass: number;
  /** Over the whole run. */
  solver: Solves & { steps_out_of_substeps: number; steps_out_of_slices: number };
  last_step: Solves & { slices: number; substeps: number; out_of_substeps: boolean; out_of_slices: boolean; cracks_waited: boolean; work: number };
  bodies: Record<string, BodyReport>;
  buildings: Record<string, PlacedBuildingReport>;
  vehicles: Record<string, VehicleReport>;
  instances?: Record<string, InstanceReport>;
  bonds?: Record<string, LoadReport>;
  joints?: Record<string, LoadReport>;
}

export interface BodyReport {
  position: Triple;
  rotation: [number, number, number, number];
  velocity: Triple;
  angular_velocity: Triple;
  bond_force: Triple;
  bond_torque: Triple;
  asleep: boolean;
}

export interface InstanceReport {
  piece_count: number;
  bond_count: number;
  bonds_broken: number;
  mass: number;
  centre: Triple;
  max_speed: number;
}

export interface LoadReport {
  broken: boolean;
  force: Triple;
  torque: Triple;
  utilisation: number;
  bend: number;
}

export interface VehicleReport {
  /** The body's greatest lasting shortening along its length, in metres. */
  crush: number;
  detached: string[];
}

/** @internal */
export function sceneText(scene: Scene): string {
  if (typeof scene === 'string') return scene;
  if (typeof scene !== 'object' || scene === null) throw new SpallError('a scene must be an object, a text or a name');
  // JSON would turn such a number into null, which a scene takes for its default.
  return JSON.stringify(scene, (key, value: unknown) => {
    if (typeof value === 'number' && !Number.isFinite(value)) throw new SpallError(`scene: "${key}" must be finite, not ${value}`);
    return value;
  });
}

/** @internal Each file's name and contents, for `read_scene` in web/bindings/scenes.cpp. */
export async function fileInputs(files: string[], { readFile = readBytes }: SceneOptions): Promise<Input[]> {
  const inputs = files.map(async (file) => {
    const contents = await readFile(file);
    return [file, ...modelInputs(contents instanceof Asset ? contents.toGlb() : contents)];
  });
  return (await Promise.all(inputs)).flat();
}
