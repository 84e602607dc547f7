import type { WebGpuBuffer } from './backend.js';
import { SpallError } from './error.js';
import type { DeviceLink } from './gpu-device.js';
import type { Reply } from './reply.js';

/** @internal Sends a command to one world. */
export interface Caller {
  call(command: string, ...numbers: number[]): Reply;
}

/** @internal What a world on the GPU does beyond one on the CPU, since a page cannot wait for the device. */
export class GpuWorld {
  constructor(readonly link: DeviceLink) {}

  isBackedUp(world: Caller): boolean {
    return world.call('gpu.backed_up').boolean();
  }

  async sync(world: Caller): Promise<void> {
    const { link } = this;
    // A step that ran out of room is sent again as its report comes in, and then the state just read is too old.
    for (let reads = NaN; reads !== link.readsStarted && !link.failure; ) {
      world.call('gpu.request');
      await link.settled();
      reads = link.readsStarted;
      world.call('gpu.receive');
    }
    if (link.failure) throw new SpallError(link.failure, 'failed');
  }

  poses(world: Caller): { buffer: WebGpuBuffer; count: number } {
    const reply = world.call('gpu.poses');
    return { buffer: this.link.buffer(reply.number()), count: reply.number() };
  }
}
