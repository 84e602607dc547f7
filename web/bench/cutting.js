// Cuts one model with Spall and with three-pinata, around the same seeds.
import { readFileSync } from 'node:fs';
import { DestructibleMesh, FractureOptions } from '@dgreenheck/three-pinata';
import { BufferAttribute, BufferGeometry, TorusKnotGeometry, Vector3 } from 'three';
import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';
import { PLYLoader } from 'three/addons/loaders/PLYLoader.js';
import { mergeVertices } from 'three/addons/utils/BufferGeometryUtils.js';
import { fracture } from 'spall';

/** An OBJ or PLY file, or else a generated knot, with equal positions merged. @param {string} [file] */
export function readGeometry(file) {
  /** @type {BufferGeometry} */
  let source = new TorusKnotGeometry(1, 0.3, 160, 16);
  if (file?.endsWith('.ply')) source = new PLYLoader().parse(new Uint8Array(readFileSync(file)).buffer);
  else if (file) source = /** @type {import('three').Mesh} */ (new OBJLoader().parse(readFileSync(file, 'utf8')).children[0]).geometry;
  const geometry = mergeVertices(new BufferGeometry().setIndex(source.index).setAttribute('position', source.attributes.position), 1e-6);
  geometry.computeVertexNormals();
  return geometry.setAttribute('uv', new BufferAttribute(new Float32Array(2 * geometry.attributes.position.count), 2));
}

/** @typedef {{ positions: ArrayLike<number>, indices: ArrayLike<number> }} Triangles */

/** @param {BufferGeometry} geometry @returns {Triangles} */
const trianglesOf = ({ attributes, index }) => ({ positions: attributes.position.array, indices: index?.array ?? [] });

/** @param {Triangles} mesh */
function volumeOf({ positions, indices }) {
  let sum = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => new Vector3().fromArray(positions, 3 * indices[i + corner]));
    sum += a.dot(b.cross(c)) / 6;
  }
  return sum;
}

/** Each `cut` goes from arrays to the pieces' arrays. Spall's also repairs, and makes hulls and bonds. @param {BufferGeometry} geometry */
export function cutters(geometry) {
  const mesh = { ...trianglesOf(geometry), normals: geometry.attributes.normal.array, uvs: geometry.attributes.uv.array };
  // The centres of an earlier cut lie in the solid.
  const seeds = fracture(mesh, { pieces: 100 }).pieces.toSorted((a, b) => b.mass - a.mass).slice(0, 100).map(({ position }) => new Vector3().copy(position));
  const options = new FractureOptions({ fractureMethod: 'voronoi', fragmentCount: seeds.length, voronoiOptions: { mode: '3D', seedPoints: seeds } });
  const spall = () => {
    const asset = fracture(mesh, { seeds });
    const pieces = asset.pieces.map((piece) => piece.mesh());
    asset.dispose();
    return pieces;
  };
  const pinata = () => new DestructibleMesh(geometry).fracture(options).map((piece) => trianglesOf(piece.geometry));
  /** @param {Triangles[]} pieces */
  const judge = (pieces) => {
    const share = pieces.reduce((sum, piece) => sum + volumeOf(piece), 0) / volumeOf(mesh);
    return { passes: Math.abs(share - 1) < 0.01, text: `${pieces.length} pieces hold ${(100 * share).toFixed(1)}% of the volume` };
  };
  return [{ name: 'Spall', cut: spall, judge }, { name: 'three-pinata', cut: pinata, judge }];
}
