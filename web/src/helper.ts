import { SpallError } from './error.js';
import { node } from './host.js';
import type { Answer, Request } from './messages.js';

interface Port {
  postMessage(request: Request): void;
  terminate(): unknown;
  /** Node stays alive only while a worker is referenced. */
  ref?(): void;
  unref?(): void;
}

function spawn(receive: (answer: Answer) => void): Port {
  const fail = (message?: string) => receive({ error: { message: `a worker failed: ${message ?? 'it did not load'}`, kind: 'failed' } });
  if (node) {
    const { Worker: Thread } = node.getBuiltinModule('node:worker_threads');
    // Bundlers would copy the file a second time if they saw its name in the URL.
    const file = './worker.js';
    const thread = new Thread(new URL(file, import.meta.url), { execArgv: [] });
    return thread.on('message', receive).on('error', (error) => fail(error.message));
  }
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  worker.onmessage = (event: MessageEvent<Answer>) => receive(event.data);
  worker.onerror = (event) => fail(event.message);
  return worker;
}

/** A worker that is asked one thing at a time. */
export class Helper {
  #receive?: (answer: Answer) => void;
  readonly #port = spawn((answer) => this.#receive?.(answer));

  async ask(request: Request): Promise<Answer> {
    this.#port.ref?.();
    const answer = await new Promise<Answer>((resolve) => {
      this.#receive = resolve;
      this.#port.postMessage(request);
    }).finally(() => this.#port.unref?.());
    if (answer.error) throw new SpallError(answer.error.message, answer.error.kind);
    return answer;
  }

  stop(): void {
    this.#port.terminate();
  }
}
