// node order-functions.js MODULE.wasm
//
// Appends a section that names the functions by rank, for `wasm-opt --reorder-functions-by-name`. In that order each
// function lies soon after those that are most like it, where gzip's window of 32 KB can find them.
import { appendFileSync, readFileSync } from 'node:fs';

/** Likeness is counted in shared runs of this many bytes, but for those that too many functions have. */
const runBytes = 6;
const mostSharers = 100;
const windowBytes = 24000;
const codeSection = 10;

/** @typedef {{ sharers: number[], inWindow: number }} Run */

/** @param {Uint8Array} module */
function bodiesOf(module) {
  let place = 8;
  const leb128 = () => {
    let value = 0;
    for (let scale = 1, byte = 128; byte > 127; scale *= 128) value += ((byte = module[place++]) & 127) * scale;
    return value;
  };
  const sized = () => {
    const size = leb128();
    return module.subarray(place, (place += size));
  };
  while (module[place++] !== codeSection) sized();
  leb128();
  return Array.from({ length: leb128() }, sized);
}

/** @param {Uint8Array[]} bodies */
function sharedRuns(bodies) {
  /** @type {Map<number, Run>} */
  const runs = new Map();
  const all = bodies.map((body, index) => {
    /** @type {Run[]} */
    const own = [];
    for (let end = runBytes; end <= body.length; end++) {
      let hash = 0;
      for (let i = end - runBytes; i < end; i++) hash = Math.imul(hash ^ body[i], 0x9e3779b1);
      const run = runs.get(hash >> 2) ?? { sharers: [], inWindow: 0 };
      if (run.sharers.at(-1) === index) continue;
      runs.set(hash >> 2, run);
      run.sharers.push(index);
      own.push(run);
    }
    return own;
  });
  return all.map((own) => own.filter(({ sharers }) => sharers.length > 1 && sharers.length <= mostSharers));
}

/**
 * Greedily takes the function of which the window holds the greatest share. Rare runs count for more.
 * @param {Uint8Array[]} bodies
 */
function ranksOf(bodies) {
  const runs = sharedRuns(bodies);
  const shares = new Float64Array(bodies.length);
  const ranks = new Uint32Array(bodies.length);
  /** @type {number[]} */
  const window = [];
  let held = 0;
  /** @type {(index: number, sign: number) => void} */
  const count = (index, sign) => {
    held += sign * bodies[index].length;
    for (const run of runs[index]) {
      if ((run.inWindow += sign) !== Math.max(sign, 0)) continue;
      const weight = sign / Math.sqrt(run.sharers.length);
      for (const other of run.sharers) shares[other] += weight / (bodies[other].length + 8);
    }
  };
  for (let rank = 0; rank < bodies.length; rank++) {
    let best = 0;
    for (let index = 1; index < shares.length; index++) if (shares[index] > shares[best]) best = index;
    shares[best] = -Infinity;
    ranks[best] = rank;
    window.push(best);
    count(best, 1);
    while (held > windowBytes && window.length > 1) count(window.splice(0, 1)[0], -1);
  }
  return ranks;
}

/** @type {(value: number) => number[]} */
const encoded = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...encoded(value >>> 7)]);
/** @param {number[]} bytes */
const withSize = (bytes) => encoded(bytes.length).concat(bytes);
/** @param {string} text */
const name = (text) => withSize([...Buffer.from(text)]);

const path = process.argv[2];
const module = readFileSync(path);
const imported = WebAssembly.Module.imports(new WebAssembly.Module(module)).filter(({ kind }) => kind === 'function');
const names = [...ranksOf(bodiesOf(module))].map((rank, index) =>
  encoded(imported.length + index).concat(name(`f${String(rank).padStart(6, '0')}`)));
const functionNames = [1].concat(withSize(encoded(names.length).concat(names.flat())));
appendFileSync(path, Buffer.from([0].concat(withSize(name('name').concat(functionNames)))));
