// What the program delivers, under the Khronos validator and as three.js plays it.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { SpallError, World } from 'spall';
import { VertexAnimation } from 'spall/three';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { deliver, simulate, steps } from './takes.js';

const { validateBytes } = createRequire(import.meta.url)('gltf-validator');
const folder = mkdtempSync(join(tmpdir(), 'spall-delivery-'));
after(() => rmSync(folder, { recursive: true }));
const truth = await simulate(World);
// Node cannot decode images.
const loader = new GLTFLoader().register(() => ({ name: 'no-images', loadTexture: async () => new THREE.Texture() }));

/** @param {string} name */
async function validBytes(name) {
  const bytes = new Uint8Array(readFileSync(join(folder, name)));
  const { issues } = await validateBytes(bytes, { maxIssues: 0 });
  assert.deepEqual(issues.messages.filter((/** @type {{ severity: number }} */ issue) => issue.severity < 2), []);
  return bytes.buffer;
}

/** The piece that each vertex of a mesh belongs to, if it does. @param {THREE.Mesh} mesh @param {number} vertex @returns {number | undefined} */
function pieceOf(mesh, vertex) {
  if (mesh instanceof THREE.SkinnedMesh) return mesh.skeleton.bones[mesh.geometry.getAttribute('skinIndex').getX(vertex)].userData.piece;
  return mesh.userData.piece ?? mesh.parent?.userData.piece;
}

for (const [options, secondsPerStep, stride] of /** @type {const} */ ([
  ['', 1 / 60, 1], ['--compact', 1 / 60, 1], ['--skinned', 1 / 60, 1], ['--skinned --compact', 1 / 60, 1], ['--skinned --frame-rate 24 --speed 0.2', 1 / 12, 1],
  ['--frame-rate 20', 1 / 60, 3],
])) {
  test(`a GLB with "${options}" is valid, and every vertex is within a millimetre of the simulation`, async () => {
    deliver(folder, '-o', 'shot.glb', ...options.split(' ').filter(Boolean));
    const { scene, animations: [clip] } = await loader.parseAsync(await validBytes('shot.glb'), '');
    const mixer = new THREE.AnimationMixer(scene);
    Object.assign(mixer.clipAction(clip).setLoop(THREE.LoopOnce, 1).play(), { clampWhenFinished: true });
    const meshes = /** @type {THREE.Mesh[]} */ (scene.getObjectsByProperty('isMesh', true));
    /** @type {THREE.Vector3[]} */
    const inPieces = [];
    const seen = new Set();
    let worst = 0;
    for (let step = 0; step <= steps; step += stride) {
      mixer.setTime(step * secondsPerStep);
      scene.updateMatrixWorld(true);
      let count = 0;
      for (const mesh of meshes) {
        for (let vertex = 0; vertex < mesh.geometry.getAttribute('position').count; vertex++, count++) {
          const matrix = truth[step][pieceOf(mesh, vertex) ?? -1];
          if (!matrix) continue;
          const drawn = mesh.localToWorld(mesh.getVertexPosition(vertex, new THREE.Vector3()));
          inPieces[count] ??= drawn.clone().applyMatrix4(matrix.clone().invert());
          worst = Math.max(worst, drawn.distanceTo(inPieces[count].clone().applyMatrix4(matrix)));
          seen.add(pieceOf(mesh, vertex));
        }
      }
    }
    assert.equal(seen.size, truth[0].length);
    assert.ok(worst < 0.001, `${worst} m`);
  });
}

test('vertex animation textures load in Node, and bad ones are refused', async () => {
  deliver(folder, '--vat', 'vat', '--frame-rate', '30');
  await validBytes('vat/mesh.glb');
  const animation = await VertexAnimation.load(join(folder, 'vat'), { loader });
  assert.equal(animation.duration, steps / 60);
  assert.equal(animation.names[0], 'ball');
  assert.ok(animation.points.getObjectByName('breaks') instanceof THREE.Points);
  assert.throws(() => (animation.time = NaN), SpallError);
  animation.dispose();

  const about = JSON.parse(readFileSync(join(folder, 'vat/vat.json'), 'utf8'));
  for (const [change, message] of /** @type {const} */ ([[{ version: 2 }, /version 2/], [{ frame_count: 1000 }, /too small/], [{ position: 'none.exr' }, /none\.exr/]])) {
    writeFileSync(join(folder, 'vat/vat.json'), JSON.stringify({ ...about, ...change }));
    await assert.rejects(VertexAnimation.load(join(folder, 'vat'), { loader }), message);
  }
});
