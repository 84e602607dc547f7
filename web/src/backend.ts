// Chooses where a world runs.
import { SpallError, messageOf } from './error.js';

type Global<Name extends string> = typeof globalThis extends Record<Name, { prototype: infer T }> ? T : object;
/** `GPUDevice` and `GPUBuffer`, in a project that has WebGPU's types. */
export type WebGpuDevice = Global<'GPUDevice'>;
export type WebGpuBuffer = Global<'GPUBuffer'>;

export interface BackendOptions {
  /**
   * 'auto' takes the GPU if there is a real one to be had, and otherwise the CPU, and says so on the console. It is the
   * default if a renderer or a device is given; otherwise 'cpu' is.
   */
  backend?: 'auto' | 'cpu' | 'gpu';
  /** A three.js renderer. A WebGPURenderer lends its device. */
  renderer?: object;
  device?: WebGpuDevice;
  /** The first value of `World.readbackInterval`. */
  readbackInterval?: number;
  /** For the CPU back end. A browser has them only on an isolated page, where the default is up to 4; elsewhere it is 1. */
  threads?: number;
  /** Nothing breaks by itself, but only as `World.applyBreakLog` says. */
  follower?: boolean;
}

interface Renderer {
  init?(): Promise<unknown>;
  backend?: { device?: GPUDevice | null };
}

/** The `requiredLimits` that let a GPU world grow as large as the adapter allows. The defaults hold about 100,000 bodies. */
export function gpuLimits(adapter: { limits: { maxStorageBufferBindingSize: number; maxBufferSize: number } }): Record<string, number> {
  const { maxStorageBufferBindingSize, maxBufferSize } = adapter.limits;
  return { maxStorageBufferBindingSize, maxBufferSize };
}

/** @internal */
export function isSoftware(device: GPUDevice): boolean {
  const info: Partial<GPUAdapterInfo> = device.adapterInfo ?? {};
  return info.isFallbackAdapter === true || /swiftshader|llvmpipe/i.test(`${info.architecture} ${info.description}`);
}

async function requestDevice(): Promise<GPUDevice> {
  const adapter = await globalThis.navigator?.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new SpallError('there is no WebGPU adapter', 'unavailable');
  try {
    return await adapter.requestDevice({ requiredLimits: gpuLimits(adapter) });
  } catch (cause) {
    throw new SpallError(`the WebGPU adapter gave no device: ${messageOf(cause)}`, 'unavailable', { cause });
  }
}

/** @internal */
export interface FoundDevice {
  device: GPUDevice;
  /** Whether it was opened for this world alone. */
  owned: boolean;
}

/** @internal */
export async function findDevice({ backend, renderer, device }: BackendOptions): Promise<FoundDevice> {
  if (device) return { device, owned: false };
  if (renderer) {
    const lender: Renderer = renderer;
    await lender.init?.();
    if (lender.backend?.device) return { device: lender.backend.device, owned: false };
    if (backend !== 'gpu') throw new SpallError('the renderer does not use WebGPU', 'unavailable');
  }
  return { device: await requestDevice(), owned: true };
}
