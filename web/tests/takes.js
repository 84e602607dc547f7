// One take, twice: as the program delivers it, and as the package's own engine plays it.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Matrix4, Quaternion, Vector3 } from 'three';

const sceneFile = fileURLToPath(new URL('../../tests/delivery/shot.json', import.meta.url));
export const steps = 48;

/** @param {string} folder @param {string[]} words */
export function runProgram(folder, ...words) {
  execFileSync(fileURLToPath(new URL('../../build/spall', import.meta.url)), [...words, '--threads', '1', '-q'], { cwd: folder });
}

/** @param {string} folder @param {string[]} options */
export const deliver = (folder, ...options) => runProgram(folder, 'run', sceneFile, '--steps', String(steps), ...options);

/**
 * For each step, the matrix of each piece that was there at the start, or null once it is gone.
 * @param {typeof import('spall').World} World
 */
export async function simulate(World) {
  const world = await World.fromScene(readFileSync(sceneFile, 'utf8'), { backend: 'cpu' });
  const pieces = world.bodies();
  const matrices = Array.from({ length: steps + 1 }, (_, step) => {
    if (step > 0) world.step();
    const present = new Set(world.bodies());
    return pieces.map((body) => (present.has(body) ? new Matrix4().compose(new Vector3().copy(body.position), new Quaternion().copy(body.rotation), new Vector3(1, 1, 1)) : null));
  });
  world.dispose();
  return matrices;
}
