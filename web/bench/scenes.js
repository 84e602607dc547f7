// The pile and the wall of docs/benchmarks.md, as data that any engine can take.
import { Quaternion } from 'three';

export const brick = { size: [0.44, 0.14, 0.2], density: 1900, friction: 0.6 };
export const dt = 1 / 60;
export const g = 9.81;

/**
 * @typedef {{ position: number[], rotation: number[] }} Pose
 * @typedef {{ a: number, b: number, point: number[] }} Bond `b` is -1 for the footing.
 * @typedef {{ name: 'pile' | 'wall', bricks: Pose[], bonds: Bond[], footing?: { size: number[], position: number[] }, sway: number }} Scene
 * @typedef {{ name: string, step(gravity: number[]): void, states(): (Pose & { velocity: number[] })[], dispose(): void }} Engine
 */

/** @param {number} seed */
const randomFrom = (seed) => () => (seed = (seed * 48271) % 2147483647) / 2147483647;

/** @returns {Scene} */
export function pile(count = 10000) {
  const random = randomFrom(12345);
  const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  const across = Math.max(1, Math.round(Math.sqrt(count / 25)));
  const bricks = Array.from({ length: 25 * across ** 2 }, (_, i) => ({
    position: [((i % across) - across / 2) * 0.6, (Math.floor(i / across ** 2) + 1) * 0.5, ((Math.floor(i / across) % across) - across / 2) * 0.6],
    rotation: new Quaternion(normal(), normal(), normal(), normal()).normalize().toArray(),
  }));
  return { name: 'pile', bricks, bonds: [], sway: 0 };
}

/** @returns {Scene} */
export function wall(count = 5000) {
  const courses = Math.max(1, Math.round(Math.sqrt(count / 2)));
  const length = 2 * courses;
  const [long, tall, deep] = brick.size;
  const footing = { size: [(length + 2) * long, 0.2, 3 * deep], position: [0, 0.1, 0] };
  /** @type {Scene} */
  const scene = { name: 'wall', bricks: [], bonds: [], footing, sway: 0.05 };
  for (let course = 0; course < courses; course++) {
    for (let i = 0; i < length; i++) {
      const [x, y] = [(i + 0.25 + 0.5 * (course % 2) - length / 2) * long, 0.2 + (course + 0.5) * tall];
      const a = scene.bricks.push({ position: [x, y, 0], rotation: [0, 0, 0, 1] }) - 1;
      if (i > 0) scene.bonds.push({ a, b: a - 1, point: [x - long / 2, y, 0] });
      if (course === 0) scene.bonds.push({ a, b: -1, point: [x, y - tall / 2, 0] });
      for (const side of course > 0 ? [0, 1] : []) {
        const below = i + side - 1 + (course % 2);
        if (below >= 0 && below < length) scene.bonds.push({ a, b: (course - 1) * length + below, point: [x + (side - 0.5) * long / 2, y - tall / 2, 0] });
      }
    }
  }
  return scene;
}
