// Runs each JavaScript snippet of the manual against the package.
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { World, init } from 'spall';
import { DestructibleBody, VertexAnimation, WorldView, specularGlossiness } from 'spall/three';
import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { cube, toGlb } from './gltf-files.js';
import { runProgram } from './takes.js';

await init();

// Glass has no texture, which Node could not decode.
const shotFolder = mkdtempSync(join(tmpdir(), 'spall-manual-'));
after(() => rmSync(shotFolder, { recursive: true }));
writeFileSync(join(shotFolder, 'scene.json'), '{"bodies": [{"sphere": 1, "material": "glass"}]}');
runProgram(shotFolder, 'run', 'scene.json', '--steps', '2', '--vat', '.');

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
    ...{ VertexAnimation, shotFolder, glbFile: toGlb(cube()) },
    importModule: (/** @type {string} */ name) => import(name),
  };
}

for (const page of ['README.md', 'web/README.md', ...guides.map((name) => `docs/${name}`)]) {
  const snippets = [...readFileSync(new URL(page, root), 'utf8').matchAll(/^```js\n(.*?)^```/gms)];
  for (const [number, [, code]] of snippets.entries()) {
    test(`snippet ${number + 1} of ${page} runs`, async () => {
      const body = code
        .replace(/^import (?:\* as )?(.*) from (.*);/gm, 'const $1 = await importModule($2);')
        .replace(/'\w+\.glb'/g, 'glbFile')
        .replace("'/shot'", 'shotFolder');
      const given = await givens();
      await new Function(...Object.keys(given), `return (async () => {\n${body}})();`)(...Object.values(given));
    });
  }
}
