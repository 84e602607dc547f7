import { SpallError } from './error.js';

/** Turns the time that has passed into whole steps. */
export class Clock {
  /** Seconds that no step has covered yet. */
  unspent = 0;

  /** Returns how many steps of `dt` are now due. */
  advance(elapsed: number, dt: number): number {
    if (!(elapsed >= 0 && elapsed < Infinity)) throw new SpallError(`the elapsed time must be 0 seconds or more, not ${elapsed}`);
    // Without the allowance, three thirds of a step could add up to less than one.
    const due = Math.floor((this.unspent + elapsed) / dt + 1e-9);
    this.unspent = Math.max(0, this.unspent + elapsed - due * dt);
    return due;
  }
}
