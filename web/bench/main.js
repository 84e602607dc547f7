// Times the package beside its peers, in one process. See docs/web.md.
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { init } from 'spall';
import { cutters, readGeometry } from './cutting.js';
import { jolt, rapier, spall } from './engines.js';
import { judge } from './quality.js';
import { dt, g, pile, wall } from './scenes.js';

const usage = 'Usage: ./dev bench --web [pile] [wall] [fracture] [MODEL.obj] [MODEL.ply] [--size N] [--steps N] [--only ENGINE] [--peer-seconds S] [--jolt SxI] [--rapier SxI]';

/** Substeps x iterations. For the pile, their defaults; for the wall, about the cheapest that keep its sag to 1 cm. */
const efforts = { pile: { jolt: '1x10', rapier: '4x1' }, wall: { jolt: '3x40', rapier: '22x1' } };

const option = /** @type {const} */ ({ type: 'string' });
const { values, positionals } = parseArgs({ allowPositionals: true, options: { size: option, steps: option, only: option, 'peer-seconds': option, jolt: option, rapier: option } });

/** Milliseconds of processor time, which other programs disturb less than the clock. @param {() => void} work */
function timed(work) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** Prints each row beside the first, which is Spall's. @param {string} benchmark */
function table(benchmark) {
  let first = 0;
  /** @param {string} engine @param {number} ms @param {{ passes: boolean, text: string }} quality */
  return (engine, ms, { passes, text }) => {
    const times = `${ms.toFixed(1).padStart(9)} ms ${(ms / (first ||= ms)).toFixed(2).padStart(7)}x`;
    console.log(`${benchmark.padEnd(26)}${engine.padEnd(18)}${times}  ${passes ? '' : 'MISSES: '}${text}`);
  };
}

/** @param {import('./scenes.js').Scene} scene */
async function runRigid(scene) {
  const steps = Number(values.steps ?? 300);
  /** @param {'jolt' | 'rapier'} peer */
  const effort = (peer) => /** @type {[number, number]} */ ((values[peer] ?? efforts[scene.name][peer]).split('x').map(Number));
  const makers = { spall: () => spall(scene), jolt: () => jolt(scene, effort('jolt')), rapier: () => rapier(scene, effort('rapier')) };
  const print = table(`${scene.name} of ${scene.bricks.length}`);
  for (const [name, make] of Object.entries(makers)) {
    if ((values.only ?? name) !== name) continue;
    const engine = await make();
    /** @param {number} done */
    const step = (done) => engine.step([scene.sway * g * Math.sin(2 * Math.PI * done * dt), -g, 0]);
    const mostMs = scene.name === 'wall' && name !== 'spall' ? 1000 * Number(values['peer-seconds'] ?? 60) : Infinity;
    let [ms, done] = [0, 0];
    while (done < steps - 1 && ms < mostMs) ms += timed(() => step(done++));
    const before = engine.states();
    ms += timed(() => step(done++));
    const { passes, text } = judge(scene, before, engine.states());
    print(engine.name, ms / done, { passes, text: done < steps ? `${text}, after ${done} steps` : text });
    engine.dispose();
  }
}

/** @param {string} [file] */
function runFracture(file) {
  const print = table(file ? basename(file) : 'knot');
  for (const { name, cut, judge } of cutters(readGeometry(file))) {
    if (values.only && !name.toLowerCase().includes(values.only)) continue;
    // Each repeats for two seconds. A short first run is mostly the compiler warming up, so the median counts.
    const times = [];
    /** @type {ReturnType<typeof cut>} */
    let pieces = [];
    for (let total = 0; total < 2000; total += times[times.length - 1]) times.push(timed(() => (pieces = cut())));
    print(name, times.sort((a, b) => a - b)[Math.floor((times.length - 1) / 2)], judge(pieces));
  }
}

const chosen = positionals.length > 0 ? positionals : ['pile', 'wall', 'fracture'];
const isCount = (given = '1') => /^[1-9]\d*$/.test(given);
if (!chosen.every((name) => /^(pile|wall|fracture)$|\.(obj|ply)$/.test(name)) || ![values.size, values.steps, values['peer-seconds']].every((each) => isCount(each))) {
  console.error(usage);
  process.exit(2);
}
await init();
for (const name of chosen) {
  if (name === 'pile' || name === 'wall') await runRigid({ pile, wall }[name](values.size ? Number(values.size) : undefined));
  else runFracture(name === 'fracture' ? undefined : name);
}
