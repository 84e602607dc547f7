// Options reach the engine as the JSON of a scene file, so that one reader checks both.
import { SpallError } from './error.js';
import { isVector } from './math.js';

const deepest = 64;
/** The options that are unlimited unless they are given. */
const unlimitedByDefault = /^(break|yield)|Strength$|^(lower|upper|swing|lifetime|budget|maxDistance)$/;

const snakeCase = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const camelCase = (key: string) => key.replace(/(?<=[a-z])_([a-z])/g, (_, letter: string) => letter.toUpperCase());

function encode(value: unknown, key: string, depth: number): string {
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) throw new SpallError(`${key} must be finite, not ${value}`);
    return String(value);
  }
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (value instanceof Encoded) return value.text;
  if (depth > deepest) throw new SpallError(`${key} is nested too deeply`);
  let list: unknown[] | undefined;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) list = Array.from(value as ArrayLike<unknown>);
  else if (key !== 'locks' && isVector(value)) list = 'w' in value ? [value.x, value.y, value.z, value.w] : [value.x, value.y, value.z];
  if (list) return `[${list.map((item) => encode(item, key, depth + 1)).join()}]`;
  const members: string[] = [];
  for (const [name, member] of Object.entries(value)) {
    const usual = member === (name === 'lower' ? -Infinity : Infinity) && unlimitedByDefault.test(name);
    if (member !== undefined && !usual) members.push(`${JSON.stringify(snakeCase(name))}:${encode(member, name, depth + 1)}`);
  }
  return `{${members.join()}}`;
}

export function encodeDefinition(definition: object): string {
  return encode(definition, 'the options', 0);
}

/** Options as they are now, to be sent later. */
export class Encoded {
  readonly text: string;

  constructor(definition: object) {
    this.text = encodeDefinition(definition);
  }
}

/** Rewords a message about that JSON in the caller's own terms. */
export function explainDefinition(message: string): string {
  return camelCase(message.replace(/options:\d+:\d+: (\[0\](\.|: ))?/g, ''));
}

export function withCamelKeys<T>(object: object): T {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [camelCase(key), value])) as T;
}
