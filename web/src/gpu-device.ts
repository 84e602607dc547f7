// The engine's device interface (src/gpu/device.h) on a GPUDevice. web/bindings/gpu.cpp calls it.
import { messageOf } from './error.js';
import { decodeText } from './reply.js';

// WebGPU's flags, which Node has no globals for.
const [mapRead, copySource, copyDestination, vertex, uniform, storage, indirect] = [1, 4, 8, 32, 64, 128, 256];
const computeStage = 4;
const bindingTypes: GPUBufferBindingType[] = ['uniform', 'read-only-storage', 'storage'];
const spareStagingBuffers = 12;

interface Pipeline {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
}
interface Read {
  staging: GPUBuffer;
  bytes: number;
  parts: { address: number; offset: number; bytes: number }[];
  arrived: boolean;
  arrival: Promise<void>;
}

/** Worlds on one device share its compiled shaders. */
const compiled = new WeakMap<GPUDevice, Map<string, Pipeline>>();
const losses = new WeakMap<GPUDevice, { message?: string }>();
const links = new Map<number, DeviceLink>();
let lastLink = 0;

function watchLoss(device: GPUDevice): { message?: string } {
  const loss: { message?: string } = {};
  void device.lost.then((info) => (loss.message = `the GPU device was lost: ${info.message || info.reason}`));
  losses.set(device, loss);
  return loss;
}

/** One world's use of a device. */
export class DeviceLink {
  readonly id = ++lastLink;
  readsStarted = 0;
  readonly #objects = new Map<number, GPUBuffer | GPUBindGroup | Pipeline>();
  readonly #reads: Read[] = [];
  readonly #spares: GPUBuffer[] = [];
  readonly #checks = new Set<Promise<void>>();
  readonly #loss: { message?: string };
  #fault?: string;
  #lastObject = 0;
  #encoder?: GPUCommandEncoder;
  #pass?: GPUComputePassEncoder;

  constructor(
    readonly device: GPUDevice,
    private readonly owned: boolean,
  ) {
    this.#loss = losses.get(device) ?? watchLoss(device);
    links.set(this.id, this);
  }

  get largestBuffer(): number {
    return Math.min(this.device.limits.maxStorageBufferBindingSize, this.device.limits.maxBufferSize);
  }
  get failure(): string | undefined {
    return this.#loss.message ?? this.#fault;
  }
  fail(message: string): void {
    this.#fault ??= `the GPU failed: ${message}`;
  }

  buffer(id: number): GPUBuffer {
    return this.#objects.get(id) as GPUBuffer;
  }

