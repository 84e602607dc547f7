// Cuts one mesh with one peer, for spall_bench. Usage: node cut.js PEER < JOB.json
// Prints the pieces, the runs, the mean milliseconds by the clock and of the processor, and the pieces' volume.
import console from 'node:console';
import { readFileSync } from 'node:fs';
import { performance } from 'node:perf_hooks';
import process from 'node:process';

/** @typedef {{ points: number[][], faces: number[][], seeds: number[][], cells: number[][][] }} Job */
/**
 * @template Piece
 * @typedef {{ cut: () => Piece[], volume(piece: Piece): number }} Peer
 */

/**
 * @param {Float32Array} positions
 * @param {Uint32Array} indices
 */
function volumeOf(positions, indices, stride = 3) {
  let sum = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => positions.subarray(stride * indices[i + corner]));
    sum += a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
  }
  return sum / 6;
}

/**
 * One intersection for each cell. The cells are built beforehand, outside the timing.
 * @param {Job} job
 * @returns {Promise<Peer<{ vertProperties: Float32Array, triVerts: Uint32Array, numProp: number }>>}
 */
async function manifold(job) {
  const library = await (await import('manifold-3d')).default();
  library.setup();
  const { Manifold, Mesh } = library;
  const solid = new Manifold(
    new Mesh({ numProp: 3, vertProperties: Float32Array.from(job.points.flat()), triVerts: Uint32Array.from(job.faces.flat()) }),
  );
  const cells = job.cells.map((corners) => Manifold.hull(corners));
  return {
    cut: () =>
      cells.map((cell) => {
        const piece = solid.intersect(cell);
        const mesh = piece.getMesh();
        piece.delete();
        return mesh;
      }),
    volume: (mesh) => volumeOf(mesh.vertProperties, mesh.triVerts, mesh.numProp),
  };
}

/**
 * @param {Job} job
 * @returns {Promise<Peer<{ geometry: { attributes: { position: { array: Float32Array } }, index: { array: Uint32Array } } }>>}
 */
async function pinata(job) {
  const { BufferAttribute, BufferGeometry, Vector3 } = await import('three');
  const { DestructibleMesh, FractureOptions } = await import('@dgreenheck/three-pinata');
  const geometry = new BufferGeometry().setIndex(job.faces.flat());
  geometry.setAttribute('position', new BufferAttribute(Float32Array.from(job.points.flat()), 3));
  geometry.setAttribute('uv', new BufferAttribute(new Float32Array(2 * job.points.length), 2));
  geometry.computeVertexNormals();
  const options = new FractureOptions({
    fractureMethod: 'voronoi',
    fragmentCount: job.seeds.length,
    voronoiOptions: { mode: '3D', seedPoints: job.seeds.map((seed) => new Vector3(...seed)) },
  });
  return {
    cut: () => new DestructibleMesh(geometry).fracture(options),
    volume: (piece) => volumeOf(piece.geometry.attributes.position.array, piece.geometry.index.array),
  };
}

/** @param {() => unknown[]} cut */
function timed(cut) {
  const [start, cpuStart] = [performance.now(), process.cpuUsage()];
  const pieces = cut();
  const { user, system } = process.cpuUsage(cpuStart);
  return { pieces, ms: performance.now() - start, cpuMs: (user + system) / 1000 };
}

/** @type {Record<string, (job: Job) => Promise<Peer<unknown>>>} */
const peers = { 'manifold-3d': manifold, 'three-pinata': pinata };
const peer = await peers[process.argv[2]](JSON.parse(readFileSync(0, 'utf8')));
let runs = [timed(peer.cut)];
// A short first run is mostly the compiler warming up.
if (runs[0].cpuMs < 2000) runs = [timed(peer.cut), timed(peer.cut)];
/** @param {'ms' | 'cpuMs'} key */
const mean = (key) => runs.reduce((sum, run) => sum + run[key], 0) / runs.length;
const { pieces } = runs[0];
const volume = pieces.map(peer.volume).reduce((sum, each) => sum + each, 0);
console.log(pieces.length, runs.length, mean('ms'), mean('cpuMs'), volume);
