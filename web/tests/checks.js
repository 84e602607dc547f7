// What the tests share.
import assert from 'node:assert/strict';
import { SpallError } from 'spall';
import { BoxGeometry } from 'three';

/** @param {number | undefined} actual @param {number} expected */
export function assertNear(actual, expected, tolerance = 1e-3) {
  assert.ok(Math.abs((actual ?? NaN) - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** @param {RegExp} cause */
export const refusal = (cause) => (/** @type {unknown} */ error) => {
  assert.ok(error instanceof SpallError && error.kind === 'bad-input', String(error));
  assert.match(error.message, cause);
  return true;
};

/** @param {() => unknown} act @param {RegExp} cause */
export const assertRefuses = (act, cause) => assert.throws(act, refusal(cause));

/** @param {import('spall').World} world @param {number} steps */
export function run(world, steps) {
  for (let step = 0; step < steps; step++) world.step();
}

/** @param {import('three').BufferGeometry} geometry */
export function meshOf({ attributes, index, groups } = new BoxGeometry()) {
  return { positions: attributes.position.array, normals: attributes.normal.array, uvs: attributes.uv.array, indices: index?.array, groups };
}

/** @param {number} seed */
export const randomFrom = (seed) => () => (seed = (seed * 16807) % 2147483647) / 2147483647;
