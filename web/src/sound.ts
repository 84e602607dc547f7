import { engine } from './engine.js';
import type { MaterialKind } from './material.js';
import { type Vec3Like, components } from './math.js';
import { Resource } from './resource.js';
import type { World } from './world.js';

export interface SoundListener {
  position: Vec3Like;
  /** The direction of the right ear. */
  right?: Vec3Like;
  /** Sounds at this distance or nearer are at full volume; 10 m by default. */
  focusDistance?: number;
}

export interface Strike {
  /** A bond breaks, two bodies meet, or pieces come away. */
  layer?: 'crack' | 'knock' | 'rubble';
  material?: MaterialKind;
  size?: number;
  loudness?: number;
  /** From -1, left, to 1. */
  pan?: number;
  delay?: number;
}

/** Synthesises the sound of a world's events. It opens no audio device: play what `render` returns. */
export class Mixer extends Resource {
  static readonly sampleRate = 48000;

  constructor() {
    super(engine().call('mixer.create').number(), 'mixer');
  }

  /** Starts the loudest events of the world's last step. Call it from `world.on('step', ...)`. */
  hear(world: World, { position, right = [1, 0, 0], focusDistance = 10 }: SoundListener): void {
    const ear = [...components(position, 'position'), ...components(right, 'right'), focusDistance];
    engine().call('mixer.hear', [this.handle, world.handle, ...ear]);
  }

  play(strike: Strike = {}): void {
    engine().define('mixer.play', [this.handle], strike);
  }

  /** How many sounds are still ringing. */
  get voices(): number {
    return engine().call('mixer.voices', [this.handle]).number();
  }

  /** The next `frames` of sound, as left and right samples in turn. */
  render(frames: number): Float32Array<ArrayBuffer> {
    return engine().call('mixer.render', [this.handle, frames]).array(Float32Array);
  }
}
