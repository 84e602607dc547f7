// Cuts one mesh with one peer, for spall_bench. Usage: node cut.js PEER < JOB.json
// Prints the pieces, the runs, the mean milliseconds by the clock and of the processor, and the pieces' volume.
import console from 'node:console';
import { readFileSync } from 'node:fs';
import { performance } from 'node:perf_hooks';
import process from 'node:process';

function volumeOf(positions, indices, stride = 3) {
  let sum = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => positions.subarray(stride * indices[i + corner]));
    sum += a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
  }
  return sum / 6;
}

/** One intersection for each cell. The cells are built beforehand, outside the timing. */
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

function timed(cut) {
  const [start, cpuStart] = [performance.now(), process.cpuUsage()];
  const pieces = cut();
  const { user, system } = process.cpuUsage(cpuStart);
  return { pieces, ms: performance.now() - start, cpuMs: (user + system) / 1000 };
}

const peer = await { 'manifold-3d': manifold, 'three-pinata': pinata }[process.argv[2]](JSON.parse(readFileSync(0, 'utf8')));
let runs = [timed(peer.cut)];
// A short first run is mostly the compiler warming up.
if (runs[0].cpuMs < 2000) runs = [timed(peer.cut), timed(peer.cut)];
const mean = (key) => runs.reduce((sum, run) => sum + run[key], 0) / runs.length;
const { pieces } = runs[0];
console.log(pieces.length, runs.length, mean('ms'), mean('cpuMs'), pieces.reduce((sum, piece) => sum + peer.volume(piece), 0));
