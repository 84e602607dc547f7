// Opens a renderer: on WebGPU if an adapter turns up, and otherwise on WebGL 2.
import { gpuLimits } from 'spall';
import { WebGPURenderer } from 'three/webgpu';

const pause = (milliseconds: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** A browser whose GPU process is still starting, or starting again, says at first that it has no adapter. */
async function findDevice(): Promise<GPUDevice | undefined> {
  for (const wait of 'gpu' in navigator ? [0, 150, 400, 800] : []) {
    await pause(wait);
    try {
      const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
      if (!adapter) continue;
      const requiredFeatures = [...adapter.features] as GPUFeatureName[];
      return await adapter.requestDevice({ requiredFeatures, requiredLimits: gpuLimits(adapter) });
    } catch (error) {
      console.warn('WebGPU did not open:', error);
    }
  }
  return undefined;
}

async function finished(gl: WebGL2RenderingContext): Promise<void> {
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  while (fence && gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED) await pause(4);
  gl.deleteSync(fence);
}

export interface Graphics {
  renderer: WebGPURenderer;
  api: 'WebGPU' | 'WebGL';
  /** Resolves once the GPU has done all that it has been given. */
  idle(): Promise<unknown>;
  isOpen(): boolean;
  close(): void;
}

/** `onLoss` is called at most once, and not after `close`. */
export async function openGraphics(onLoss: () => void): Promise<Graphics> {
  const device = await findDevice();
  const renderer = new WebGPURenderer({ alpha: false, ...(device ? { device } : { forceWebGL: true }) });
  let isOpen = true;
  const lose = (): void => {
    if (!isOpen) return;
    isOpen = false;
    onLoss();
  };
  // three.js passes over a device that was destroyed.
  void device?.lost.then(lose);
  renderer.onDeviceLost = lose;
  await renderer.init().catch((cause: unknown) => {
    throw new Error('This browser offers neither WebGPU nor WebGL 2.', { cause });
  });
  renderer.shadowMap.enabled = true;
  return {
    renderer,
    api: device ? 'WebGPU' : 'WebGL',
    idle: () => device?.queue.onSubmittedWorkDone() ?? finished(renderer.domElement.getContext('webgl2')!),
    isOpen: () => isOpen,
    close() {
      isOpen = false;
      renderer.domElement.remove();
      void Promise.resolve(renderer.dispose()).finally(() => device?.destroy());
    },
  };
}
