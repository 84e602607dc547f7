// The scenes on offer, and a visitor's own model.
import { Asset, type BackendOptions, type FractureOptions, type MaterialLike, World, fractureAsync } from 'spall';
import { type ReadMesh, readObject } from 'spall/three';
import { Box3, Group, type Material, type MeshStandardMaterial, Vector3 } from 'three/webgpu';
import type { ModelFile } from './model-files.js';
import type { Values } from './settings.js';

export interface Subject {
  world: World;
  ball: { radius: number; speed: number; material?: MaterialLike };
  /** Whether it takes its damage by the exact rule, so that a ball must burst to do any. */
  isBuilding?: boolean;
  /** What the camera takes in, if not everything. */
  frame?: Box3;
  /** Whether meshes are drawn in the colours that the engine has for them. */
  keepsColours?: boolean;
  /** A model's own, by `materialIndex`. */
  materials?: Material[];
}

const cannonball = { radius: 0.12, speed: 55 };

const timber = (box: number[], position: number[]): object => ({ box, position, material: 'wood', fixed: true });

const glassPane = {
  bodies: [
    { box: [1.8, 1.3, 0.012], position: [0, 1.15, 0], material: 'glass', fixed: true, destructible: { max_pieces: 160, depth: 2 } },
    ...[-0.95, 0.95].map((x) => timber([0.09, 1.9, 0.09], [x, 0.95, 0])),
    ...[0.45, 1.85].map((y) => timber([1.81, 0.09, 0.07], [0, y, 0])),
  ],
};

const quarterTurn = [0, -Math.SQRT1_2, 0, Math.SQRT1_2];

const crashTest = {
  bodies: [{ box: [1, 1.5, 3.4], position: [-3, 0.75, 0], material: 'concrete', fixed: true }],
  vehicles: [{ name: 'car', model: 'sedan', position: [12, 0, 0], rotation: quarterTurn, velocity: [-15.6, 0, 0] }],
};

export async function openScene(name: string, options: BackendOptions): Promise<Subject> {
  const open = async (scene: object | string, extras: Partial<Subject> = {}, backend = options.backend): Promise<Subject> =>
    ({ world: await World.fromScene(scene, { ...options, backend }), ball: cannonball, keepsColours: true, ...extras });
  if (name === 'glass-pane') return open(glassPane, { ball: { radius: 0.035, speed: 25 } });
  if (name === 'building') return open('house', { isBuilding: true });
  // Vehicles run on the CPU alone.
  if (name === 'car') return open(crashTest, { frame: new Box3(new Vector3(-3.5, 0, -1.5), new Vector3(3, 1.5, 1.5)) }, 'cpu');
  return open(name);
}

/** Past this many corners, the attributes of a generated look would take too much memory. */
const mostDressedCorners = 600_000;

/** A model that was dropped on the page. It is cut again only when the controls ask for other pieces. */
export class OwnModel {
  readonly name: string;
  readonly #source: ReadMesh;
  readonly #isFractured: boolean;
  #asset?: Asset;
  #cutFor = '';

  constructor({ name, object, fractured }: ModelFile) {
    this.name = name;
    this.#source = readObject(new Group().add(object));
    this.#asset = fractured && Asset.fromGlb(fractured);
    this.#isFractured = !!fractured;
  }

  async open({ material, pattern, pieces, size }: Values, options: BackendOptions): Promise<Subject> {
    const cutting = { material, pattern, pieces, size } as FractureOptions;
    if (!this.#isFractured && this.#cutFor !== JSON.stringify(cutting)) {
      const asset = await fractureAsync(this.#source.mesh, cutting);
      this.#asset?.dispose();
      [this.#asset, this.#cutFor] = [asset, JSON.stringify(cutting)];
    }
    const world = await World.fromAsset(this.#asset!, options);
    const { radius, velocity, material: ballMaterial } = world.aim({ flight: 3 * world.dt });
    const ball = { radius, speed: 1.5 * Math.hypot(...(Object.values(velocity) as number[])), material: ballMaterial };
    if (this.#isFractured) return { world, ball, keepsColours: true };

    const { mesh, materials } = this.#source;
    const saysNothing = (each: Material): boolean => each.userData.isUnpainted === true || (['glass', 'ice'].includes(material) && !(each as MeshStandardMaterial).map);
    return { world, ball, materials: materials.every(saysNothing) && mesh.indices.length <= mostDressedCorners ? undefined : materials };
  }

  dispose(): void {
    this.#asset?.dispose();
    for (const material of this.#source.materials) {
      for (const each of [...Object.values(material), material] as ({ dispose?(): void } | null)[]) each?.dispose?.();
    }
  }
}
