// A user's page that plays vertex animation textures, and measures where the shader has put what it draws.
import { VertexAnimation } from 'spall/three';
import * as THREE from 'three';
import { attribute, positionGeometry, positionWorld, vec4 } from 'three/tsl';
import { NodeMaterial, WebGPURenderer } from 'three/webgpu';

const renderer = location.search === '?WebGPU' ? await new WebGPURenderer().init() : new THREE.WebGLRenderer();
renderer.setSize(innerWidth, innerHeight);
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);

const animation = await VertexAnimation.load('vat', { renderer });
const sun = Object.assign(new THREE.DirectionalLight('white', 3).translateX(-1).translateY(4).translateZ(3), { castShadow: true });
const floor = Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(20, 20).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial({ color: 'gray' })), { receiveShadow: true });
const camera = new THREE.PerspectiveCamera(45, innerWidth / innerHeight).translateY(1.2).translateZ(3.5);
const scene = new THREE.Scene().add(animation, sun, floor, new THREE.AmbientLight('white', 1));

/** @param {string} glsl @param {import('three/webgpu').Node<'vec4'>} fragmentNode */
const showing = (glsl, fragmentNode) => animation.adapt(renderer instanceof WebGPURenderer ? Object.assign(new NodeMaterial(), { fragmentNode }) : new THREE.ShaderMaterial({
  vertexShader: `varying vec4 shown; void main() {\n#include <begin_vertex>\n#include <project_vertex>\nshown = ${glsl}; }`,
  fragmentShader: 'varying vec4 shown; void main() { gl_FragColor = shown; }',
}));
const probes = [showing('vec4(transformed, 1.0)', vec4(positionWorld, 1)), showing('vec4(position, vatPiece + 2.0)', vec4(positionGeometry, attribute('vatPiece', 'float').add(2)))];
const side = 256;
const target = new THREE.WebGLRenderTarget(side, side, { type: THREE.FloatType, minFilter: THREE.NearestFilter, magFilter: THREE.NearestFilter });

/** @param {THREE.Material} material */
async function texels(material) {
  for (const mesh of /** @type {THREE.Mesh[]} */ (animation.children)) mesh.material = Object.assign(material, { blending: THREE.NoBlending });
  renderer.setRenderTarget(target);
  renderer.render(animation, camera);
  return renderer instanceof WebGPURenderer
    ? renderer.readRenderTargetPixelsAsync(target, 0, 0, side, side)
    : renderer.readRenderTargetPixelsAsync(target, 0, 0, side, side, new Float32Array(4 * side * side));
}

/** Each pixel tells where a point is, and where it was at rest. `moves` takes each piece from there to where it should be. @param {number} time @param {(number[] | null)[]} moves */
async function measure(time, moves) {
  animation.time = time;
  const [drawn, rest] = [await texels(probes[0]), await texels(probes[1])];
  const pieces = new Set();
  let worst = 0;
  for (let at = 0; at < drawn.length; at += 4) {
    const piece = Math.round(rest[at + 3]) - 2, move = moves[piece];
    if (move === undefined) continue;
    const wanted = move && new THREE.Vector3().fromArray(rest, at).applyMatrix4(new THREE.Matrix4().fromArray(move));
    worst = Math.max(worst, wanted?.distanceTo(new THREE.Vector3().fromArray(drawn, at)) ?? 1000);
    pieces.add(piece);
  }
  return { worst, pieces: pieces.size };
}

/** @param {number} time */
function show(time) {
  animation.time = time;
  renderer.render(scene, camera);
}

Object.assign(globalThis, { show, measure });
