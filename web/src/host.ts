// The differences between Node and browsers.
import { SpallError, messageOf } from './error.js';

/** Node's modules are asked for at run time, so that bundlers never see them. */
export const node = typeof process === 'object' && typeof process.getBuiltinModule === 'function' ? process : undefined;

/** Where there are files, a text is a path; elsewhere it is a URL. */
export async function readBytes(place: string | URL): Promise<Uint8Array<ArrayBuffer>> {
  try {
    if (node && (typeof place === 'string' || place.protocol === 'file:')) {
      return new Uint8Array(await node.getBuiltinModule('node:fs/promises').readFile(place));
    }
    const response = await fetch(place);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    throw new SpallError(`cannot read ${String(place)}: ${messageOf(cause)}`, 'unavailable', { cause });
  }
}
