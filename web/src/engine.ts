// The calling convention of web/bindings/call.h.
import { encodeDefinition, explainDefinition } from './definition.js';
import { type ErrorKind, SpallError, messageOf } from './error.js';
import { Reply } from './reply.js';
import { type Exports, createMemory, instantiate } from './runtime.js';

const errorKinds: ErrorKind[] = ['bad-input', 'unavailable', 'failed'];
const encoder = new TextEncoder();
const noInputs: never[] = [];

export type Input = ArrayBufferView | string;

export class Engine {
  readonly #exports: Exports;
  readonly #commands = new Map<string, number>();
  readonly #arguments: number;
  #words = new Uint32Array<ArrayBufferLike>(new ArrayBuffer(0));
  #numbers = new Float64Array<ArrayBufferLike>(new ArrayBuffer(0));
  #crash?: SpallError;

  constructor(
    readonly module: WebAssembly.Module,
    readonly memory: WebAssembly.Memory,
    exports: Exports,
  ) {
    this.#exports = exports;
    exports.__wasm_call_ctors();
    this.#arguments = exports.spall_arguments() / 8;
    this.#followGrowth();
  }

  call(name: string, numbers: readonly number[] = noInputs, inputs: readonly Input[] = noInputs): Reply {
    if (this.#crash) throw this.#crash;
    let address: number;
    try {
      const command = this.#commands.get(name) ?? this.#find(name);
      for (const input of inputs) this.#send(input);
      this.#numbers.set(numbers, this.#arguments);
      address = this.#exports.spall_call(command);
    } catch (cause) {
      if (cause instanceof SpallError) throw cause;
      // The engine was cut short, so its memory can no longer be trusted.
      throw (this.#crash = new SpallError(`the engine crashed in ${name}: ${messageOf(cause)}`, 'failed', { cause }));
    }
    this.#followGrowth();
    const reply = new Reply(this.#words, this.#numbers, address);
    if (reply.status !== 0) throw new SpallError(reply.text(), errorKinds[reply.status - 1]);
    return reply;
  }

  /** A call whose first input is a set of options. */
  define(name: string, numbers: readonly number[], options: object, inputs: readonly Input[] = noInputs): Reply {
    const text = encodeDefinition(options);
    try {
      return this.call(name, numbers, [text, ...inputs]);
    } catch (error) {
      if (error instanceof SpallError && error.kind === 'bad-input') throw new SpallError(explainDefinition(error.message));
      throw error;
    }
  }

  #find(name: string): number {
    this.#send(name);
    const command = this.#exports.spall_find();
    if (command < 0) throw new SpallError(`spall.wasm has no command ${name}, so it is of another version`, 'failed');
    this.#commands.set(name, command);
    return command;
  }

  #send(input: Input): void {
    const bytes =
      typeof input === 'string' ? encoder.encode(input) : new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
    const address = this.#exports.spall_input(Math.min(bytes.length, 2 ** 31));
    if (address === 0) throw new SpallError('out of memory', 'failed');
    new Uint8Array(this.memory.buffer).set(bytes, address);
  }

  #followGrowth(): void {
    const { buffer } = this.memory;
    if (buffer.byteLength === this.#words.byteLength) return;
    this.#words = new Uint32Array(buffer);
    this.#numbers = new Float64Array(buffer);
  }
}

let running: Engine | undefined;

export async function startEngine(module: WebAssembly.Module): Promise<void> {
  const memory = createMemory();
  running = new Engine(module, memory, await instantiate(module, memory));
}

export function engine(): Engine {
  if (!running) throw new SpallError('the engine is not loaded yet: await init() or World.create() first', 'unavailable');
  return running;
}

export function toBytes(data: ArrayBufferLike | ArrayBufferView, name: string): ArrayBufferView {
  if (ArrayBuffer.isView(data)) return data;
  if (typeof data?.byteLength !== 'number') throw new SpallError(`${name} must be an ArrayBuffer or a Uint8Array`);
  return new Uint8Array(data);
}
