// Makes a scene's world in the engine, on the back end that was asked for or else on the CPU.
import { type BackendOptions, findDevice, isSoftware } from './backend.js';
import { engine } from './engine.js';
import { SpallError, messageOf } from './error.js';
import { DeviceLink } from './gpu-device.js';
import { type Caller, GpuWorld } from './gpu-world.js';
import { release } from './resource.js';
import { canHaveThreads, startThreads } from './threads.js';

/** @internal */
export interface OpenedWorld {
  handle: number;
  threads: number;
  readbackInterval: number;
  gpu?: GpuWorld;
  fallbackReason?: string;
  warnings: string[];
}

/** With 'auto', the options of either back end may come to count. */
function idleOptions({ backend, threads = 1, readbackInterval = 1, device }: BackendOptions): string[] {
  return [
    backend === 'gpu' && threads > 1 && 'threads: has no effect: the world runs on the GPU',
    backend !== 'gpu' && threads > 1 && !canHaveThreads() && 'threads: has no effect: the page is not cross-origin isolated',
    backend === 'cpu' && readbackInterval !== 1 && 'readbackInterval: has no effect: the world runs on the CPU',
    backend === 'cpu' && !!device && 'device: has no effect: the world runs on the CPU',
  ].filter((warning) => warning !== false);
}

async function openOnGpu(scene: number, options: BackendOptions): Promise<OpenedWorld> {
  const { device, owned } = await findDevice(options);
  const gpu = new GpuWorld(new DeviceLink(device, owned));
  const { readbackInterval = 1 } = options;
  let handle = 0;
  try {
    const software = isSoftware(device);
    if (software && options.backend !== 'gpu') throw new SpallError('the WebGPU adapter runs in software', 'unavailable');
    engine().call('gpu.set_text', [], [(await import('./solver-source.js')).default]);
    const numbers = [scene, Number(!!options.follower), 1, gpu.link.id, gpu.link.largestBuffer, Number(software)];
    const reply = engine().call('world.create', numbers);
    handle = reply.number();
    const warnings = [...reply.warnings(), ...idleOptions(options)];
    const world: Caller = { call: (command, ...rest) => engine().call(command, [handle, ...rest]) };
    world.call('gpu.read_interval', readbackInterval);
    await gpu.sync(world);
    return { handle, threads: 1, readbackInterval, gpu, warnings };
  } catch (error) {
    if (handle !== 0) release(handle);
    gpu.link.close();
    throw error;
  }
}

/** @internal It releases the scene. */
export async function openWorld(scene: number, options: BackendOptions): Promise<OpenedWorld> {
  try {
    const backend = options.backend ?? (options.renderer || options.device ? 'auto' : 'cpu');
    if (!['auto', 'cpu', 'gpu'].includes(backend)) throw new SpallError(`backend must be 'auto', 'cpu' or 'gpu', not '${backend}'`);
    let fallbackReason: string | undefined;
    try {
      if (backend !== 'cpu') return await openOnGpu(scene, options);
    } catch (error) {
      if (backend === 'gpu') throw error;
      fallbackReason = messageOf(error);
    }
    const threads = await startThreads(options.threads);
    const reply = engine().call('world.create', [scene, Number(!!options.follower), threads, 0]);
    if (fallbackReason) console.info(`Spall runs on the CPU, because ${fallbackReason}.`);
    return { handle: reply.number(), threads, readbackInterval: 1, fallbackReason, warnings: [...reply.warnings(), ...idleOptions({ ...options, backend })] };
  } finally {
    release(scene);
  }
}
