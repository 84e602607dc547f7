// Judges a run from poses and velocities alone, so that every engine is measured in the same way.
import { Quaternion, Vector3 } from 'three';
import { brick, dt, g } from './scenes.js';

/** @import { Engine, Pose, Scene } from './scenes.js' */
/** @typedef {ReturnType<Engine['states']>} States */

/** @param {number[]} values */
const percentile99 = (values) => values.toSorted((a, b) => a - b)[Math.floor(0.99 * values.length)] ?? 0;

/** @param {Pose} pose */
function boxOf({ position, rotation }) {
  const turn = new Quaternion().fromArray(rotation);
  const axes = [0, 1, 2].map((i) => new Vector3().setComponent(i, 1).applyQuaternion(turn));
  /** @param {Vector3} direction */
  const reach = (direction) => axes.reduce((sum, axis, i) => sum + (Math.abs(axis.dot(direction)) * brick.size[i]) / 2, 0);
  return { centre: new Vector3().fromArray(position), axes, reach };
}

/** The depth of each overlap: the least along any of the axes that could part two boxes. @param {States} states */
function overlaps(states) {
  const boxes = states.map(boxOf).sort((a, b) => a.centre.x - b.centre.x);
  const diagonal = Math.hypot(...brick.size);
  const depths = boxes.map((box) => box.reach(new Vector3(0, 1, 0)) - box.centre.y);
  boxes.forEach((a, i) => {
    for (let k = i + 1; k < boxes.length && boxes[k].centre.x - a.centre.x < diagonal; k++) {
      const b = boxes[k];
      if (a.centre.distanceTo(b.centre) > diagonal) continue;
      const crossed = a.axes.flatMap((u) => b.axes.map((v) => u.clone().cross(v))).filter((axis) => axis.length() > 1e-6);
      const axes = [...a.axes, ...b.axes, ...crossed.map((axis) => axis.normalize())];
      depths.push(Math.min(...axes.map((axis) => a.reach(axis) + b.reach(axis) - Math.abs(axis.dot(a.centre) - axis.dot(b.centre)))));
    }
  });
  return depths.filter((depth) => depth > 0);
}

/** `before` and `after` are on either side of the last step. @param {Scene} scene @param {States} before @param {States} after */
export function judge(scene, before, after) {
  if (scene.name === 'pile') {
    const [depth, speed] = [percentile99(overlaps(after)), percentile99(after.map(({ velocity }) => Math.hypot(...velocity)))];
    return { passes: depth < 0.026 && speed < 0.1, text: `99% of overlaps under ${(1e3 * depth).toFixed(0)} mm, of speeds under ${(100 * speed).toFixed(0)} cm/s` };
  }
  // The peers do not tell a joint's load, but the footing bears the weight plus the change in momentum.
  const error = Math.abs(after.reduce((sum, { velocity }, i) => sum + velocity[1] - before[i].velocity[1], 0) / (after.length * dt * g));
  const sag = after.reduce((most, { position }, i) => Math.max(most, scene.bricks[i].position[1] - position[1]), 0);
  return { passes: error < 0.02 && sag < 0.01, text: `base load off by ${(100 * error).toFixed(1)}% at the end, sag ${(1e3 * sag).toFixed(1)} mm` };
}
