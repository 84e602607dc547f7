import { startEngine } from './engine.js';
import { SpallError, messageOf } from './error.js';
import { readBytes } from './host.js';

export interface InitOptions {
  /** Where spall.wasm is, or its contents. By default it lies beside the module. */
  wasm?: string | URL | BufferSource | WebAssembly.Module;
}

async function compile(wasm: NonNullable<InitOptions['wasm']>): Promise<WebAssembly.Module> {
  if (wasm instanceof WebAssembly.Module) return wasm;
  const source: unknown = wasm;
  const bytes = typeof source === 'string' || source instanceof URL ? await readBytes(source) : (source as BufferSource);
  try {
    return await WebAssembly.compile(bytes);
  } catch (cause) {
    throw new SpallError(`spall.wasm does not compile here: ${messageOf(cause)}`, 'unavailable', { cause });
  }
}

let loading: Promise<void> | undefined;

/** Loads the engine, once. Every asynchronous function does so by itself; the others need it to have been done. */
export function init(options: InitOptions = {}): Promise<void> {
  loading ??= compile(options.wasm ?? new URL('./spall.wasm', import.meta.url))
    .then(startEngine)
    .catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
  return loading;
}
