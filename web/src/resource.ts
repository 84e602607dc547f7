import { engine } from './engine.js';
import { SpallError } from './error.js';

/** @internal */
export function release(handle: number): void {
  try {
    engine().call('release', [handle]);
  } catch {
    // Only an engine that has crashed refuses, and its memory is lost anyway.
  }
}

const forgotten = new FinalizationRegistry(release);

/** Something that lives in the engine's memory. `dispose` frees it at once; otherwise the garbage collector does. */
export abstract class Resource {
  #handle: number;
  readonly #name: string;

  /** @internal */
  constructor(handle: number, name: string) {
    this.#handle = handle;
    this.#name = name;
    forgotten.register(this, handle, this);
  }

  /** @internal */
  get handle(): number {
    if (this.disposed) throw new SpallError(`the ${this.#name} has been disposed`);
    return this.#handle;
  }

  get disposed(): boolean {
    return this.#handle === 0;
  }

  /** Calling it again does nothing. */
  dispose(): void {
    if (this.disposed) return;
    forgotten.unregister(this);
    release(this.#handle);
    this.#handle = 0;
  }
}

/** In bytes: what the engine's objects take, and what it has taken from the host, which never shrinks. */
export function memoryUsage(): { used: number; reserved: number } {
  return { used: engine().call('memory').number(), reserved: engine().memory.buffer.byteLength };
}
