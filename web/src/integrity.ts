import { type Asset, handleOf } from './asset.js';
import { engine } from './engine.js';
import type { Reply } from './reply.js';
import { Resource } from './resource.js';

/** A hit adds its strength to the struck piece's bonds, then spreads, multiplied by both factors at each step. */
export interface IntegrityOptions {
  propagation?: number;
  decay?: number;
  /** A bond breaks once its stress is past this times (1 - brittleness). */
  threshold?: number;
  /** A hit spreads no further once it is weaker than this. */
  least?: number;
}

/** Bonds and pieces are given by their indices in the asset. */
export interface IntegrityDamage {
  brokenBonds: number[];
  /** Groups of pieces that came away. */
  fallen: number[][];
  /** If the struck piece lost all its bonds, how much of the hit that did not take. */
  spare: number;
}

function readDamage(reply: Reply): IntegrityDamage {
  return { brokenBonds: reply.numbers(), fallen: reply.list(() => reply.numbers()), spare: reply.number() };
}

/** A cheap damage rule that needs no world, so it also serves another physics engine. */
export class IntegrityGraph extends Resource {
  constructor(asset: Asset, options: IntegrityOptions = {}) {
    super(engine().define('integrity.create', [handleOf(asset)], { integrity: options }).number(), 'integrity graph');
  }

  hit(piece: number, strength: number): IntegrityDamage {
    return readDamage(engine().call('integrity.hit', [this.handle, piece, strength]));
  }

  breakBonds(bonds: readonly number[]): IntegrityDamage {
    return readDamage(engine().define('integrity.break', [this.handle], { bonds }));
  }

  /** By bond, the share of its threshold that it has gathered; Infinity once it is broken. */
  wear(): Float64Array<ArrayBuffer> {
    return engine().call('integrity.wear', [this.handle]).array(Float64Array);
  }
}
