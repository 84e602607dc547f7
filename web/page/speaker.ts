// Plays what the engine's mixer makes of a world's events.
import { Mixer } from 'spall';

const blockFrames = 1024;
/** Seconds of sound to keep queued: enough to outlast a slow frame. */
const lead = 0.12;

export class Speaker {
  readonly mixer = new Mixer();
  readonly #context = 'AudioContext' in window ? new AudioContext({ sampleRate: Mixer.sampleRate }) : undefined;
  #queuedUntil = 0;

  constructor() {
    // A page may sound only once it has been touched.
    for (const name of ['pointerdown', 'pointerup', 'keydown']) addEventListener(name, () => void this.#context?.resume());
  }

  /** Call it once for each frame. */
  play(): void {
    const context = this.#context;
    if (context?.state !== 'running') {
      if (this.mixer.voices > 0) this.mixer.render(blockFrames);
      return;
    }
    while (this.mixer.voices > 0 && this.#queuedUntil < context.currentTime + lead) {
      const stereo = this.mixer.render(blockFrames);
      const buffer = new AudioBuffer({ length: blockFrames, numberOfChannels: 2, sampleRate: Mixer.sampleRate });
      for (const ear of [0, 1]) buffer.copyToChannel(stereo.filter((_, i) => i % 2 === ear), ear);
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      // Blocks that start on whole samples join without a click.
      const start = Math.round(Math.max(this.#queuedUntil, context.currentTime + 0.01) * Mixer.sampleRate) / Mixer.sampleRate;
      source.start(start);
      this.#queuedUntil = start + buffer.duration;
    }
  }
}
