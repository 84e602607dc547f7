// Runs each JavaScript snippet of the manual against the package.
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { World, init } from 'spall';
import { DestructibleBody, WorldView, specularGlossiness } from 'spall/three';
import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { cube, toGlb } from './gltf-files.js';

await init();

const root = new URL('../../', import.meta.url);
// The demo page's snippet posts a message to a frame, which the browser tests do.
const guides = readdirSync(new URL('docs', root)).filter((name) => name.endsWith('.md') && name !== 'demo-page.md');

/** What the snippets take for granted. Node has no renderer, so this one has no device and no extension. */
async function givens() {
  const [brick, wood, chrome, interiorMaterial] = Array.from({ length: 4 }, () => new THREE.MeshStandardMaterial());
  const mesh = new THREE.Mesh(new THREE.BoxGeometry(), brick);
  return {
    ...{ World, WorldView, DestructibleBody, specularGlossiness, GLTFLoader, DRACOLoader, KTX2Loader, MeshoptDecoder },
    ...{ brick, wood, chrome, interiorMaterial, mesh, point: [0, 0, 0.5], direction: [0, 0, -1] },
    world: await World.create(),
    scene: new THREE.Scene().add(mesh),
    renderer: { extensions: { has: () => false } },
    glbFile: toGlb(cube()),
    importModule: (/** @type {string} */ name) => import(name),
  };
}

for (const page of ['README.md', 'web/README.md', ...guides.map((name) => `docs/${name}`)]) {
  const snippets = [...readFileSync(new URL(page, root), 'utf8').matchAll(/^```js\n(.*?)^```/gms)];
  for (const [number, [, code]] of snippets.entries()) {
    test(`snippet ${number + 1} of ${page} runs`, async () => {
      const body = code
        .replace(/^import (?:\* as )?(.*) from (.*);/gm, 'const $1 = await importModule($2);')
        .replace(/'\w+\.glb'/g, 'glbFile');
      const given = await givens();
      await new Function(...Object.keys(given), `return (async () => {\n${body}})();`)(...Object.values(given));
    });
  }
}
