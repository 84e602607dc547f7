// A user's page: plain three.js materials on a stack of boxes and on a prop that is cut in a worker.
import { World } from 'spall';
import { DestructibleBody, WorldView } from 'spall/three';
import * as THREE from 'three';
import { WebGPURenderer } from 'three/webgpu';

const isWebGpu = location.search === '?WebGPU';
const renderer = isWebGpu ? new WebGPURenderer() : new THREE.WebGLRenderer();
renderer.setSize(innerWidth, innerHeight);
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);

const world = await World.create({ renderer, backend: isWebGpu ? 'gpu' : 'auto', readbackInterval: 0 });
const [red, green, blue] = ['red', 'lime', 'blue'].map((color) => new THREE.MeshLambertMaterial({ color }));
const view = new WorldView(world, { material: red });
const sun = Object.assign(new THREE.DirectionalLight('white', 2).translateX(-2).translateY(4).translateZ(2), { castShadow: true });
const floor = Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(20, 20).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial()), { receiveShadow: true });
const camera = new THREE.PerspectiveCamera(45, innerWidth / innerHeight).translateY(1.5).translateZ(5);
const scene = new THREE.Scene().add(view, sun, floor, new THREE.AmbientLight('white', 1));

for (const y of [1.4, 2.2]) world.addBox({ size: [1, 0.5, 0.5], position: [-1.5, y, 0], rotation: [0, 0.259, 0, 0.966] });
const knot = new THREE.Mesh(new THREE.TorusGeometry(0.6, 0.25, 8, 16), green).translateX(1.2).translateY(2);
scene.add(knot);
const prop = new DestructibleBody(knot, { view, fragmentCount: 12, material: 'ceramic', interiorMaterial: blue, integrity: { threshold: 1 } });
await Promise.all([prop.preFracture(), view.ready]);

/** Steps and draws. On the GPU nothing is read back, so the picture can come only from the solver's buffer. @param {number} steps */
async function advance(steps) {
  for (let step = 0; step < steps; step++) {
    while (world.update(world.dt) === 0) await new Promise(requestAnimationFrame);
  }
  renderer.render(scene, camera);
  return { backend: world.backend, sharesBuffer: view.sharesBuffer, isBroken: prop.isBroken, height: world.bodies()[0].position.y, isUntouched: !('positionNode' in red) };
}

const strike = () => void prop.applyImpact({ point: [1.2, 2.85, 0], force: 200, direction: [0, -1, 0] });
Object.assign(globalThis, { advance, strike });
