// A software adapter gets narrower shaders than a card does, and only those that it needs. This one passes for a card.
import { World } from 'spall';

const adapter = await navigator.gpu.requestAdapter();
const device = Object.defineProperty(await /** @type {GPUAdapter} */ (adapter).requestDevice(), 'adapterInfo', { value: {} });
const world = await World.create({ device });
const ball = world.addSphere({ position: [3, 5, 0] });
const joint = world.addJoint(world.addBox({ position: [0, 4, 0], mass: 100 }), world.addBox({ position: [0, 5, 0], fixed: true }));
for (let step = 0; step < 3; step++) world.step();
await world.sync();
const outcome = { backend: world.backend, speed: -ball.velocity.y, force: joint.force, loss: '' };

device.destroy();
await device.lost;
try {
  world.step();
} catch (error) {
  outcome.loss = String(error);
}
Object.assign(globalThis, { outcome });
