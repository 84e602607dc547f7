/** `bad-input`: the caller's data is at fault. `unavailable`: this machine lacks something. `failed`: anything else. */
export type ErrorKind = 'bad-input' | 'unavailable' | 'failed';

/** What Spall throws. A call that fails on bad input leaves everything as it was. */
export class SpallError extends Error {
  override readonly name = 'SpallError';

  constructor(
    message: string,
    readonly kind: ErrorKind = 'bad-input',
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** @internal */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
