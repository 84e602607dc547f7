import type { Body, FlawOptions } from './body.js';
import { engine } from './engine.js';
import type { Handles } from './handles.js';
import type { IntegrityOptions } from './integrity.js';
import type { PoseOptions, Vec3Like } from './math.js';
import type { Owner } from './owner.js';

export interface InstanceOptions extends PoseOptions {
  velocity?: Vec3Like;
  angularVelocity?: Vec3Like;
  /** Replaces real strengths by a multiple of what each bond carries at rest, so that any structure stands. */
  standingStrength?: boolean | { leastG?: number };
  /** If false, its bonds neither break nor yield by themselves. */
  breaksUnderLoad?: boolean;
  /** Lets hits wear its bonds by this rule, in place of their loads. */
  integrity?: boolean | IntegrityOptions;
  flaws?: FlawOptions;
}

/** An asset placed in a world, with its own damage. */
export class Instance {
  /** Yours to use. A world gives the same `Instance` each time. */
  userData: unknown;

  /** @internal */
  constructor(
    readonly world: Owner,
    readonly id: number,
    private readonly handles: Handles,
    private readonly forget: () => void,
  ) {}

  /** In the order of the asset's pieces. Removed ones stay in the list. */
  bodies(): Body[] {
    return this.handles.bodies(this.world.call('instance.bodies', this.id));
  }

  /** The pieces that are called `name`, or whose names continue it after a slash, and that are still there. */
  bodiesNamed(name: string): Body[] {
    return this.handles.bodies(engine().call('instance.named', [this.world.handle, this.id], [String(name)]));
  }

  /** Breaks bonds by their indices in the asset, as when a server has decided. */
  breakBonds(bonds: readonly number[]): void {
    engine().define('instance.break', [this.world.handle, this.id], { bonds });
  }

  /** Puts it back as it was added, with new bodies. */
  rebuild(): void {
    this.world.edit('instance.rebuild', this.id);
  }

  remove(): void {
    this.world.edit('instance.remove', this.id);
    this.forget();
  }
}