  /** Resolves once every read so far has arrived or failed. */
  async settled(): Promise<void> {
    await Promise.all([...this.#checks, ...this.#reads.map((read) => read.arrival)]);
  }

  close(): void {
    if (!links.delete(this.id)) return;
    for (const object of this.#objects.values()) if ('destroy' in object) object.destroy();
    for (const buffer of [...this.#spares, ...this.#reads.map((read) => read.staging)]) buffer.destroy();
    this.#objects.clear();
    if (this.owned) this.device.destroy();
  }

  createBuffer(size: number): number {
    const usage = storage | uniform | indirect | vertex | copySource | copyDestination;
    return this.#keep(this.#checked('out-of-memory', () => this.device.createBuffer({ size, usage })));
  }

  destroy(id: number): void {
    const object = this.#objects.get(id);
    this.#objects.delete(id);
    if (!object || !('destroy' in object)) return;
    this.submit();
    object.destroy();
  }

  /** `parameters` holds a binding and an access for each. */
  pipeline(entryPoint: string, source: () => string, parameters: number[][]): number {
    const known = compiled.get(this.device) ?? new Map<string, Pipeline>();
    compiled.set(this.device, known);
    const made = known.get(entryPoint) ?? this.#checked('validation', () => this.#compile(entryPoint, source(), parameters));
    known.set(entryPoint, made);
    return this.#keep(made);
  }

  /** `given` holds a binding, a buffer, an offset and a size for each. */
  bind(pipeline: number, given: number[][]): number {
    const entries = given.map(([binding, buffer, offset, size]) => ({
      binding,
      resource: { buffer: this.buffer(buffer), offset, size },
    }));
    return this.#keep(this.device.createBindGroup({ layout: (this.#objects.get(pipeline) as Pipeline).layout, entries }));
  }

  write(buffer: number, offset: number, data: Uint8Array): void {
    // The queue writes before anything that has not been submitted.
    this.submit();
    this.device.queue.writeBuffer(this.buffer(buffer), offset, data.slice());
  }
  copy(from: number, to: number, bytes: number): void {
    this.#outsidePass().copyBufferToBuffer(this.buffer(from), 0, this.buffer(to), 0, bytes);
  }
  clear(buffer: number, offset: number, bytes: number): void {
    this.#outsidePass().clearBuffer(this.buffer(buffer), offset, bytes);
  }
  prepare(pipeline: number, bindings: number): GPUComputePassEncoder {
    this.#pass ??= this.#outsidePass().beginComputePass();
    this.#pass.setPipeline((this.#objects.get(pipeline) as Pipeline).pipeline);
    this.#pass.setBindGroup(0, this.#objects.get(bindings) as GPUBindGroup);
    return this.#pass;
  }
  submit(): void {
    if (!this.#encoder) return;
    const encoder = this.#outsidePass();
    this.#encoder = undefined;
    this.#checked('validation', () => this.device.queue.submit([encoder.finish()]));
  }

  /** `wanted` holds a buffer, an offset, an address and a size for each. */
  startRead(wanted: number[][]): void {
    const bytes = Math.max(4, wanted.reduce((sum, part) => sum + part[3], 0));
    const staging = this.#staging(bytes);
    let end = 0;
    const parts = wanted.map(([buffer, offset, address, size]) => {
      this.#outsidePass().copyBufferToBuffer(this.buffer(buffer), offset, staging, end, size);
      end += size;
      return { address, offset: end - size, bytes: size };
    });
    this.submit();
    const arrival = staging
      .mapAsync(mapRead, 0, bytes)
      .catch((error: unknown) => this.fail(messageOf(error)))
      .then(() => void (read.arrived = true));
    const read: Read = { staging, bytes, parts, arrived: false, arrival };
    this.#reads.push(read);
    ++this.readsStarted;
  }
  get readArrived(): boolean {
    return this.#reads[0]?.arrived ?? false;
  }
  finishRead(memory: Uint8Array): void {
    const read = this.#reads.shift();
    if (!read) return;
    if (read.staging.mapState !== 'mapped') {
      this.fail('a read-back was needed before it had arrived');
      read.staging.destroy();
      return;
    }
    const mapped = read.staging.getMappedRange(0, read.bytes);
    for (const { address, offset, bytes } of read.parts) memory.set(new Uint8Array(mapped, offset, bytes), address);
    read.staging.unmap();
    this.#spares.push(read.staging);
    if (this.#spares.length > spareStagingBuffers) this.#spares.shift()?.destroy();
  }

  #compile(entryPoint: string, code: string, parameters: number[][]): Pipeline {
    const entries = parameters.map(([binding, access]) => ({
      binding,
      visibility: computeStage,
      buffer: { type: bindingTypes[access] },
    }));
    const layout = this.device.createBindGroupLayout({ entries });
    const pipeline = this.device.createComputePipeline({
      label: entryPoint,
      layout: this.device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: this.device.createShaderModule({ code }), entryPoint },
    });
    return { pipeline, layout };
  }

  /** A new staging buffer is far slower than an old one. */
  #staging(bytes: number): GPUBuffer {
    const size = Math.min(2 ** Math.ceil(Math.log2(bytes)), Math.max(bytes, this.largestBuffer));
    const index = this.#spares.findIndex((spare) => spare.size === size);
    return index < 0 ? this.device.createBuffer({ size, usage: mapRead | copyDestination }) : this.#spares.splice(index, 1)[0];
  }

  #outsidePass(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = undefined;
    return (this.#encoder ??= this.device.createCommandEncoder());
  }

  #keep(object: GPUBuffer | GPUBindGroup | Pipeline): number {
    this.#objects.set(++this.#lastObject, object);
    return this.#lastObject;
  }

  /** WebGPU reports errors late, so a later call of the world throws them. */
  #checked<T>(filter: GPUErrorFilter, work: () => T): T {
    this.device.pushErrorScope(filter);
    try {
      return work();
    } finally {
      const check = this.device
        .popErrorScope()
        .then(
          (error) => void (error && this.fail(error.message)),
          (error: unknown) => this.fail(messageOf(error)),
        )
        .finally(() => this.#checks.delete(check));
      this.#checks.add(check);
    }
  }
}

type Import = (link: DeviceLink, ...numbers: number[]) => number | boolean | void;

export function gpuImports(memory: WebAssembly.Memory): WebAssembly.ModuleImports {
  const bytes = (address: number, length: number) => new Uint8Array(memory.buffer, address, length);
  const rows = (address: number, count: number, width: number) =>
    Array.from({ length: count }, (_, row) => [...new Float64Array(memory.buffer, address + 8 * width * row, width)]);
  const functions: Record<string, Import> = {
    create_buffer: (link, size) => link.createBuffer(size),
    destroy: (link, id) => link.destroy(id),
    pipeline: (link, entry, entryLength, source, sourceLength, parameters, count) =>
      link.pipeline(decodeText(bytes(entry, entryLength)), () => decodeText(bytes(source, sourceLength)), rows(parameters, count, 2)),
    bind: (link, pipeline, given, count) => link.bind(pipeline, rows(given, count, 4)),
    write: (link, buffer, offset, address, length) => link.write(buffer, offset, bytes(address, length)),
    copy: (link, from, to, length) => link.copy(from, to, length),
    clear: (link, buffer, offset, length) => link.clear(buffer, offset, length),
    dispatch: (link, pipeline, bindings, groups) => link.prepare(pipeline, bindings).dispatchWorkgroups(groups),
    dispatch_indirect: (link, pipeline, bindings, groups, offset) =>
      link.prepare(pipeline, bindings).dispatchWorkgroupsIndirect(link.buffer(groups), offset),
    submit: (link) => link.submit(),
    start_read: (link, wanted, count) => link.startRead(rows(wanted, count, 4)),
    read_arrived: (link) => link.readArrived,
    finish_read: (link) => link.finishRead(new Uint8Array(memory.buffer)),
    failure(link, address, room) {
      if (link.failure === undefined) return 0;
      const text = new TextEncoder().encode(link.failure).subarray(0, room);
      bytes(address, room).set(text);
      return text.length;
    },
    close: (link) => link.close(),
  };
  // An exception must not cross the engine, so it becomes the device's failure.
  const guarded = (work: Import) => (id: number, ...numbers: number[]) => {
    const link = links.get(id);
    try {
      return link ? Number(work(link, ...numbers) ?? 0) : 0;
    } catch (error) {
      link?.fail(messageOf(error));
      return 0;
    }
  };
  return Object.fromEntries(Object.entries(functions).map(([name, work]) => [name, guarded(work)]));
}
