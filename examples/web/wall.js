import * as THREE from 'three';
import { World, structure } from 'spall';
import { WorldView } from 'spall/three';

const world = await World.create();
world.add(structure('brick-wall', { length: 4, height: 2 }));
const camera = new THREE.PerspectiveCamera(45).translateY(1).translateZ(6);
const fire = (x, y) => {
  const aim = new THREE.Vector3(x, y, 0.5).unproject(camera).sub(camera.position);
  world.fire({ from: camera.position, velocity: aim.setLength(55), radius: 0.25 });
};

if (globalThis.document) {
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  const scene = new THREE.Scene().add(new WorldView(world), new THREE.HemisphereLight('white', 'gray', 3));
  const canvas = document.body.appendChild(renderer.domElement), timer = new THREE.Timer();
  renderer.setSize(480, 480);
  canvas.onclick = (event) => fire(event.offsetX / 240 - 1, 1 - event.offsetY / 240);
  renderer.setAnimationLoop(() => {
    world.update(timer.update().getDelta());
    renderer.render(scene, camera);
  });
} else {
  camera.updateMatrixWorld();
  fire(0, 0);
  for (let step = 0; step < 60; step++) world.step();
  console.log(`${world.stats().brokenBonds} of ${world.stats().bonds} bonds broke`);
}
